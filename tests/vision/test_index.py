"""Image files in an index keep the vectors that a model gave them."""

import pytest

from tagrank_es import Index, IngestOptions, Settings
from tagrank_es.vision import DEFAULT_MODEL, pixels


@pytest.mark.parametrize(
    "first",
    [
        {"options": IngestOptions(vision=True)},
        {"options": IngestOptions(rank=True), "settings": Settings(vision=True)},
    ],
)
def test_a_second_ingest_keeps_the_vectors_and_the_model(es_url, index_name, folder, first, monkeypatch):
    index = Index(es_url, index_name)
    index.ingest(folder, **first)
    assert index.ingest(folder).unchanged == 3
    monkeypatch.setattr(
        pixels, "installed", lambda: False
    )  # The index's own model is then asked for by name.
    assert index.ingest(folder).unchanged == 3
    assert (index.status().with_vectors, index.settings().vision) == ({"visual": 3}, DEFAULT_MODEL)
