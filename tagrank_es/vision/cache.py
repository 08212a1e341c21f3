"""Vectors kept on disk, so that each is computed once. SQLite makes kills and concurrent runs safe."""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager

import numpy as np

from tagrank_es.columns.arrays import Floats
from tagrank_es.errors import InputError
from tagrank_es.photo import Modality
from tagrank_es.runtime.files import cache_folder

Vectors = dict[Modality, Floats]

IMAGE_VECTORS: tuple[Modality, ...] = ("visual", "salient")  # In the order in which an encoder gives them.
VERSION = 1  # Raise it when the table changes, or when old vectors can no longer stand beside new ones.
_STORED = np.dtype("<f2")
_PATIENCE_SECONDS = 60


class VectorCache:
    """Unit vectors by key. Keys are stored as hashes, so that no tag or path is left on disk."""

    def __init__(self, kind: str, maker: str) -> None:
        self.path = cache_folder() / "vision" / f"{kind}-v{VERSION}-{_digest(maker).hex()}.sqlite"

    def get(self, keys: Iterable[str]) -> dict[str, Floats]:
        """The vectors of those keys that have one."""
        found = {}
        with self._transaction() as database:
            for key in keys:
                for (stored,) in database.execute("SELECT vector FROM vectors WHERE key = ?", [_digest(key)]):
                    found[key] = _unit(stored)
        return found

    def add(self, vectors: Mapping[str, Floats]) -> dict[str, Floats]:
        """Store the vectors, and return them exactly as every later run will read them."""
        rows = [(_digest(key), vector.astype(_STORED).tobytes()) for key, vector in vectors.items()]
        with self._transaction() as database:
            database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
        return self.get(vectors)

    def dimensions(self) -> int | None:
        with self._transaction() as database:
            row = database.execute("SELECT vector FROM vectors LIMIT 1").fetchone()
        return len(_unit(row[0])) if row else None

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=_PATIENCE_SECONDS)) as database, database:
                database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
                yield database
        except (sqlite3.Error, OSError) as error:
            raise InputError(
                f"{self.path}: the cache cannot be used ({getattr(error, 'strerror', None) or error}); "
                "delete it, or name another folder in TAGRANK_CACHE"
            ) from None


class ImageCache:
    """Each image's vectors by its file's version. They are saved together, so it has all or none."""

    def __init__(self, maker: str) -> None:
        self._cache = VectorCache("images", maker)

    def get(self, versions: Iterable[str]) -> dict[str, Vectors]:
        keys = {f"{name} {version}": (version, name) for version in versions for name in IMAGE_VECTORS}
        found: dict[str, Vectors] = {}
        for key, vector in (self._cache.get(keys) if keys else {}).items():
            version, name = keys[key]
            found.setdefault(version, {})[name] = vector
        return found

    def add(self, images: Mapping[str, Vectors]) -> dict[str, Vectors]:
        """Store the vectors, and return them exactly as every later run will read them."""
        self._cache.add({f"{name} {version}": own[name] for version, own in images.items() for name in own})
        return self.get(images)


def as_stored(vector: Floats) -> Floats:
    """What the cache would make of a vector, for one that is not to be kept."""
    return _unit(vector.astype(_STORED).tobytes())


def _unit(stored: bytes) -> Floats:
    vector = np.frombuffer(stored, _STORED).astype(np.float32)
    return vector / np.linalg.norm(vector)


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()
