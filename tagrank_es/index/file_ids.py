"""Gives each image file the id that the index knows it by, or else one that no other file has.

A reader names a file after its path within the folder that was given. That says too little from one ingest
to the next: two folders can hold the same name, and one file can be reached through several folders.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

from msgspec.structs import replace

from tagrank_es.elastic.client import Json, hits_of
from tagrank_es.elastic.schema.documents import content_of, file_fields, file_key, spellings_of
from tagrank_es.elastic.state.store import State
from tagrank_es.photo import Photo
from tagrank_es.readers.images.fingerprint import fingerprint
from tagrank_es.records import MAX_ID_BYTES

_FIELDS = ["file", "url", "title", "taken", "tags", "spellings"]
_FIELDS += [f"hidden.{field}" for field in _FIELDS]
_MOST_HITS = 10_000


class _Known(NamedTuple):
    """An indexed photo."""

    id: str
    url: str
    fingerprint: str | None
    metadata: tuple[object, ...]

    @classmethod
    def of(cls, hit: Json) -> "_Known":
        source = hit.get("_source", {})
        content = content_of(source)
        metadata = content.get("title", ""), content.get("taken"), set(spellings_of(content))
        return cls(hit["_id"], content.get("url", ""), source.get("file", {}).get("mark"), metadata)


def names_a_file(photo_id: str, url: str | None) -> bool:
    """Whether a record's id is the name of the file in its `url`, as in the output of `extract`."""
    return bool(url and url.startswith("file:") and _segments(url)[-1] == photo_id.rpartition("/")[2])


def is_image_file(photo: Photo) -> bool:
    """Whether it was read from an image file, and so has an id that no person chose."""
    return bool(photo.file and photo.url == Path(photo.file).absolute().as_uri())


def fields_for(photo: Photo) -> Json:
    """What lets a later ingest know the photo's file again."""
    if photo.url and is_image_file(photo):
        return file_fields(photo.url, _fingerprint(photo))
    return file_fields(photo.url) if photo.url and names_a_file(photo.id, photo.url) else {}


class FileIds:
    """For one ingest. Files under `moved_from` count as gone."""

    def __init__(self, state: State, moved_from: str | None) -> None:
        self._state = state
        self._old_folder = moved_from and Path(moved_from).resolve().as_uri().rstrip("/") + "/"
        self._given: dict[str, str] = {}  # By URL, the ids that the index may not show yet.
        self._taken: set[str] = set()

    def resolve(self, photos: list[Photo]) -> list[Photo]:
        files = {p.url: p for p in photos if p.url and (is_image_file(p) or names_a_file(p.id, p.url))}
        if not files:
            return photos
        ids = {url: self._given[url] for url in files.keys() & self._given.keys()}
        for known in self._find("file.key", map(file_key, files)):
            # An earlier release may have indexed one file under several ids.
            if known.url in files and (known.url not in ids or known.id == files[known.url].id):
                ids[known.url] = known.id
        if new := {url: photo for url, photo in files.items() if url not in ids}:
            ids |= self._for_new(new)
        renamed = {id(photo): ids[url] for url, photo in files.items() if photo.id != ids[url]}
        return [replace(photo, id=renamed[id(photo)]) if id(photo) in renamed else photo for photo in photos]

    def _for_new(self, files: dict[str, Photo]) -> dict[str, str]:
        marks = {url: _fingerprint(photo) for url, photo in files.items() if is_image_file(photo)}
        alike: dict[str | None, list[_Known]] = {}
        for known in self._find("file.mark", filter(None, marks.values())):
            alike.setdefault(known.fingerprint, []).append(known)
        names = {url: _possible_ids(photo.id, url) for url, photo in files.items()}
        wanted = list({name for some in names.values() for name in some})
        hits = self._state.cluster.get_hits(self._state.photos, wanted, _FIELDS)
        indexed = {hit["_id"]: _Known.of(hit) for hit in hits if hit}
        for url, photo in files.items():
            same_name = [indexed[name] for name in names[url] if name in indexed]
            former = self._former(photo, url, marks.get(url), [*alike.get(marks.get(url), ()), *same_name])
            self._given[url] = former or self._free(photo.id, names[url], indexed)
            self._taken.add(self._given[url])
        return {url: self._given[url] for url in files}

    def _former(self, photo: Photo, url: str, mark: str | None, candidates: list[_Known]) -> str | None:
        """The id of the indexed photo that this file was before it moved."""
        metadata = photo.title, photo.taken and photo.taken.isoformat(), set(photo.tags)

        def is_same(known: _Known) -> bool:
            same_name, same_metadata = _shared_end(known.url, url) > 0, known.metadata == metadata
            if mark and known.fingerprint:
                return mark == known.fingerprint and (same_name or same_metadata)
            return same_name and same_metadata

        same = [
            known
            for known in candidates
            if known.id not in self._taken and (known.url == url or (is_same(known) and self._is_gone(known)))
        ]
        return max(same, key=lambda known: _shared_end(known.url, url)).id if same else None

    def _free(self, given: str, names: Sequence[str], indexed: dict[str, _Known]) -> str:
        """The id that the reader gave, or that id with as many parent folders as it takes."""
        holder = indexed.get(given)
        if given not in self._taken and not (holder and holder.url.startswith("file:")):
            return given  # A record that names no file is replaced by id, as any record is.
        free = (name for name in names if name not in indexed and name not in self._taken)
        return next((name for name in free if len(name) > len(given)), names[-1])

    def _is_gone(self, known: _Known) -> bool:
        if self._old_folder and known.url.startswith(self._old_folder):
            return True
        return known.url.startswith("file:") and not os.path.lexists(url2pathname(urlsplit(known.url).path))

    def _find(self, field: str, values: Iterable[str]) -> Iterator[_Known]:
        body = {"query": {"terms": {field: list(values)}}, "size": _MOST_HITS, "sort": ["hash"]}
        return map(
            _Known.of, hits_of(self._state.cluster.search(self._state.photos, body | {"_source": _FIELDS}))
        )


def _possible_ids(given: str, url: str) -> list[str]:
    """The given id, every ending of the file's path, and last one that no other file can have."""
    segments = _segments(url)
    endings = ("/".join(segments[start:]) for start in reversed(range(len(segments))))
    names = [given, *endings, f"{file_key(url)}/{segments[-1][-100:]}"]
    return [name for name in dict.fromkeys(names) if name and len(name.encode()) <= MAX_ID_BYTES]


def _segments(url: str) -> list[str]:
    return unquote(url.removeprefix("file:"), errors="backslashreplace").lstrip("/").split("/")


def _shared_end(one: str, other: str) -> int:
    """How many names at the end of two paths are the same."""
    pairs = list(zip(reversed(_segments(one)), reversed(_segments(other)), strict=False))
    return next((place for place, (a, b) in enumerate(pairs) if a != b), len(pairs))


def _fingerprint(photo: Photo) -> str | None:
    with suppress(OSError):
        return fingerprint(photo.file or "")
    return None
