"""Lists of tags as programs write them into a cell, and tags that are objects with a name."""

import ast
import re
import warnings
from contextlib import nullcontext, suppress
from functools import cache, lru_cache
from typing import Any

import msgspec

from tagrank_es.errors import RecordError
from tagrank_es.readers.names import listed, plain_name

# Where an object has its tag, likeliest first. Flickr's `raw` is as typed, and its `_content` is squeezed.
_NAME_KEYS = (
    *("raw", "name", "tag", "tagname", "keyword", "label"),
    *("title", "text", "term", "value", "content", "description"),
)

_PYTHON_TEXT = r"""u?(?:'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+")"""
_TEXTS = re.compile(rf"\[(?:\s*+{_PYTHON_TEXT},?)*+\s*+\]")  # NumPy leaves the commas out.
_NUMBERS = re.compile(r"\[[\d\s,.]*+\]")
_LITERAL = re.compile(
    r"""\[\s*(?:[\[{(]|\d+,|null,|None,)?\s*u?['"{]|\{\s*(?:u?'|"[^"]*+"\s*:)|\(u?'[^']*+',"""
)


def split_at(separator: str, cell: str) -> list[str]:
    """The tags between separators. One in double quotes may hold the separator.

    >>> split_at(",", 'sea, "Doe, Jane"')
    ['sea', 'Doe, Jane']
    """
    if '"' not in cell:
        return list(map(str.strip, cell.split(separator.strip(" ") or None)))
    found = _tag_pattern(separator).findall(cell)
    return [quoted.replace('""', '"') or bare.strip() for quoted, bare in found]


@cache
def _tag_pattern(separator: str) -> re.Pattern[str]:
    mark = re.escape(separator)
    spaces = rf"[^\S{mark}]*+"
    return re.compile(rf'{spaces}"((?:[^"]|"")*+)"{spaces}(?={mark}|$)|([^{mark}]+)')


def is_list(cell: str) -> bool:
    """Whether JSON, Python, NumPy or PostgreSQL wrote the cell, which `[draft], sea` was not."""
    if not cell.startswith(("[", "{", "(")):
        return False
    return bool(_LITERAL.match(cell) or _NUMBERS.fullmatch(cell)) or cell[0] + cell[-1] == "{}"


def as_list(cell: str) -> Any:
    """The value in such a cell. A damaged one raises `RecordError`: pieces of its text are no tags."""
    if cell[0] == "{" and not _LITERAL.match(cell):
        return split_at(",", cell[1:-1])
    with suppress(msgspec.DecodeError, RecursionError, UnicodeError):
        return msgspec.json.decode(cell)
    with suppress(SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        if _NUMBERS.fullmatch(cell):
            return re.findall(r"[\d.]+", cell)
        with warnings.catch_warnings(action="ignore") if "\\" in cell else nullcontext():  # Of odd escapes.
            if _TEXTS.fullmatch(cell):
                return [ast.literal_eval(text) for text in re.findall(_PYTHON_TEXT, cell)]
            return ast.literal_eval(re.sub(r"\}\s+\{", "}, {", cell))
    raise RecordError(f"`tags` starts as a list but cannot be read as one: {cell[:60]!r}")


def tag_names(tags: Any) -> Any:
    """The tags, with each object among them replaced by its name.

    >>> tag_names([{"name": "sea", "confidence": 0.9}, "sky"])
    ['sea', 'sky']
    """
    if isinstance(tags, dict):  # One object, or Flickr's {"tag": [...]}.
        only: Any = next(iter(tags.values()), []) if len(tags) < 2 else None
        tags = only if isinstance(only, list) else [tags]
    elif isinstance(tags, set | frozenset):
        tags = sorted(tags, key=str)
    elif isinstance(tags, int | float) and not isinstance(tags, bool):
        tags = [tags]
    elif hasattr(tags, "tolist"):
        tags = tags.tolist()
    if isinstance(tags, list | tuple) and dict in map(type, tags):
        return [_name(tag) if isinstance(tag, dict) else tag for tag in tags]
    return tags


def _name(tag: dict[Any, Any]) -> Any:
    if not (keys := _name_keys(tuple(tag))):
        raise RecordError(
            f"a tag is an object of {listed(map(str, tag))}; say which is its name: --field tags=tags.KEY"
        )
    return next((tag[key] for key in keys if tag[key] is not None), None)


@lru_cache(64)
def _name_keys(keys: tuple[Any, ...]) -> list[Any]:
    spellings = {plain_name(str(key)): key for key in keys}
    return [spellings[name] for name in _NAME_KEYS if name in spellings]
