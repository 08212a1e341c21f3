"""Every test here runs in memory, on one shard and on three."""

from functools import cache

import pytest

from tagrank_es import Recipe
from tagrank_es.engines.memory.corpus import MemoryCorpus
from tagrank_es.index.index import Index
from tagrank_es.index.options import IngestOptions
from tagrank_es.records import parse_record

ON_SERVER = pytest.mark.elasticsearch
ENGINES = [
    pytest.param(0, id="memory"),
    pytest.param(1, id="one-shard", marks=ON_SERVER),
    pytest.param(3, id="three-shards", marks=ON_SERVER),
]


def in_memory(records):
    return MemoryCorpus(Recipe().collect(map(parse_record, records))[0])


@pytest.fixture(scope="session", params=ENGINES)
def corpus_of(request):
    """Takes a function that makes records, and gives them as a corpus. Each is built once."""
    if shards := request.param:
        url, new_name = request.getfixturevalue("es_url"), request.getfixturevalue("new_index_name")

    @cache
    def build(make_records, *arguments):
        records = make_records(*arguments)
        if not shards:
            return in_memory(records)
        index = Index(url, new_name())
        # Two runs leave several segments and some deleted documents, as a living index has.
        index.ingest([record | {"tags": ["old"]} for record in records[::3]], IngestOptions(shards=shards))
        index.ingest(records)
        return index.corpus()

    return build
