import pytest

from tagrank_es import Index, Ranker
from tagrank_es.index.options import IngestOptions
from tests.search.world import all_photos


@pytest.fixture(scope="session")
def in_memory():
    return Ranker(all_photos())


@pytest.fixture(scope="session")
def on_server(es_url, new_index_name):
    index = Index(es_url, new_index_name())
    index.ingest(all_photos(), IngestOptions(shards=2))
    index.rerank()
    return index


@pytest.fixture(params=["in_memory", pytest.param("on_server", marks=pytest.mark.elasticsearch)])
def engine(request):
    """A test that corrects a photo undoes that."""
    return request.getfixturevalue(request.param)
