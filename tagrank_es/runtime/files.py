"""Plain files: lists to read, output that appears whole or not at all, and the cache."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from tagrank_es.errors import InputError


def read_lines(path: Path) -> list[str]:
    """The lines of a short list, trimmed, without the empty ones."""
    try:
        return [line.strip() for line in path.read_text(encoding="utf-8-sig").splitlines() if line.strip()]
    except UnicodeDecodeError:
        raise InputError(f"{path}: the text is not UTF-8") from None


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A stream whose bytes take the place of `path` only if the block ends well."""
    if path.exists() and not path.is_file():  # A pipe or a device cannot be swapped.
        with path.open("wb") as stream:
            yield stream
        return
    target = path.resolve()
    draft = target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}.part")
    try:
        stream = draft.open("xb")
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    try:
        with stream:
            if target.exists():
                _copy_attributes(target, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _copy_attributes(source: Path, draft: Path) -> None:
    """Permissions, extended attributes and, where the system allows it, the owner."""
    shutil.copystat(source, draft)
    draft.touch()
    with suppress(OSError, AttributeError):
        os.chown(draft, source.stat().st_uid, source.stat().st_gid)


def cache_folder() -> Path:
    """For what is slow to make and safe to delete."""
    user_cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("TAGRANK_CACHE") or user_cache / "tagrank")
