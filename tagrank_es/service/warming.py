"""Trial requests, so that no client waits for indexes, statistics, models or compiled code."""

from io import BytesIO

import numpy as np
from msgspec.structs import replace

from tagrank_es.photo import Location, Photo
from tagrank_es.service.api import Api
from tagrank_es.service.startup import Progress

RANKED_AT_START = 25_000  # A larger collection in memory is ranked when it is first searched or shown.


def warm(api: Api, progress: Progress) -> None:
    """Settings that do not suit the collection fail here, before the port is open."""
    progress.begin("preparing the voters and the models")
    ranker = api.ranker
    statistics = ranker.corpus.statistics()
    tags = [*statistics.sample.tags.names[:5], "house"]
    bare = Photo(id="warming", title="a house", tags=tags, location=Location(1, 1))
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
    if api.engine != "memory" or statistics.photos <= RANKED_AT_START:
        ranker.corpus.store.fill(
            lambda batch: progress.counted("ranking the photos", ranker.index_many(batch), len(batch))
        )
        ranker.search("a house")


def _some_image() -> bytes:
    from PIL import Image

    Image.linear_gradient("L").save(file := BytesIO(), "PNG")
    return file.getvalue()
