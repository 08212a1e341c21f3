import pytest

from tagrank_es.index.index import Index
from tests.elastic.helpers import RECORDS, VOTE


@pytest.fixture
def index(es_url, index_name):
    """One that does not exist yet."""
    return Index(es_url, index_name)


@pytest.fixture
def filled(index):
    index.ingest(RECORDS)
    return index


@pytest.fixture
def ranked(filled):
    filled.rerank(VOTE)
    return filled
