"""Rank the tags of photos by the votes of similar photos, and search them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tagrank_es.concepts.recipe import Recipe as Recipe
    from tagrank_es.corrections import Correction as Correction
    from tagrank_es.corrections import Corrections as Corrections
    from tagrank_es.elastic.connection import Connection as Connection
    from tagrank_es.elastic.errors import AccessError as AccessError
    from tagrank_es.elastic.errors import ClusterError as ClusterError
    from tagrank_es.elastic.errors import MissingIndexError as MissingIndexError
    from tagrank_es.elastic.errors import UnavailableError as UnavailableError
    from tagrank_es.elastic.errors import UnsuitableIndexError as UnsuitableIndexError
    from tagrank_es.errors import InputError as InputError
    from tagrank_es.errors import MissingExtraError as MissingExtraError
    from tagrank_es.errors import RecordError as RecordError
    from tagrank_es.errors import SettingsError as SettingsError
    from tagrank_es.errors import TagrankError as TagrankError
    from tagrank_es.errors import UnknownPhotoError as UnknownPhotoError
    from tagrank_es.evaluation.audit.audit import audit as audit
    from tagrank_es.evaluation.evaluate import evaluate as evaluate
    from tagrank_es.evaluation.review import review_queue as review_queue
    from tagrank_es.evaluation.search.evaluate import evaluate_search as evaluate_search
    from tagrank_es.evaluation.search.template import QueryTemplate as QueryTemplate
    from tagrank_es.index.index import Index as Index
    from tagrank_es.index.options import IngestOptions as IngestOptions
    from tagrank_es.index.options import Pace as Pace
    from tagrank_es.index.options import RerankOptions as RerankOptions
    from tagrank_es.index.options import Slice as Slice
    from tagrank_es.index.options import Target as Target
    from tagrank_es.index.sync.options import Synced as Synced
    from tagrank_es.index.sync.options import SyncOptions as SyncOptions
    from tagrank_es.index.sync.options import WatchOptions as WatchOptions
    from tagrank_es.index.sync.sync import Sync as Sync
    from tagrank_es.methods.encoding import Feedback as Feedback
    from tagrank_es.photo import Location as Location
    from tagrank_es.photo import Photo as Photo
    from tagrank_es.ranker import Ranker as Ranker
    from tagrank_es.ranker import rank as rank
    from tagrank_es.readers import ReadOptions as ReadOptions
    from tagrank_es.readers import Rejection as Rejection
    from tagrank_es.readers import read_photos as read_photos
    from tagrank_es.results import Deleted as Deleted
    from tagrank_es.results import Explanation as Explanation
    from tagrank_es.results import RankedPhoto as RankedPhoto
    from tagrank_es.results import RankedTag as RankedTag
    from tagrank_es.search.clause import query_clause as query_clause
    from tagrank_es.search.results import Found as Found
    from tagrank_es.search.results import Reason as Reason
    from tagrank_es.settings import Settings as Settings
    from tagrank_es.training.train import Gain as Gain
    from tagrank_es.training.train import Training as Training
    from tagrank_es.training.train import train as train
    from tagrank_es.training.train import training_gain as training_gain
    from tagrank_es.writers import write_ranked as write_ranked
    from tagrank_es.writers import write_records as write_records
    from tagrank_es.writers.images import write_images as write_images
    from tagrank_es.writers.tables import write_table as write_table

    __version__: str

# Each name is imported on first use, so that importing the package costs nothing.
_NAMES = {
    "concepts.recipe": "Recipe",
    "corrections": "Correction Corrections",
    "elastic.connection": "Connection",
    "elastic.errors": "ClusterError UnavailableError AccessError MissingIndexError UnsuitableIndexError",
    "errors": "TagrankError InputError RecordError SettingsError UnknownPhotoError MissingExtraError",
    "evaluation.audit.audit": "audit",
    "evaluation.evaluate": "evaluate",
    "evaluation.review": "review_queue",
    "evaluation.search.evaluate": "evaluate_search",
    "evaluation.search.template": "QueryTemplate",
    "index.index": "Index",
    "index.options": "IngestOptions RerankOptions Pace Slice Target",
    "index.sync.options": "SyncOptions WatchOptions Synced",
    "index.sync.sync": "Sync",
    "methods.encoding": "Feedback",
    "photo": "Photo Location",
    "ranker": "Ranker rank",
    "readers": "ReadOptions Rejection read_photos",
    "results": "RankedPhoto RankedTag Explanation Deleted",
    "search.clause": "query_clause",
    "search.results": "Found Reason",
    "settings": "Settings",
    "training.train": "train training_gain Training Gain",
    "writers": "write_ranked write_records",
    "writers.images": "write_images",
    "writers.tables": "write_table",
}
_MODULES = {name: module for module, names in _NAMES.items() for name in names.split()}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("tagrank-es")
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
