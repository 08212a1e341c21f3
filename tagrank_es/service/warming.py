"""Trial requests, so that no client waits for indexes, statistics, models or compiled code."""

from io import BytesIO

import numpy as np

from tagrank_es.photo import Location, Photo
from tagrank_es.service import messages
from tagrank_es.service.api import Api
from tagrank_es.service.bodies import Upload


def warm(api: Api) -> None:
    """Settings that do not suit the collection fail here, before the port is open."""
    about, statistics = api.about(messages.Query()), api.ranker.corpus.statistics()
    bare = Photo(id="warming", title="a house", tags=[*about.subjects[:5], "house"], location=Location(1, 1))
    concepts = {modality: dict.fromkeys(bare.tags, 1.0) for modality in statistics.with_concepts}
    vectors = {modality: np.ones(size, np.float32) for modality, size in statistics.dimensions.items()}
    photos = [
        bare,
        Photo(id=bare.id, tags=bare.tags, concepts=concepts),
        Photo(id=bare.id, tags=bare.tags, concepts=concepts, vectors=vectors),
    ]
    api.rank_batch(messages.RankQuery(), photos)
    for photo in photos:
        api.rank(messages.RankQuery(), photo)
    api.explain(messages.ExplainQuery(), photos[-1])
    if api.ranker.method.suggests:
        api.suggest(messages.SuggestQuery(), photos[-1])
    if about.takes_images:
        api.rank_image(messages.RankQuery(), Upload(bare, _some_image()))


def _some_image() -> bytes:
    from PIL import Image

    Image.linear_gradient("L").save(file := BytesIO(), "PNG")
    return file.getvalue()
