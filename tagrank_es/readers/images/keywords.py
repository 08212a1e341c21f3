"""Keywords that an editor joined into one, or copied into IPTC and damaged on the way."""

import re
from collections.abc import Iterator, Sequence

from tagrank_es.photo import tag_key
from tagrank_es.readers.images.iptc import KEYWORD_BYTES, decode_text

_MARK = re.compile(r";|(?<!\d),|,(?!\d)")  # Not the comma in 1,000.
_CODE_PAGES = (
    *("utf-8", "ascii", "mac_roman", "iso8859_2", "shift_jis", "gbk", "big5", "euc_kr"),
    *(f"cp{number}" for number in (874, *range(1250, 1258))),
)


def separated(entries: Sequence[str]) -> list[str]:
    """The keywords in a block's entries, of which some may be a whole list. A name stays whole.

    >>> separated(["bridge, river, sunset"]), separated(["Doe, Jane"])
    (['bridge', 'river', 'sunset'], ['Doe, Jane'])
    """
    return [keyword for entry in entries for keyword in _split(entry, alone=len(entries) == 1)]


def _split(entry: str, alone: bool) -> list[str]:
    """An editor that wrote several entries knows about lists, so it takes more to split one of those."""
    if ";" in entry:
        parts = _trimmed(entry.split(";"))
        return parts if alone or len(parts) > 2 else [entry]
    if "," not in entry:
        return [entry]
    parts, tight = _trimmed(_MARK.split(entry)), ", " not in entry
    if alone:
        return parts if len(parts) > 2 or tight or entry.islower() else [entry]
    return parts if len(parts) > (2 if tight else 4) else [entry]


def is_copy(entry: str, keywords: Sequence[str]) -> bool:
    """Whether `entry` only repeats some of `keywords`: joined, cut short, or in the wrong encoding.

    >>> [is_copy(entry, ["Řeka", "most"]) for entry in ("?eka", "Øeka,most", "Praha")]
    [True, True, False]
    """
    return not originals([entry], keywords)


def originals(entries: Sequence[str], keywords: Sequence[str]) -> list[str]:
    """The entries that are no copy of `keywords`."""
    known = set(keywords)
    others = [entry for entry in entries if entry not in known]
    if not others or not known:
        return others
    forms = {_key(form) for keyword in keywords for form in _damaged_forms(keyword)}
    pieces = {piece for form in forms for piece in _trimmed(_MARK.split(form))}
    return [entry for entry in others if not _repeats(entry, forms, pieces)]


def _repeats(entry: str, forms: set[str], pieces: set[str]) -> bool:
    key = _key(entry)
    *whole, last = parts = _trimmed(_MARK.split(key)) or [key]
    if key in forms or (whole and pieces.issuperset(parts)):
        return True
    may_be_cut = len(entry.encode()) >= KEYWORD_BYTES - 3
    return may_be_cut and pieces.issuperset(whole) and any(piece.startswith(last) for piece in pieces)


def _damaged_forms(keyword: str) -> Iterator[str]:
    """The keyword as IPTC gives it back if it was written in each code page, or encoded twice over."""
    yield keyword
    if keyword.isascii():
        return
    for code_page in _CODE_PAGES:
        yield decode_text(keyword.encode(code_page, "replace"))
    for misread_as in ("cp1252", "latin-1", "mac_roman"):
        once = keyword.encode().decode(misread_as, "replace")
        yield from (once, once.encode().decode(misread_as, "replace"))
    yield keyword.encode("cp1252", "replace").decode(errors="replace")


def _key(text: str) -> str:
    return tag_key(text.replace("\ufffd", "?"))


def _trimmed(parts: list[str]) -> list[str]:
    return [part for part in map(str.strip, parts) if part]
