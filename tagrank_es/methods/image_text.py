"""How well an image-text model finds that a tag fits a photo."""

import numpy as np

from tagrank_es.columns.arrays import Floats
from tagrank_es.columns.dots import paired_dots
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.errors import SettingsError
from tagrank_es.methods.context import QueryContext
from tagrank_es.photo import Modality
from tagrank_es.vision.tags import TagEmbedder


class ImageText:
    def __init__(self, model: str) -> None:
        self.embedder = TagEmbedder(model)

    def cosines(self, context: QueryContext, tags: SparseRows, vector: Modality = "visual") -> Floats:
        """For each entry, the cosine of the photo's vector and the tag's. NaN where a photo has none."""
        return self.compare(context, tags, vector)[0]

    def compare(
        self, context: QueryContext, tags: SparseRows, vector: Modality = "visual"
    ) -> tuple[Floats, SparseRows, Floats]:
        """The cosines; and the tags of the photos that have vectors, with one embedding a name."""
        seen = context.batch.has_vector(vector)[tags.rows]
        cosines, asked = np.full(len(tags.ids), np.nan), tags.where(seen).compact()
        if not seen.any():
            return cosines, asked, np.zeros((0, 0), np.float32)
        self._check(context, vector)
        embeddings = self.embedder.embed(asked.names)
        cosines[seen] = paired_dots(context.batch.vectors[vector], asked.rows, embeddings, asked.ids)
        return cosines, asked, embeddings

    def _check(self, context: QueryContext, vector: Modality) -> None:
        name, made_by = self.embedder.name, context.batch.vector_model or context.statistics.vector_model
        if made_by not in (None, name):
            raise SettingsError(f"the photos' vectors are from {made_by!r}, so {name!r} cannot score them")
        if (size := context.batch.vectors[vector].shape[1]) != self.embedder.dimensions:
            raise SettingsError(
                f"the photos' vectors have {size} numbers, "
                f"where those of {name!r} have {self.embedder.dimensions}"
            )
