"""Which column, or which key of a JSON object, holds which field."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from tagrank_es.errors import InputError
from tagrank_es.readers.names import FLICKR_NAMES, PRIVACY_FIELDS, USUAL_NAMES, candidates, listed, plain_name
from tagrank_es.readers.options import Reading
from tagrank_es.records import Record

# For each field, its column and the dotted path to it within that column, if any.
Plan = dict[str, tuple[str, str]]

_REMEMBERED_NAMES = 1_000
_MOST_ALIKE = 50
# A privacy field lists the values of all its columns, each of which has a numbered place in the plan.
_PRIVACY_SLOTS = {
    field + slot: field for field in PRIVACY_FIELDS for slot in ("", *(f"#{n}" for n in range(_MOST_ALIKE)))
}


class Columns:
    """The columns of one source. JSON records may each have their own."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._chosen = dict(reading.options.fields)
        self._found: set[str] = set()
        self._unused: dict[str, None] = {}
        self.tags_column = ""  # The name of the last one found.
        self.plan = lru_cache(1024)(self._plan)

    def start(self, names: Collection[str]) -> None:
        """One --field serves all sources, so it lapses in one that has only the record's own fields."""
        if set(names) <= set(Record.__struct_fields__):
            for field, column in list(self._chosen.items()):
                if column and not _find(column, names):
                    self._reading.notice(f"has no {column!r}, so --field {field}={column} does not apply")
                    del self._chosen[field]

    def declare(self, names: Sequence[str]) -> list[str]:
        """The columns to read, of a source that names them before its rows and can be refused at once."""
        self.start(names)
        plan = self.plan(tuple(names))
        if names and "id" not in plan and "id" not in self._chosen:
            raise InputError(f"no column holds the id; name one of {listed(names)} with --field id=COLUMN")
        self._require(plan.keys(), tags_seen=False)
        used = sorted({column for column, _ in plan.values()})
        if twice := [name for name in used if names.count(name) > 1]:
            raise InputError(f"several columns are called {twice[0]!r}; rename or join them")
        return used

    def pick(self, row: Mapping[str, Any]) -> dict[str, Any]:
        """The values of a row, by field."""
        fields: dict[str, Any] = {}
        for field, (column, path) in self.plan(tuple(row)).items():
            value = _descend(row[column], path) if path else row[column]
            if path and value is None:
                continue
            self._found.add(field)
            if field in _PRIVACY_SLOTS:
                fields.setdefault(_PRIVACY_SLOTS[field], []).append(value)
            else:
                fields[field] = value
        if not self._found:
            _refuse_wrapper(row)
        return fields

    def refuse_unnamed_tags(self, rows: Iterable[Mapping[str, Any]], all_rows: bool) -> None:
        """Stops before the first photo where it can, so that an ingest does not empty the stored tags."""
        lists = (row[name] for row in rows for name in row.keys() & self._unused.keys())
        if self._found and (all_rows or any(type(cell) is list and str in map(type, cell) for cell in lists)):
            self._require({*self._found, *(() if all_rows else self._chosen)}, tags_seen=False)

    def finish(self, tags_seen: bool) -> None:
        """At the end of the source: refuses it if a needed column never came, and names the unused ones."""
        if self._found:
            self._require(self._found, tags_seen)
        if self._unused:
            self._reading.notice(f"not used: {listed(self._unused)} (--field FIELD=COLUMN maps a column)")

    def _require(self, found: Collection[str], tags_seen: bool) -> None:
        spare = f"; unused are {listed(self._unused)}" if self._unused else ""
        for field, column in self._chosen.items():
            if column and field not in found:
                raise InputError(f"--field {field}={column}: there is no such column{spare}")
        if spare and not tags_seen and "tags" not in found and "tags" not in self._chosen:
            raise InputError(
                f"no column holds the tags{spare}. Call it `tags`, name it with --field tags=COLUMN, "
                "or say with --field tags= that there is none"
            )

    def _plan(self, names: tuple[str, ...]) -> Plan:
        plan = {field: at for field, column in self._chosen.items() if (at := _find(column, names))}
        free = [name for name in names if (name, "") not in plan.values()]
        usual = candidates(free, FLICKR_NAMES if "photopage" in names else USUAL_NAMES)
        if not self._reading.wants_images:
            usual.pop("image", None)
        for field, matches in usual.items():
            if field in PRIVACY_FIELDS and self._chosen.get(field) != "":
                plan |= {f"{field}#{number}": (name, "") for number, name in enumerate(matches[:_MOST_ALIKE])}
            elif field not in self._chosen:
                _refuse_ambiguous(field, matches)
                plan[field] = (matches[0], "")
        if "location" in self._chosen:
            plan = {field: at for field, at in plan.items() if field not in {"lat", "lon"} - {*self._chosen}}
        elif "lat" in plan and "lon" in plan and plan.get("location", ("",))[0] != "location":
            plan.pop("location", None)
        if "tags" in plan:
            self.tags_column = plan["tags"][0]
        if len(self._unused) < _REMEMBERED_NAMES:
            used = {column for column, _ in plan.values()}
            self._unused |= dict.fromkeys(name for name in names if name not in {"", "_id", *used})
        return plan


def _refuse_wrapper(row: Mapping[str, Any]) -> None:
    for name, value in row.items():
        if isinstance(value, list) and value and isinstance(value[0], dict):
            raise InputError(f"the records seem to be inside {name[:40]!r}; save that array by itself")


def _refuse_ambiguous(field: str, matches: list[str]) -> None:
    """Choosing between two columns of tags would lose one of them, unless one has the record's own name."""
    if len(matches) < 2 or (matches[0] == field and matches[1] != field):
        return
    if field == "tags" or plain_name(matches[0]) == plain_name(matches[1]):
        raise InputError(f"{listed(matches)} could each be `{field}`; choose with --field {field}=COLUMN")


def _find(column: str, names: Collection[str]) -> tuple[str, str] | None:
    if column and column in names:
        return column, ""
    for wanted, path in ((column, ""), column.partition(".")[::2]):
        for name in names:
            if plain_name(name) == plain_name(wanted) != "":
                return name, path
    return None


def _descend(value: Any, path: str) -> Any:
    """Follow a dotted path. In a list, a number picks one item and a name looks into each."""
    step, _, rest = path.partition(".")
    if not path:
        return value
    if isinstance(value, dict):
        return value[path] if path in value else _descend(value.get(step), rest)
    if not isinstance(value, list | np.ndarray):
        return None
    if step.isdecimal():
        return _descend(value[int(step)], rest) if int(step) < len(value) else None
    return [_descend(item, path) for item in value]
