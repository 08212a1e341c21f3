"""Reads a team's vocabulary file: synonyms in Solr's format, and kinds."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from pathlib import Path
from typing import NamedTuple

from tagrank_es.errors import InputError
from tagrank_es.photo import KINDS, tag_key

MAX_BYTES = 10_000_000

_KIND_LINE = re.compile(r"#(\s*)kinds?\s+(\w+)\s*:(.*)", re.IGNORECASE)
_TOKEN = re.compile(r"\\(.)|(=>|,)|(.)", re.DOTALL)


class Rule(NamedTuple):
    """Without targets, the terms are equivalent."""

    terms: list[str]
    targets: list[str]


class SynonymFile(NamedTuple):
    rules: list[Rule]
    kinds: dict[str, int]  # By term. A term that ends in * covers every tag that starts so.


def read_synonyms(path: Path) -> SynonymFile:
    """The file's terms are tag keys. A fault raises InputError, with the line's number."""
    found = SynonymFile([], {})
    for number, line in enumerate(re.split(r"\r\n|\r|\n", _text(path)), 1):
        try:
            _read_line(line.strip(), found)
        except ValueError as error:
            raise InputError(f"{path}:{number}: {error}") from None
    return found


def _text(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"{path}: a file of synonyms may have up to {MAX_BYTES // 10**6} MB")
    try:
        return data.decode("utf-16" if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}:{line}: the text is not UTF-8") from None


def _read_line(line: str, found: SynonymFile) -> None:
    # With a space after the #, a line that names no kind is an ordinary comment.
    if (match := _KIND_LINE.match(line)) and (not match[1] or match[2].lower() in KINDS):
        _read_kind(match[2].lower(), _sides(match[3]), found.kinds)
    elif line and not line.startswith("#"):
        terms, *targets = sides = _sides(line)
        if len(targets) > 1:
            raise ValueError("a rule may have only one =>")
        if targets and not all(sides):
            raise ValueError("=> needs a term on each side")
        if len(terms) == 1 and not targets and re.search(r"\t|;|->", terms[0]):
            raise ValueError("put commas between synonyms, or => before the term that they stand for")
        if terms:
            found.rules.append(Rule(terms, targets[0] if targets else []))


def _read_kind(name: str, sides: list[list[str]], kinds: dict[str, int]) -> None:
    if name not in KINDS:
        raise ValueError(f"'{name}' is not a kind; the kinds are {', '.join(KINDS)}")
    if len(sides) > 1 or not sides[0]:
        raise ValueError(f"list the tags of the kind with commas, as in  #kind {name}: one tag, another")
    for term in sides[0]:
        if KINDS[kind := kinds.setdefault(term, KINDS.index(name))] != name:
            raise ValueError(f"'{term}' already has the kind {KINDS[kind]}")


def _sides(line: str) -> list[list[str]]:
    """The terms on each side of =>. A backslash takes the next character as it is."""
    sides = [[""]]
    for escaped, mark, plain in _TOKEN.findall(line):
        if mark == "=>":
            sides.append([""])
        elif mark:
            sides[-1].append("")
        else:
            sides[-1][-1] += escaped or plain
    return [[key for key in map(tag_key, side) if key] for side in sides]
