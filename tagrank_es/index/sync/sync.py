"""`tagrank sync`, for Python users. The command line goes through here."""

import logging
from collections.abc import Callable
from dataclasses import replace
from threading import Event

from tagrank_es.elastic.errors import UnavailableError
from tagrank_es.index.index import Index
from tagrank_es.index.options import BRIEF_PATIENCE
from tagrank_es.index.staleness import SettingsLike
from tagrank_es.index.sync.options import Synced, SyncOptions, WatchOptions
from tagrank_es.index.sync.session import OnProgress, Session
from tagrank_es.index.sync.watcher import Watcher
from tagrank_es.methods.encoding import Feedback

_LOG = logging.getLogger(__name__)
_MOST_PASSES = 4  # Of one run. A source that never rests would keep it going for ever.


class Sync:
    """Keeps an index in step with one of your own, and keeps the relevance and search fields on that one.

    Args:
        index: Where tagrank keeps the photos. It is made if there is none.
        source: The URL of your index, or its name if it is on the same cluster. None is the remembered one.
        options: The field mapping, among others.
        settings: As for `Index.rerank`.
        feedback: Takes rejected documents and warnings. By default both are logged.

    >>> import os
    >>> index = Index(os.environ["TAGRANK_ES"], "demo-photos")
    >>> _ = index.cluster.request("PUT", ["demo-shop", "_doc", "1"], {"keywords": ["nikon", "dog"]})
    >>> Sync(index, "demo-shop").run().written
    1
    >>> Sync(index).run().read
    0
    """

    def __init__(
        self,
        index: Index,
        source: str | None = None,
        options: SyncOptions | None = None,
        *,
        settings: SettingsLike = None,
        feedback: Feedback | None = None,
    ) -> None:
        self._index, self._source, self._settings = index, source, settings
        self._options = options or SyncOptions()
        self._feedback = feedback or Feedback(lambda rejection: _LOG.warning(str(rejection)))

    def run(self, *, on_progress: OnProgress = lambda done: None) -> Synced:
        """Deal with every change that was made before the call, and return what was done.

        Args:
            on_progress: Takes the counts of the pass that is under way, now and then.
        """
        total = Synced()
        with self._session(self._options, Event()) as session:
            for remaining in reversed(range(_MOST_PASSES)):
                try:
                    job = session.whole_pass(on_progress)
                except UnavailableError:
                    if not remaining:
                        raise
                    session.wait_for_clusters()
                    continue
                total.add(job.counts)
                if job.progress.finished and not job.counts.written:
                    break
        return total

    def watch(
        self,
        options: WatchOptions | None = None,
        *,
        stop: Event | None = None,
        on_pass: Callable[[Synced], None] = lambda done: None,
    ) -> Synced:
        """Follow the source until `stop` is set. Once it has begun, it outlasts errors, and reports them.

        Args:
            options: How often to look, and where to answer health checks.
            stop: Set it from another thread to end the call.
            on_pass: Takes what each pass did.
        """
        stop, pace = stop or Event(), self._options.pace
        brief = replace(self._options, pace=replace(pace, patience=min(pace.patience, BRIEF_PATIENCE)))
        return Watcher(self._session(brief, stop), options or WatchOptions(), stop).run(on_pass)

    def _session(self, options: SyncOptions, stop: Event) -> Session:
        return Session(self._index, self._source, options, self._settings, self._feedback, stop)
