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
from tagrank_es.readers.entries import Entry, LineError, entry, naming, rejection_at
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

HOPELESS = 100  # A source that starts with this many bad records is the wrong file.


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
        records += dict.fromkeys(str(file.path) for file in self._found if not file.is_image)
        yield from self._read_records(records)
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

    def _read_records(self, sources: list[str]) -> Iterator[Photo | Rejection]:
        options, said = self._reading.options, set()

        def notice_once(message: str) -> None:  # Flickr's export has the same to say of each of its files.
            if (remark := message.partition(".json: ")[2] or message) not in said:
                said.add(remark)
                self._reading.on_notice(message)

        base = replace(self._reading, on_notice=notice_once, beside_images=bool(self._images))
        with closing(Autotags(options.autotags)) if options.autotags else nullcontext() as autotags:
            for source in sources:
                reading = replace(base, source=without_secrets(source) if is_url(source) else source)
                with naming(reading.source):
                    entries = _entries(source, reading, autotags)
                    if self._images:
                        entries = map(self._join, entries)
                    yield from self._checked(self._named.attach(entries), reading.source)
            if autotags and not autotags.used:
                base.on_notice(f"{autotags.path}: not used, as --autotags goes only with YFCC100M")

    def _checked(self, entries: Iterator[Entry], source: str) -> Iterator[Photo | Rejection]:
        for line, found in chain(_hopeful_start(entries), entries):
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


def _hopeful_start(entries: Iterator[Entry]) -> list[Entry]:
    """The entries up to the first photo."""
    start = []
    for line, found in entries:
        start.append((line, found))
        if isinstance(found, Photo):
            break
        if len(start) == HOPELESS:
            raise LineError(start[0][0], f"{start[0][1]}. None of the first {HOPELESS} records can be read")
    return start
