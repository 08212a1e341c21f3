"""Tables for the terminal, and HTML pages that need no other file, no script and no network."""

import base64
import io
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import NamedTuple

from msgspec import Struct

from tagrank_es.engines.store import Card
from tagrank_es.errors import MissingExtraError, RecordError
from tagrank_es.readers.images.pixels import open_image
from tagrank_es.readers.index_url import is_url
from tagrank_es.writers.terminal import printable, text_width

_THUMBNAIL_SIDE = 160
_TAGS_SHOWN = 10


class Table(NamedTuple):
    title: str
    note: str
    rows: list[list[str]]  # The header first.
    text_columns: Sequence[int] = (0,)  # These are aligned left, and the figures right.

    def lines(self) -> Iterator[str]:
        rows = [list(map(printable, row)) for row in self.rows]
        widths = [max(map(text_width, column)) for column in zip(*rows, strict=True)]
        yield from (self.title, self.note, "")
        for row in rows:
            cells = [
                cell + padding if column in self.text_columns else padding + cell
                for column, cell in enumerate(row)
                for padding in [" " * (widths[column] - text_width(cell))]
            ]
            yield "  ".join(["", *cells]).rstrip()

    def html(self, above: str = "") -> str:
        """A section of a page. `above` is markup, such as a plot."""
        return section(
            self.title, self.note, above + table([list(map(text, r)) for r in self.rows], self.text_columns)
        )


class PhotoSummary(Struct):
    """What a report shows of a photo."""

    id: str
    title: str
    tags: list[str]
    url: str | None
    file: str | None  # The image file that it was read from.

    @classmethod
    def of(cls, card: Card) -> "PhotoSummary":
        return cls(card.id, card.title, card.tags, card.url, card.file)

    def html(self, mark: str = "", with_id: bool = False) -> str:
        """`mark` is markup that goes before the title."""
        tags = ", ".join([*map(text, self.tags[:_TAGS_SHOWN]), *"…" * (len(self.tags) > _TAGS_SHOWN)])
        name = f"{self.id}: {self.title}" if with_id and self.title else self.title or self.id
        return f"{_thumbnail(self.file)}{mark}{_link(name, self.url)}<small>{tags}</small>"


def as_text(tables: Iterable[Table]) -> str:
    return "\n\n".join("\n".join(shown.lines()) for shown in tables)


def page(title: str, summary: str, sections: Iterable[str]) -> str:
    """Here and below, titles, notes and summaries are text, and the rest is markup."""
    template = Template((files("tagrank_es.evaluation") / "page.html").read_text(encoding="utf-8"))
    return template.substitute(title=escape(title), summary=escape(summary), sections="\n".join(sections))


def section(title: str, note: str, content: str) -> str:
    return f"<section><h2>{escape(title)}</h2>{note and f'<p>{escape(note)}</p>'}{content}</section>"


def listing(title: str, items: Sequence[str]) -> str:
    """A section with a list of texts, or nothing if there are none."""
    return (
        section(title, "", f"<ul>{''.join(f'<li>{text(item)}</li>' for item in items)}</ul>") if items else ""
    )


def table(rows: Sequence[Sequence[str]], text_columns: Sequence[int] = (0,)) -> str:
    """The first row is the header."""

    def row(cells: Sequence[str], kind: str) -> str:
        opening = [f'<{kind} class="text">' if n in text_columns else f"<{kind}>" for n in range(len(cells))]
        return (
            f"<tr>{''.join(f'{tag}{cell}</{kind}>' for tag, cell in zip(opening, cells, strict=True))}</tr>"
        )

    head, body = row(rows[0], "th"), "".join(row(cells, "td") for cells in rows[1:])
    return f'<div class="wide" tabindex="0"><table><thead>{head}</thead><tbody>{body}</tbody></table></div>'


def text(content: str) -> str:
    """Markup that shows users' text as it is, and keeps its direction of writing to itself."""
    return escape(content) if content.isascii() else f"<bdi>{escape(content)}</bdi>"


def _link(content: str, url: str | None) -> str:
    """Just web addresses become links, since other kinds can run code."""
    return (
        f'<a href="{escape(url)}" rel="noreferrer">{text(content)}</a>'
        if url and is_url(url)
        else text(content)
    )


def _thumbnail(file: str | None) -> str:
    """A small copy of an image file inside the page, or nothing if there is no readable file."""
    if file is None:
        return ""
    try:
        image = open_image(Path(file), _THUMBNAIL_SIDE)
    except (RecordError, MissingExtraError):
        return ""
    image.thumbnail((_THUMBNAIL_SIDE, _THUMBNAIL_SIDE))
    image.info.clear()
    image.save(jpeg := io.BytesIO(), "JPEG")
    return f'<img alt="" src="data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}">'
