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

_LONGEST_LITERAL = 200_000  # Python's parser takes hundreds of bytes for each character.

_PYTHON_TEXT = r"""[ub]?(?:'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+")"""
_TEXTS = re.compile(rf"\[(?:\s*+{_PYTHON_TEXT},?)*+\s*+\]")  # NumPy leaves the commas out.
_LITERAL = re.compile(
    r"""\[\s*+(?:[\[{(]|\d++,|null,|None,)?\s*+[ub]?['"{]"""  # A list,
    r"""|\{\s*+(?:u?'|"[^"]*+"\s*+:)"""  # an object or a set,
    r"""|\(u?'[^']*+',"""  # or a tuple.
)
_UNQUOTED = re.compile(r"\[\d*+\]|\[[^\[\],]*+,[^\[\]]*+\]|\{.*\}", re.DOTALL)  # Spark's and PostgreSQL's.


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
    """Whether a program wrote a list or an object into the cell, which `[draft], sea` is not."""
    return cell.startswith(("[", "{", "(")) and bool(_LITERAL.match(cell) or _UNQUOTED.fullmatch(cell))


def as_list(cell: str) -> Any:
    """The value in such a cell. A damaged one raises `RecordError`: pieces of its text are no tags."""
    with suppress(msgspec.DecodeError, RecursionError, UnicodeError):
        return msgspec.json.decode(cell)
    if not _LITERAL.match(cell):
        return split_at(",", cell[1:-1])
    if len(cell) <= _LONGEST_LITERAL:
        quiet = warnings.catch_warnings(action="ignore") if "\\" in cell else nullcontext()  # Of odd escapes.
        with suppress(SyntaxError, ValueError, TypeError, RecursionError, MemoryError), quiet:
            if not _TEXTS.fullmatch(cell):
                return ast.literal_eval(re.sub(r"\}\s+\{", "}, {", cell))
            items = map(ast.literal_eval, re.findall(_PYTHON_TEXT, cell))
            return [item.decode() if isinstance(item, bytes) else item for item in items]
    raise RecordError(f"`tags` starts as a list but cannot be read as one: {cell[:60]!r}")


def tag_names(tags: Any) -> Any:
    """The tags, with each object among them replaced by its name.

    >>> tag_names([{"name": "sea", "confidence": 0.9}, "sky"])
    ['sea', 'sky']
    """
    if type(tags) is list and dict not in map(type, tags):
        return tags
    if isinstance(tags, dict):  # One object, or Flickr's {"tag": [...]}.
        only: Any = next(iter(tags.values()), []) if len(tags) < 2 else None
        tags = only if isinstance(only, list) else [tags]
    elif isinstance(tags, set | frozenset):
        tags = sorted(tags, key=str)
    elif isinstance(tags, int | float) and not isinstance(tags, bool):
        tags = [tags]
    elif hasattr(tags, "tolist"):
        tags = tags.tolist()
    if isinstance(tags, list | tuple):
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
