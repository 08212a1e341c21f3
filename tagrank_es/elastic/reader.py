"""An existing Elasticsearch index, as it was when reading began. It is never written to."""

from collections.abc import Iterator
from dataclasses import replace

from tagrank_es.elastic.client import Cluster, Json
from tagrank_es.elastic.errors import AccessError, ClusterError
from tagrank_es.elastic.paging import frozen_pages
from tagrank_es.elastic.schema.documents import record_of
from tagrank_es.errors import InputError
from tagrank_es.readers.entries import Entry
from tagrank_es.readers.index_url import locate
from tagrank_es.readers.options import Reading
from tagrank_es.readers.tables.rows import read_rows

_PATIENCE = 30  # Seconds for which a cluster that has begun to answer may be down or busy.
_SIGN_IN = "set TAGRANK_SOURCE_API_KEY, or TAGRANK_SOURCE_USER and TAGRANK_SOURCE_PASSWORD"


def read_index(url: str, reading: Reading) -> Iterator[Entry]:
    """The photos of the index, alias or pattern that the URL names."""
    rows = ((hit["_id"], _fields(hit, with_id="id" in reading.options.fields)) for hit in _hits(url))
    return read_rows(rows, replace(reading, longitude_first=True))


def _hits(url: str) -> Iterator[Json]:
    connection, index = locate(url)
    cluster = Cluster.of(connection)
    try:
        body = _whole_documents(cluster, index)
        for page in frozen_pages(cluster.patient(_PATIENCE), index, body):
            yield from page
    except ClusterError as error:
        raise InputError(f"{error}; {_SIGN_IN}" if isinstance(error, AccessError) else str(error)) from error
    finally:
        cluster.client.close()


def _whole_documents(cluster: Cluster, index: str) -> Json:
    """From 9.2 on, vectors come only on request. Servers before 8.19 do not know that request."""
    body = {"_source": {"exclude_vectors": False}}
    try:
        cluster.search(index, body | {"size": 0})
    except ClusterError as error:
        if error.status == 400 and "exclude_vectors" in str(error):
            return {}
        raise
    return body


def _fields(hit: Json, with_id: bool) -> Json:
    """`_id` is the id, unless the user maps another."""
    if "_source" not in hit:
        raise InputError("the index does not keep `_source`, so its documents cannot be read")
    source = record_of(hit["_source"]) or hit["_source"]
    return source | {"_id" if with_id else "id": hit["_id"]}
