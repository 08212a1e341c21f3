"""Trial requests, so that no client waits for indexes, statistics, models or compiled code."""

import time
from datetime import datetime
from functools import partial
from io import BytesIO

import numpy as np
from msgspec.structs import replace

from tagrank_es.elastic.engine.corpus import ElasticCorpus
from tagrank_es.engines.protocol import Corpus
from tagrank_es.photo import Location, Photo
from tagrank_es.ranker import Ranker
from tagrank_es.service.api import Api
from tagrank_es.service.startup import Progress

FLUSH_SECONDS = 30.0  # The least pause between two rankings of a whole collection in memory,
_FLUSH_REST = 5  # which is also at least so many times as long as the last one took.
_LOCATED = Photo(
    id="warming", title="a house", tags=["house"], location=Location(1, 1), taken=datetime(2020, 1, 1)
)


def warm(api: Api, progress: Progress) -> None:
    """Settings that do not suit the collection fail here, before the port is open."""
    ranker = api.ranker
    progress.begin("preparing the voters and the models")
    _try_ranking(ranker)
    if not api.ranks_on_demand:
        ranker.corpus.store.fill(
            lambda batch: progress.counted("ranking the photos", ranker.index_many(batch), len(batch))
        )
        ranker.search("a house")
    if isinstance(corpus := ranker.corpus, ElasticCorpus):
        progress.begin("reading the photos that vote by place")
        corpus.cache_voters(progress.advance, partial(_try_voters, ranker))


class Upkeep:
    """Call it often. It does the slow work that changes call for, so that no request has to."""

    def __init__(self, api: Api) -> None:
        self._api, self._ranker = api, api.ranker
        self._prepared, self._next_flush = self._basis(), time.monotonic()

    def __call__(self) -> None:
        """Raises while an index's stored settings cannot be used on this machine."""
        if isinstance(corpus := self._ranker.corpus, ElasticCorpus):
            if (basis := self._basis()) != self._prepared:
                _try_ranking(self._ranker)
                self._prepared = basis
            corpus.cache_voters(prepare=partial(_try_voters, self._ranker))
        elif self._api.has_withdrawn_voters and (began := time.monotonic()) >= self._next_flush:
            self._api.has_withdrawn_voters = False
            self._ranker.flush()
            ended = time.monotonic()
            self._next_flush = ended + max(FLUSH_SECONDS, _FLUSH_REST * (ended - began))

    def _basis(self) -> object:
        ranker = self._ranker
        return (ranker.method, ranker.corpus.statistics()) if self._api.engine != "memory" else None


def _try_voters(ranker: Ranker, voters: Corpus) -> None:
    Ranker(voters, ranker.method, corrections=ranker.corrections()).rank(_LOCATED)


def _try_ranking(ranker: Ranker) -> None:
    statistics = ranker.corpus.statistics()
    bare = replace(_LOCATED, tags=(tags := list(dict.fromkeys([*statistics.sample.tags.names[:5], "house"]))))
    concepts = {modality: dict.fromkeys(tags, 1.0) for modality in statistics.with_concepts}
    vectors = {modality: np.ones(size, np.float32) for modality, size in statistics.dimensions.items()}
    photos = [bare, replace(bare, concepts=concepts), replace(bare, concepts=concepts, vectors=vectors)]
    if ranker.encoder.image_model:
        photos.append(ranker.with_image(bare, _some_image()))
    for photo in photos:
        ranker.rank(photo)
        ranker.explain(photo)
        if ranker.method.suggests:
            ranker.suggest(photo)


def _some_image() -> bytes:
    from PIL import Image

    Image.linear_gradient("L").save(file := BytesIO(), "PNG")
    return file.getvalue()
