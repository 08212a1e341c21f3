"""Several sources as one stream of photos and rejections."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, nullcontext
from dataclasses import replace
from functools import cached_property
from itertools import chain
from pathlib import Path

from tagrank_es.columns.vectors import VectorCheck
from tagrank_es.errors import RecordError
from tagrank_es.photo import Photo
from tagrank_es.readers.entries import Entry, LineError, SourceError, entry, naming, rejection_at
from tagrank_es.readers.formats import read_file
from tagrank_es.readers.images.files import read_image
from tagrank_es.readers.images.folders import IMAGE_ENDINGS, Found, distinct_images, find_files
from tagrank_es.readers.images.join import ImagesByName, joined
from tagrank_es.readers.images.named import NamedImages, image_name
from tagrank_es.readers.images.side_cars import spelled
from tagrank_es.readers.index_url import is_url, without_secrets
from tagrank_es.readers.options import Reading, ReadOptions
from tagrank_es.readers.rejections import Rejection
from tagrank_es.readers.streams import STANDARD_INPUT
from tagrank_es.readers.tables.yfcc import Autotags

MAX_BAD_AT_START = 100  # A source that starts with this many bad records is the wrong file.


class Sources:
    """The sources of one run. Records come first and image files last, as a record may claim a file."""

    def __init__(
        self,
        sources: list[str],
        options: ReadOptions,
        skipped: Counter[str],
        on_notice: Callable[[str], None],
    ) -> None:
        self._sources, self._reading = sources, Reading("", options, skipped, on_notice)
        self._found: list[Found] = []
        self._images: dict[str, Found] = {}
        self._joined: set[str] = set()  # The places of the files that records have claimed.
        self._vectors, self._named = VectorCheck("earlier records"), NamedImages(options, skipped)

    def read(self) -> Iterator[Photo | Rejection]:
        """Each photo, or the reason why it is left out."""
        records = []
        for source in self._sources:
            if _holds_images(source):
                yield from self._list(source)
            else:
                records.append(source)
        self._images = distinct_images(self._found)
        reading = replace(self._reading, beside_images=bool(self._images))
        path = reading.options.autotags
        with closing(Autotags(path)) if path else nullcontext() as autotags:
            for source in records:
                yield from self._read_records(source, reading, autotags)
            if autotags and not autotags.used:
                reading.on_notice(f"{path}: not used, as --autotags goes only with YFCC100M")
        yield from self._read_flickr_export(reading)
        for place, file in self._images.items():
            if place not in self._joined:
                try:
                    yield self._read_image(file)
                except RecordError as error:
                    yield Rejection(spelled(str(file.path)), None, str(error))

    def _list(self, source: str) -> Iterator[Rejection]:
        with naming(source):
            for found in find_files(Path(source), self._reading.skipped):
                if isinstance(found, Rejection):
                    yield found
                else:
                    self._found.append(found)

    def _read_records(
        self, source: str, base: Reading, autotags: Autotags | None
    ) -> Iterator[Photo | Rejection]:
        reading = replace(base, source=without_secrets(source) if is_url(source) else source)
        with naming(reading.source):
            entries = _entries(source, reading, autotags)
            if self._images:
                entries = map(self._join, entries)
            yield from self._checked(self._named.attach(entries), reading.source)

    def _read_flickr_export(self, reading: Reading) -> Iterator[Photo | Rejection]:
        """Each file is one record, so a damaged one costs only itself, and only the first gets remarks."""
        for file in {file.place: file for file in self._found if not file.is_image}.values():
            try:
                yield from self._read_records(str(file.path), reading, None)
            except SourceError as error:
                yield error.rejection
            reading = replace(reading, on_notice=lambda notice: None)

    def _checked(self, entries: Iterator[Entry], source: str) -> Iterator[Photo | Rejection]:
        for line, found in chain(_up_to_first_photo(entries), entries):
            if isinstance(found, Photo) and found.vectors:
                try:
                    self._vectors.admit(found)
                except RecordError as misfit:
                    found = misfit
            yield found if isinstance(found, Photo) else rejection_at(source, line, str(found))

    def _join(self, given: Entry) -> Entry:
        line, found = given
        return entry(line, self._with_its_image, found) if isinstance(found, Photo) else given

    def _with_its_image(self, record: Photo) -> Photo:
        file = self._by_name.find(image_name(record, self._reading.options), record.id)
        if file is None:
            return record
        self._joined.add(file.place)
        try:
            image = self._read_image(file)
        except RecordError as error:
            raise RecordError(f"{spelled(str(file.path))}: {error}") from None
        self._reading.skipped["records joined to their image files"] += 1
        return joined(record, image)

    @cached_property
    def _by_name(self) -> ImagesByName:
        return ImagesByName(self._images.values())

    def _read_image(self, file: Found) -> Photo:
        def on_damage(block: str) -> None:
            self._reading.on_notice(f"{spelled(str(file.path))}: its {block} is damaged, and was not read")

        return read_image(file.path, file.name, on_damage)


def _holds_images(source: str) -> bool:
    if source in ("", STANDARD_INPUT) or is_url(source):
        return False
    return source.lower().endswith(IMAGE_ENDINGS) or Path(source).is_dir()


def _entries(source: str, reading: Reading, autotags: Autotags | None) -> Iterator[Entry]:
    if not is_url(source):
        return read_file(reading, autotags)
    from tagrank_es.elastic.reader import read_index

    return read_index(source, reading)


def _up_to_first_photo(entries: Iterator[Entry]) -> list[Entry]:
    """Raises `LineError` if no photo comes soon."""
    start = []
    for line, found in entries:
        start.append((line, found))
        if isinstance(found, Photo):
            break
        if len(start) == MAX_BAD_AT_START:
            raise LineError(
                start[0][0], f"{start[0][1]}. None of the first {MAX_BAD_AT_START} records can be read"
            )
    return start
