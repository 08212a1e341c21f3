"""From a ranker and the photos that were read to a working API."""

from pathlib import Path

from tagrank_es.engines.memory.corpus import MemoryCorpus
from tagrank_es.index.index import Index
from tagrank_es.photo import Photo
from tagrank_es.ranker import Ranker
from tagrank_es.readers.images.pixels import image_path
from tagrank_es.service.api import Api
from tagrank_es.service.gallery import Gallery
from tagrank_es.service.index_gallery import IndexGallery
from tagrank_es.service.memory_gallery import Details, MemoryGallery
from tagrank_es.service.options import ServiceOptions
from tagrank_es.service.views import Views


class Notes:
    """What there is to show of the photos that were read, by id. A later photo replaces an earlier one."""

    def __init__(self) -> None:
        self.details: dict[str, Details] = {}
        self.files: dict[str, Path] = {}

    def take(self, photo: Photo) -> Photo:
        self.details[photo.id] = Details.of(photo)
        if file := image_path(photo):
            self.files[photo.id] = file
        else:
            self.files.pop(photo.id, None)
        return photo


def assemble(ranker: Ranker, index: Index | None, notes: Notes, options: ServiceOptions) -> Api:
    """`index` is the one whose photos vote, if they are not in memory."""
    gallery: Gallery
    if index:
        gallery = IndexGallery(index)
    else:
        assert isinstance(ranker.corpus, MemoryCorpus)
        gallery = MemoryGallery(ranker, ranker.corpus.batch, notes.details)
    return Api(ranker, Views(gallery, notes.files, options), options)
