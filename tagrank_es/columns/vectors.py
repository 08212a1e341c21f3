"""Dense vectors compare only when they have one size and come from one model."""

from collections.abc import Iterable, Mapping

from tagrank_es.errors import RecordError
from tagrank_es.photo import Modality, Photo


class VectorCheck:
    """Holds vectors to the sizes and the model of those before them, which errors call `others`."""

    def __init__(self, others: str, sizes: Mapping[Modality, int] = {}, model: str | None = None) -> None:
        self._others, self._sizes, self._model = others, dict(sizes), model

    def admit(self, photo: Photo) -> dict[Modality, int]:
        """Raises `RecordError` for a misfit. Returns the sizes that this photo is the first to set."""
        sizes = {modality: len(vector) for modality, vector in photo.vectors.items()}
        self.check(sizes, photo.vector_model)
        new = {modality: size for modality, size in sizes.items() if modality not in self._sizes}
        self._sizes |= new
        self._model = self._model or photo.vector_model
        return new

    def check(self, sizes: Mapping[Modality, int], model: str | None) -> None:
        for modality, size in sizes.items():
            if (usual := self._sizes.get(modality, size)) != size:
                raise RecordError(
                    f"`vectors.{modality}` has {size} numbers, where {self._others} have {usual}"
                )
        if model != self._model:
            one_model([self._model, model])


def one_model(names: Iterable[str | None]) -> str | None:
    """The model that made the visual vectors. Unnamed ones count as its own."""
    named = sorted({name for name in names if name})
    if len(named) > 1:
        raise RecordError(f"vectors from {named[0]!r} and from {named[1]!r} cannot be compared")
    return named[0] if named else None
