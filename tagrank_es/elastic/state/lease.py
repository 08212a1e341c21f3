"""Leases, by which jobs on any machine keep out of each other's way."""

import time
from contextlib import suppress
from threading import Event, Thread
from typing import Self

from tagrank_es.elastic.errors import ClusterError, UnsuitableIndexError
from tagrank_es.elastic.state.store import State

RENEWAL_SECONDS = 2.0
EXPIRY_SECONDS = 10.0  # A lease that is not renewed for so long belongs to a job that was killed.
_POLL_SECONDS = 0.1


class Lease:
    """A context manager. Jobs with the same `purpose` share the lease, and it keeps the others out.

    Args:
        state: Where it is kept.
        name: Which lease.
        purpose: What the holder is doing.
        refusal: The error's message if a live job with another purpose holds it. With none, this one waits.
    """

    def __init__(self, state: State, name: str, purpose: str, refusal: str | None = None) -> None:
        self._state, self._name, self._purpose, self._refusal = state, f"lease-{name}", purpose, refusal
        self._ended = Event()
        self._renewer = Thread(target=self._keep_renewing, daemon=True)

    def __enter__(self) -> Self:
        watched, since = None, time.monotonic()
        while True:
            document, version = self._state.get(self._name)
            taken = document is not None and document["purpose"] not in (None, self._purpose)
            if version != watched:  # Expiry is seen by watching, since machines' clocks may differ.
                if watched and taken and self._refusal:
                    raise UnsuitableIndexError(self._refusal)
                watched, since = version if taken else None, time.monotonic()
            if taken and time.monotonic() - since < EXPIRY_SECONDS:
                time.sleep(_POLL_SECONDS)
            elif self._state.swap(self._name, {"purpose": self._purpose}, version):
                self._renewer.start()
                return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        self._renewer.join()
        self._write(None)

    def check(self) -> None:
        """Raises if a job with another purpose has taken the lease, because this one stalled."""
        document, _ = self._state.get(self._name)
        if document is not None and document["purpose"] not in (None, self._purpose):
            raise UnsuitableIndexError(self._refusal or "another job took over; run this one again")

    def _keep_renewing(self) -> None:
        while not self._ended.wait(RENEWAL_SECONDS):
            self._write(self._purpose)

    def _write(self, purpose: str | None) -> None:
        hasty = State(self._state.cluster.patient(0), self._state.photos)
        with suppress(ClusterError):  # The job's own requests report an outage, and the lease expires.
            document, version = hasty.get(self._name)
            if document is None or document["purpose"] in (None, self._purpose):
                hasty.swap(self._name, {"purpose": purpose}, version)


def is_held(state: State, name: str) -> bool:
    """Whether a job has the lease, or was killed while it had it."""
    document, _ = state.get(f"lease-{name}")
    return document is not None and document["purpose"] is not None
