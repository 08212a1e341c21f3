"""An audit, as tables for the terminal and as a page."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from tagrank_es.evaluation.pages import Table, listing, page, section, table, text

if TYPE_CHECKING:
    from tagrank_es.evaluation.audit.results import Audit, SuspectOwner

_OWNERS = (
    "Owners",
    "Those who paste or stuff tags, worst first. Careless owners can score 15, so look before you mute.",
)
_TAGS = ("Tags", "Those that are most likely wrong for their photo, worst first.")
_NONE = "None was found."


def tables(audit: "Audit") -> Iterator[Table]:
    owners = [
        row for o in audit.owners for row in _rows([o.owner, f"{o.score:.1f}", f"{o.photos:,}"], o.reasons)
    ]
    yield _table(*_OWNERS, ["Owner", "Score", "Photos", "Evidence"], owners, (0, 3))
    yield _rings(audit, 4)
    tags = [
        row for t in audit.tags for row in _rows([t.tag, t.id, t.owner or "", f"{t.score:.1f}"], t.reasons)
    ]
    yield _table(*_TAGS, ["Tag", "Photo", "Owner", "Score", "Evidence"], tags, (0, 1, 2, 4))
    yield _spellings(audit, 4)


def html(audit: "Audit", subject: str) -> str:
    tags = [
        [
            f"<b>{text(tag.tag)}</b>",
            _photo(audit, tag.id),
            text(tag.owner or ""),
            f"{tag.score:.1f}",
            _reasons(tag.reasons),
        ]
        for tag in audit.tags
    ]
    header = ["Tag", "Photo", "Owner", "Score", "Evidence"]
    sections = [
        listing("Warnings", audit.warnings),
        _rings(audit, 40).html(),
        section(*_OWNERS, "".join(_owner(audit, owner) for owner in audit.owners) or _NONE),
        section(*_TAGS, table([header, *tags], (0, 1, 2, 4)) if tags else _NONE),
        _spellings(audit, 12).html(),
    ]
    return page("tagrank audit", f"{subject}: {audit.photos:,} public photos.", sections)


def _rings(audit: "Audit", shown: int) -> Table:
    note = "Owners who all paste the same tags, which other owners do not put together."
    rows = [
        [
            str(ring.ring),
            f"{ring.score:.1f}",
            f"{ring.photos:,}",
            _some(ring.owners, shown),
            _some(ring.tags, shown),
        ]
        for ring in audit.rings
    ]
    return _table("Rings", note, ["Ring", "Score", "Photos", "Owners", "Tags"], rows, (3, 4))


def _spellings(audit: "Audit", shown: int) -> Table:
    note = "Tags that mean the same, and the photos that a match of just the first would miss."
    rows = [
        [
            f"{group.photos:,}",
            f"{group.missed:,}",
            _some([f"{s.tag} ({s.photos:,})" for s in group.spellings], shown),
        ]
        for group in audit.spellings
    ]
    return _table("Spellings", note, ["Photos", "Missed", "Spellings"], rows, (2,))


def _owner(audit: "Audit", owner: "SuspectOwner") -> str:
    regions = f" in {owner.regions:,} regions" if owner.regions > 1 else ""
    about = f"score {owner.score:.1f}; {owner.photos:,} photos{regions}; {owner.tags_per_photo:.0f} tags each"
    summary = f"<b>{text(owner.owner)}</b><span>{about}</span><small>{_reasons(owner.reasons)}</small>"
    tags = ", ".join(f"{text(tag.tag)} ({tag.photos:,})" for tag in owner.tags)
    examples = table([["Example photos"], *([_photo(audit, photo)] for photo in owner.examples)])
    return f"<details><summary>{summary}</summary><p>Tags, with their photos: {tags}</p>{examples}</details>"


def _photo(audit: "Audit", photo_id: str) -> str:
    photo = audit.examples.get(photo_id)
    return photo.html(with_id=True) if photo else text(photo_id)


def _rows(cells: list[str], reasons: Sequence[str]) -> Iterator[list[str]]:
    """A line for each reason."""
    for place, reason in enumerate(reasons or [""]):
        yield [*([""] * len(cells) if place else cells), reason]


def _reasons(reasons: Sequence[str]) -> str:
    return " ".join(text(f"{reason[0].upper()}{reason[1:]}.") for reason in reasons)


def _some(items: Sequence[str], shown: int) -> str:
    return ", ".join(items[:shown]) + (f" and {len(items) - shown:,} more" if len(items) > shown else "")


def _table(title: str, note: str, header: list[str], rows: list[list[str]], left: Sequence[int]) -> Table:
    return Table(title, note, [header, *rows] if rows else [[_NONE]], left if rows else (0,))
