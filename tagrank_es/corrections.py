"""What people have said about tags and owners, which overrules any method."""

import csv
import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, get_args

from tagrank_es.errors import InputError, SettingsError
from tagrank_es.photo import tag_key
from tagrank_es.records import parse_record
from tagrank_es.runtime.files import replacing
from tagrank_es.runtime.spreadsheets import formula_safe, from_formula_safe
from tagrank_es.settings import one_of

Verdict = Literal["confirm", "reject", "mute"]

_COLUMNS = ["id", "tag", "grade", "owner"]
_VERDICT_OF: dict[str, Verdict] = {"1": "confirm", "0": "reject", "mute": "mute"}
_GRADE_OF = {verdict: grade for grade, verdict in _VERDICT_OF.items()}


@dataclass(frozen=True)
class Correction:
    """One person's verdict on a tag or an owner.

    Args:
        verdict: `confirm` or `reject` a tag on a photo, or `mute` an owner.
        id: The photo. With `mute`, it may stand for its owner.
        tag: The tag, in any letter case.
        owner: The owner to mute.

    >>> Correction("reject", id="42", tag="Horse").tag
    'horse'
    """

    verdict: Verdict
    id: str | None = None
    tag: str | None = None
    owner: str | None = None

    def __post_init__(self) -> None:
        one_of("the verdict", self.verdict, get_args(Verdict))
        # Spelled and limited as a record's fields are, so that they match.
        like = parse_record(
            {"id": "any" if self.id is None else self.id, "tags": [self.tag], "owner": self.owner}
        )
        object.__setattr__(self, "id", None if self.id is None else like.id)
        object.__setattr__(self, "tag", tag_key(like.tags[0]) if like.tags else None)
        object.__setattr__(self, "owner", like.owner)
        if self.verdict == "mute" and (self.tag or bool(self.owner) == bool(self.id)):
            raise SettingsError("to mute, name an owner or else one of their photos, and no tag")
        if self.verdict != "mute" and (self.owner or not (self.id and self.tag)):
            raise SettingsError(f"to {self.verdict}, name a photo and a tag, and no owner")

    @property
    def subject(self) -> tuple[str | None, str | None, str | None]:
        """What it is about. A later correction of the same subject takes its place."""
        return self.id, self.tag, self.owner

    def of_owner(self, owner: str | None) -> "Correction":
        """A mute by photo, given that photo's owner. A photo with no owner is its own."""
        return Correction("mute", owner=owner) if owner else self


class Corrections:
    """A set of corrections that never changes, and its label file.

    Args:
        corrections: In the order in which they were made.

    >>> corrections = Corrections([Correction("reject", "42", "horse"), Correction("mute", owner="u7")])
    >>> corrections.text().splitlines()
    ['id,tag,grade,owner', '42,horse,0,', ',,mute,u7']
    """

    def __init__(self, corrections: Iterable[Correction] = ()) -> None:
        self._by_subject = {correction.subject: correction for correction in corrections}

    def __iter__(self) -> Iterator[Correction]:
        return iter(self._by_subject.values())

    def __len__(self) -> int:
        return len(self._by_subject)

    def changed(self, correction: Correction, undo: bool = False) -> "Corrections":
        """With one more; or, to `undo`, without whatever was said about its subject."""
        others = [other for other in self if other.subject != correction.subject]
        return Corrections(others if undo else [*others, correction])

    @cached_property
    def labels(self) -> dict[str, dict[str, int]]:
        """For each photo's id, 1 for each confirmed tag and 0 for each rejected one."""
        labels: dict[str, dict[str, int]] = {}
        for correction in self:
            if correction.id and correction.tag:
                labels.setdefault(correction.id, {})[correction.tag] = int(correction.verdict == "confirm")
        return labels

    @cached_property
    def muted(self) -> frozenset[int]:
        """The muted owners, as the hashes that a batch has."""
        from tagrank_es.columns.batch import owner_hashes, stable_hashes  # NumPy is slow to import.

        mutes = [correction for correction in self if correction.verdict == "mute"]
        photos = stable_hashes(mute.id or "" for mute in mutes)
        return frozenset(owner_hashes([mute.owner for mute in mutes], photos).tolist())

    def text(self) -> str:
        """The label file's content, which is CSV."""
        rows = ([c.id, c.tag, _GRADE_OF[c.verdict], c.owner] for c in self)
        table = csv.writer(text := io.StringIO())
        table.writerows(
            [_COLUMNS, *([formula_safe(cell or "", reversible=True) for cell in row] for row in rows)]
        )
        return text.getvalue()

    def save(self, path: Path) -> None:
        """Write the label file, whole or not at all."""
        with replacing(path) as stream:
            stream.write(self.text().encode())

    @classmethod
    def load(cls, path: Path) -> "Corrections":
        """Read a label file that `save` wrote, or that a spreadsheet saved again."""
        try:
            with path.open(encoding="utf-8-sig", newline="") as file:
                header = file.readline().lower()
                delimiter = max(",;\t", key=header.count)
                columns = [name.strip(' "') for name in header.strip().split(delimiter)]
                if header and not {"id", "tag", "grade"} <= set(columns):
                    raise InputError(f"{path}:1: corrections need the columns id, tag and grade")
                rows = csv.DictReader(file, columns, restval="", delimiter=delimiter)
                return cls(
                    _from_row(row, f"{path}:{rows.line_num + 1}")
                    for row in rows
                    if any(map(row.get, _COLUMNS))
                )
        except (UnicodeDecodeError, csv.Error) as error:
            raise InputError(f"{path}: {error}") from None


def _from_row(row: dict[str, str], place: str) -> Correction:
    photo_id, tag, grade, owner = (from_formula_safe(row.get(column, "")) or None for column in _COLUMNS)
    try:
        one_of("the grade", grade := (grade or "").strip().lower(), tuple(_VERDICT_OF))
        return Correction(_VERDICT_OF[grade], photo_id, tag, owner)
    except ValueError as error:
        raise InputError(f"{place}: {error}") from None
