"""The methods by name. Each is imported when it is asked for."""

from functools import lru_cache
from importlib import import_module

from tagrank_es.columns.batch import Batch
from tagrank_es.methods.method import Method
from tagrank_es.settings import BASELINES, PAPER_VARIANTS, Settings
from tagrank_es.vision import DEFAULT_MODEL, installed

_MODULES = {
    "learned": "learned.method",
    **dict.fromkeys(PAPER_VARIANTS, "vote"),
    **{name: f"baselines.{name.replace('-', '_')}" for name in BASELINES},
}


def method_for(settings: Settings) -> Method:
    """A method's module and class are named after it: `tag-set` is `TagSet` in tag_set.py."""
    settings.check_options()
    module = import_module(f"tagrank_es.methods.{_MODULES.get(settings.method, settings.method)}")
    name = "vote" if settings.method in PAPER_VARIANTS else settings.method
    return getattr(module, name.title().replace("-", ""))(settings)


def method_for_images(method: Method, batch: Batch) -> Method:
    """Image files that were looked at by default are also scored by the model that looked at them."""
    by_default = method.settings.vision is None and batch.vector_model == DEFAULT_MODEL
    if by_default and any(photo.file for photo in batch.details) and installed():
        return _with_default_model(method)
    return method


@lru_cache(maxsize=8)
def _with_default_model(method: Method) -> Method:
    return method_for(method.settings.changed(vision=DEFAULT_MODEL))
