"""Keeps an index's dense vectors comparable: one size for each modality, and one model."""

from tagrank_es.batch import one_model
from tagrank_es.corpus.elastic.definition import Definition, fix_dimensions
from tagrank_es.elastic.client import Cluster, hits_of
from tagrank_es.errors import RecordError
from tagrank_es.photo import Photo


class VectorGate:
    def __init__(self, cluster: Cluster, name: str, definition: Definition) -> None:
        self._cluster, self._name, self._dimensions = cluster, name, dict(definition.dimensions)
        body = {"query": {"exists": {"field": "vector_model"}}, "size": 1, "_source": ["vector_model"]}
        self._model = one_model(hit["_source"]["vector_model"] for hit in hits_of(cluster.search(name, body)))

    def admit(self, photo: Photo) -> None:
        """Raises `RecordError` if the photo's vectors do not go with the earlier ones."""
        for modality, vector in photo.vectors.items():
            if (size := self._dimensions.get(modality, len(vector))) != len(vector):
                raise RecordError(
                    f"`vectors.{modality}` has {len(vector)} numbers, where the index has {size}"
                )
        if photo.vector_model:
            self._model = one_model([self._model, photo.vector_model])
        for modality, vector in photo.vectors.items():
            if modality not in self._dimensions:
                fix_dimensions(self._cluster, self._name, modality, len(vector))
                self._dimensions[modality] = len(vector)
