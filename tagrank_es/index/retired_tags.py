"""Finds the rankings that hold a tag which the public photos no longer give.

A ranking can hold other photos' tags, as suggestions and as inferred tags. When those photos are deleted or
made private, it must be made again even by a run that otherwise leaves old rankings alone.
"""

from collections.abc import Callable, Mapping

import msgspec
from msgspec import Struct

from tagrank_es.elastic.bulk import Version
from tagrank_es.elastic.client import Json
from tagrank_es.elastic.schema.filters import all_of, among, any_of, none_of
from tagrank_es.elastic.schema.rankings import Stamp
from tagrank_es.elastic.state.counts import value_counts
from tagrank_es.elastic.state.store import State
from tagrank_es.engines.statistics import Statistics
from tagrank_es.runtime.parallel import chunks
from tagrank_es.search.indexing import lendable
from tagrank_es.settings import Settings

_NAME = "inferred"
_SENSES_AT_ONCE = 500  # Each is a clause of a query, and Elasticsearch takes at least 1,024.


class _Record(Struct):
    senses: dict[str, set[str]] = {}  # All that may have been inferred, each with its spellings,
    collections: set[str] = set()  # by the rankings that are stamped with these.


class InferredTags:
    """The state index's record of what rankings may hold, as a job with these statistics sees it."""

    def __init__(self, state: State, statistics: Statistics, settings: Settings, stamp: Stamp) -> None:
        self._state, self._statistics, self._stamp = state, statistics, stamp
        self._settings = settings
        self._retired: dict[str, set[str]] = {}

    @property
    def _senses(self) -> Mapping[str, list[str]]:
        return self._statistics.derive(lendable, self._settings)

    def record(self) -> None:
        """Call this before storing rankings."""

        def add(record: _Record) -> None:
            record.collections.add(self._stamp.collection)
            for sense, spellings in self._senses.items():
                record.senses.setdefault(sense, set()).update(spellings)

        # The record is large, so a job that ranks one photo reads it only if it has changed.
        known = self._statistics.derive(_complete_versions, self._settings, self._stamp.collection)
        if (version := self._state.version(_NAME)) not in known and not self._change(add):
            known[:] = [version]

    def holders(self) -> list[Json]:
        """Queries for the older rankings that hold a retired tag, or of which no record is left."""
        record = msgspec.convert(self._state.get(_NAME)[0] or {}, _Record)
        self._retired = {
            sense: lost
            for sense, spellings in record.senses.items()
            if (lost := spellings.difference(self._senses.get(sense, ()))) or sense not in self._senses
        }
        suggested = value_counts(self._state.cluster, self._state.photos, "ranking.suggested")
        gone = [tag for tag, _ in suggested if tag not in self._statistics.frequencies]
        queries = [
            any_of(
                none_of(among("ranking.collection", record.collections)), among("ranking.suggested", gone)
            ),
            *(
                any_of(*({"term": {"search_weights": sense}} for sense in some))
                for some in chunks(self._retired, _SENSES_AT_ONCE)
            ),
        ]
        older = none_of({"term": {"ranking.collection": self._stamp.collection}})
        return [all_of(older, query) for query in queries]

    def forget_retired(self) -> None:
        """Call this once all the `holders` have been ranked again."""
        in_use = dict(value_counts(self._state.cluster, self._state.photos, "ranking.collection"))

        def remove(record: _Record) -> None:
            record.collections &= {*in_use, self._stamp.collection}
            for sense in self._retired.keys() & record.senses.keys():
                record.senses[sense] -= self._retired[sense]
                if sense not in self._senses and not record.senses[sense]:
                    del record.senses[sense]

        self._change(remove)

    def _change(self, change: Callable[[_Record], None]) -> bool:
        """Whether there was anything to change."""

        def changed(document: Json | None) -> _Record | None:
            before, record = (msgspec.convert(document or {}, _Record) for _ in range(2))
            change(record)
            return None if record == before else record

        return self._state.change(_NAME, changed)


def _complete_versions(*_: object) -> list[Version | None]:
    """Holds the last version of the record that was seen to cover some statistics."""
    return []
