"""Vectors compare only when they have one size and come from one model."""

from tagrank_es.photo import Modality, Photo


class VectorCheck:
    """Holds later photos to the sizes and the model of the first."""

    def __init__(self) -> None:
        self.sizes: dict[Modality, int] = {}
        self.model: str | None = None

    def misfit(self, photo: Photo) -> str | None:
        for modality, vector in photo.vectors.items():
            size = self.sizes.setdefault(modality, len(vector))
            if len(vector) != size:
                return f"`vectors.{modality}` has {len(vector)} numbers, where earlier records have {size}"
        self.model = self.model or photo.vector_model
        if photo.vector_model not in (None, self.model):
            return f"its vector is from {photo.vector_model!r}, where earlier ones are from {self.model!r}"
        return None
