"""The threads that answer requests. Work that cannot be done soon is refused at once."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import anyio
from anyio import CancelScope, CapacityLimiter, to_thread
from starlette.exceptions import HTTPException

from tagrank_es.elastic.errors import ClusterError, UnavailableError
from tagrank_es.service.log import LOG

Result = TypeVar("Result")

MAX_REQUESTS = 256  # At work or waiting.
MAX_HELD_BYTES = 256_000_000  # Of their bodies.
CHECK_SECONDS = 0.5
PATIENCE_SECONDS = 3.0  # A cluster that answers nothing for so long counts as down.


class Workers:
    """For use in the event loop alone, so it needs no locks."""

    def __init__(self, threads: int) -> None:
        self.outage: ClusterError | None = None
        self.fault: Exception | None = None  # Why the index's settings cannot be used.
        self.held_bytes = self._finished = 0
        self._threads, self._waiting = CapacityLimiter(threads), set[CancelScope]()

    @property
    def requests(self) -> int:
        """How many are at work or waiting for a thread."""
        return len(self._waiting)

    @property
    def ready(self) -> bool:
        return not (self.outage or self.fault)

    def ensure_ready(self) -> None:
        if not self.ready:
            raise UnavailableError(str(self.outage or self.fault))

    @contextmanager
    def admit(self) -> Iterator["Admission"]:
        """Counts a request's body as it arrives, so a client that only announces one takes no room."""
        self.ensure_ready()
        admission = Admission(self)
        try:
            yield admission
        finally:
            self.held_bytes -= admission.size

    async def run(self, job: Callable[[], Result]) -> Result:
        """Do the job in a thread. An outage ends the wait."""
        self.ensure_ready()
        if self.requests >= MAX_REQUESTS:
            raise _overloaded()
        with CancelScope() as scope:
            self._waiting.add(scope)
            try:
                result = await to_thread.run_sync(job, abandon_on_cancel=True, limiter=self._threads)
            finally:
                self._waiting.discard(scope)
            self._finished += 1
            return result
        raise UnavailableError(str(self.outage))

    async def watch(self, check: Callable[[], None]) -> None:
        """Never ends. It is what notices a cluster that hangs, and one that has come back."""
        while True:
            await anyio.sleep(CHECK_SECONDS)
            before, self.outage = self.outage, await self._try(check)
            if self.outage and not before:
                self._abandon()
                LOG.warning("not ready", extra={"fields": {"cause": str(self.outage)}})
            elif before and not self.outage:
                LOG.info("ready again")

    async def keep_up(self, upkeep: Callable[[], None]) -> None:
        """Never ends. It is apart from `watch`, since it may take long while all is well."""
        while True:
            await anyio.sleep(CHECK_SECONDS)
            try:
                await to_thread.run_sync(upkeep, abandon_on_cancel=True, limiter=CapacityLimiter(1))
                self.fault = None
            except ClusterError:
                pass  # That is for `watch` to judge.
            except Exception as error:
                if not self.fault:
                    LOG.warning("not ready", extra={"fields": {"cause": str(error)}})
                self.fault = error

    def _abandon(self) -> None:
        """Threads that are stuck end in their own time. They would keep their places, so make new ones."""
        for scope in self._waiting:
            scope.cancel()
        self._threads = CapacityLimiter(self._threads.total_tokens)

    async def _try(self, check: Callable[[], None]) -> ClusterError | None:
        finished = self._finished
        try:
            with anyio.fail_after(PATIENCE_SECONDS):
                await to_thread.run_sync(check, abandon_on_cancel=True, limiter=CapacityLimiter(1))
        except ClusterError as error:
            # One refusal by a busy cluster is no reason to drop the requests that it is answering.
            return None if error.status == 429 and self._finished > finished else error
        except TimeoutError:
            silence = UnavailableError(f"Elasticsearch did not answer within {PATIENCE_SECONDS:g} seconds")
            return silence if self._finished == finished else None
        return None


class Admission:
    """One request's share of the bytes that the service holds."""

    def __init__(self, workers: Workers) -> None:
        self._workers, self.size = workers, 0

    def hold(self, size: int) -> None:
        if self._workers.held_bytes + size > MAX_HELD_BYTES:
            raise _overloaded()
        self._workers.held_bytes += size
        self.size += size


def _overloaded() -> HTTPException:
    return HTTPException(503, "the service is overloaded; try again shortly")
