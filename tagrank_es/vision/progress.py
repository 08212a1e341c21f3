"""How far a long job has got: a bar on a terminal, and elsewhere a line of the log now and then."""

import logging
import time
from typing import Any

from tqdm import tqdm

SECONDS_PER_LINE = 10.0

_LOG = logging.getLogger(__name__)


class Progress(tqdm):  # type: ignore[type-arg]
    """Takes tqdm's arguments, so that the Hugging Face Hub's client can use it for downloads."""

    def __init__(self, *, desc: str, unit: str, total: float | None = None, initial: float = 0, **_: Any):
        scaled = unit == "B"
        super().__init__(
            desc=desc,
            total=total,
            initial=initial,
            unit=unit,
            unit_scale=scaled,
            leave=False,
            delay=1,
            disable=None,
        )
        self._doing, self._last_line = desc, time.monotonic()
        self._unit, self._step = (" MB", 10**6) if scaled else (unit, 1)

    def update(self, n: float = 1) -> None:
        if not self.disable:
            super().update(n)
            return
        self.n += n
        if n and time.monotonic() - self._last_line >= SECONDS_PER_LINE:
            counts = " of ".join(f"{count / self._step:,.0f}" for count in (self.n, self.total) if count)
            _LOG.info("%s: %s%s", self._doing, counts, self._unit)
            self._last_line = time.monotonic()
