"""Keeps an index's dense vectors comparable, and tells its mapping their sizes."""

from tagrank_es.columns.vectors import VectorCheck, one_model
from tagrank_es.elastic.client import Cluster, hits_of
from tagrank_es.elastic.state.definition import Definition, fix_dimensions
from tagrank_es.photo import Photo


class VectorGate:
    def __init__(self, cluster: Cluster, name: str, definition: Definition) -> None:
        body = {"query": {"exists": {"field": "vector_model"}}, "size": 1, "_source": ["vector_model"]}
        model = one_model(hit["_source"]["vector_model"] for hit in hits_of(cluster.search(name, body)))
        self._cluster, self._name = cluster, name
        self._check = VectorCheck("the indexed photos", definition.dimensions, model)

    def admit(self, photo: Photo) -> None:
        """Raises `RecordError` if the photo's vectors do not go with the earlier ones."""
        for modality, size in self._check.admit(photo).items():
            fix_dimensions(self._cluster, self._name, modality, size)
