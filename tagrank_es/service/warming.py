"""Trial requests, so that no client waits for indexes, statistics, models or compiled code."""

from datetime import datetime
from io import BytesIO

import numpy as np
from msgspec.structs import replace

from tagrank_es.elastic.engine.corpus import ElasticCorpus
from tagrank_es.photo import Location, Photo
from tagrank_es.ranker import Ranker
from tagrank_es.service.api import Api
from tagrank_es.service.startup import Progress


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
        corpus.cache_voters(progress.advance)


class Upkeep:
    """Call it often. It prepares what an index's new photos, statistics and settings call for."""

    def __init__(self, api: Api) -> None:
        self._ranker = api.ranker
        self._prepared = self._basis()

    def __call__(self) -> None:
        """Raises a `TagrankError` while the stored settings cannot be used on this machine."""
        if isinstance(corpus := self._ranker.corpus, ElasticCorpus):
            if (basis := self._basis()) != self._prepared:
                _try_ranking(self._ranker)
                self._prepared = basis
            corpus.cache_voters()

    def _basis(self) -> object:
        return self._ranker.method, self._ranker.corpus.statistics()


def _try_ranking(ranker: Ranker) -> None:
    statistics = ranker.corpus.statistics()
    tags = [*statistics.sample.tags.names[:5], "house"]
    bare = Photo(
        id="warming", title="a house", tags=tags, location=Location(1, 1), taken=datetime(2020, 1, 1)
    )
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
