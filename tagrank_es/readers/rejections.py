"""Records that were left out, and how whoever consumes a stream of photos learns of them."""

import threading
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from tagrank_es.errors import RecordError
from tagrank_es.photo import Origin, Photo


class Rejection(NamedTuple):
    """A record that was left out: its `source`, its `line` or row if it has one, and the `cause`.

    >>> print(Rejection("photos.csv", 7, "`id` is missing"))
    photos.csv:7: `id` is missing
    """

    source: str
    line: int | None
    cause: str

    def __str__(self) -> str:
        return f"{self.source}:{self.line}: {self.cause}" if self.line else f"{self.source}: {self.cause}"


OnReject = Callable[[Rejection], None]


class _ThreadCount(threading.local):
    rejected = 0


_IN_THIS_THREAD = _ThreadCount()


def refuse(rejection: Rejection) -> None:
    """The default `on_reject`: raises the rejection as a `RecordError`."""
    raise RecordError(str(rejection))


def report(rejection: Rejection, on_reject: OnReject, origin: Origin | None) -> None:
    """Hand a rejection to `on_reject`, and count it where a `RejectionWatch` looks.

    Whatever drops a photo from a stream calls this, with the `origin` of that photo.
    """
    _IN_THIS_THREAD.rejected += 1
    if origin is not None:
        origin.rejected += 1
    on_reject(rejection)


class RejectionWatch:
    """Tells whether a stream of photos lacks some because they were rejected, so that nothing prunes them.

    It sees the rejections of any reading whose photos pass through it, even from a list made earlier. It
    also sees all that happen while it pulls on the stream, even if the photos were rebuilt on the way.

    >>> from tagrank_es.readers import as_photos
    >>> photos = list(as_photos([{"id": "1"}, {"id": ""}], on_reject=print))
    photos:2: `id` is empty
    >>> watch = RejectionWatch()
    >>> [photo.id for photo in watch.over(photos)], watch.rejected
    (['1'], 1)
    """

    def __init__(self) -> None:
        self._origins: dict[int, Origin] = {}
        self._meanwhile = 0

    @property
    def rejected(self) -> int:
        """The least number of records that are missing. Read it once the stream has ended."""
        return max(self._meanwhile, sum(origin.rejected for origin in self._origins.values()))

    def over(self, photos: Iterable[Photo]) -> Iterator[Photo]:
        """The same photos, which one thread must consume."""
        before, last = _IN_THIS_THREAD.rejected, None
        for photo in photos:
            if (origin := photo.origin) is not last and origin is not None:
                last = self._origins[id(origin)] = origin
            yield photo
        self._meanwhile += _IN_THIS_THREAD.rejected - before
