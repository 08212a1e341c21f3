"""Finds deleted documents, which leave nothing to search for, without reading the others.

Once a shard's changes have been read, the ledger has each of its documents under its sequence number. So a
range of numbers in which the ledger counts more than the shard holds a deletion. Such ranges are divided
until they are short, and only then are their ids compared.
"""

from collections.abc import Iterator
from itertools import pairwise

from tagrank_es.elastic.client import Json
from tagrank_es.elastic.schema.filters import all_of, any_of
from tagrank_es.index.sync.ledger import Entry, Ledger
from tagrank_es.index.sync.shards import Shard, between
from tagrank_es.runtime.parallel import chunks

_PARTS = 16
_FEW = 8  # A range with no more entries than this is not divided.
_RANGES_AT_ONCE = 256

Range = tuple[int, int]  # The numbers above the first, up to the second.


def deleted_from(shard: Shard, ledger: Ledger) -> Iterator[list[Entry]]:
    """The entries of the documents that the shard no longer has, or that have left its alias's filter."""
    for ranges in chunks(_short_of_documents(shard, ledger), _RANGES_AT_ONCE):
        for entries in ledger.pages(_in_ledger(shard, ranges)):
            # A document that has just been changed is missing from its old range too.
            present = {hit["_id"] for hit in shard.documents([entry.id for entry in entries], False)}
            if gone := [entry for entry in entries if entry.id not in present]:
                yield gone


def _short_of_documents(shard: Shard, ledger: Ledger) -> list[Range]:
    """Above `settled`, a document that has yet to be read could make up for one that is gone."""
    found, ranges = [], [(-1, shard.settled)]
    while ranges:
        some, ranges = ranges[:_RANGES_AT_ONCE], ranges[_RANGES_AT_ONCE:]
        theirs = shard.search(any_of(*(between(*part) for part in some)), **_counting("_seq_no", some))
        ours = ledger.search({"query": _in_ledger(shard, some), **_counting("seq_no", some)})
        for part, documents, entries in zip(some, _counts(theirs, some), _counts(ours, some), strict=True):
            if entries > documents and (entries <= _FEW or 2 * documents < entries):
                found.append(part)
            elif entries > documents:
                ranges += _divided(part)
    return found


def _divided(part: Range) -> list[Range]:
    after, last = part
    return list(pairwise(sorted({after + (last - after) * step // _PARTS for step in range(_PARTS + 1)})))


def _in_ledger(shard: Shard, ranges: list[Range]) -> Json:
    return all_of({"term": {"shard": shard.key}}, any_of(*(between(*part, "seq_no") for part in ranges)))


def _counting(field: str, ranges: list[Range]) -> Json:
    buckets = [{"key": str(after), "from": after + 1, "to": last + 1} for after, last in ranges]
    return {"size": 0, "aggs": {"ranges": {"range": {"field": field, "ranges": buckets, "keyed": True}}}}


def _counts(answer: Json, ranges: list[Range]) -> list[int]:
    return [answer["aggregations"]["ranges"]["buckets"][str(after)]["doc_count"] for after, _ in ranges]
