"""How far a long job has got: a bar on a terminal, and elsewhere a line of the log now and then."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

SECONDS_PER_LINE = 10.0

_LOG = logging.getLogger(__name__)


@contextmanager
def progress(things: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with the number of further `things` that have been embedded."""
    done, last_line = 0, time.monotonic()

    def advance(count: int) -> None:
        nonlocal done, last_line
        done += count
        bar.update(count)
        if bar.disable and count and time.monotonic() - last_line >= SECONDS_PER_LINE:
            _LOG.info("embedded %s %s", f"{done:,} of {total:,}" if total else f"{done:,}", things)
            last_line = time.monotonic()

    with tqdm(None, "embedding", total, leave=False, unit=f" {things}", delay=1, disable=None) as bar:
        yield advance
