"""The settings that a job ranks with, and which stored rankings they leave standing."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from tagrank_es import data
from tagrank_es.elastic.client import Json
from tagrank_es.elastic.schema.filters import all_of, none_of, ranked_with, wiped, wrongly_muted
from tagrank_es.elastic.state.definition import Definition, StoredSettings, as_plain, change_definition
from tagrank_es.elastic.state.store import State
from tagrank_es.lexicon.lexicon import Lexicon
from tagrank_es.methods.method import Method
from tagrank_es.methods.registry import method_for
from tagrank_es.search import indexing
from tagrank_es.settings import Settings

# Raise this when the code would give the same photos other scores. Changed data files need no such step.
SCORING_VERSION = 2
DATA_FOLDER = Path(data.__file__).parent

# New settings in place of the index's, changes to them by name, or None to keep them.
SettingsLike = Settings | Mapping[str, Any] | None


class Scoring(NamedTuple):
    """Settings that are ready to rank with."""

    stored: StoredSettings
    method: Method
    stamp: str


def settings_of(definition: Definition, given: SettingsLike = None) -> Settings:
    """Images that a model has looked at are scored by it too, unless the settings say otherwise."""
    if not isinstance(given, Settings):
        given = (definition.ranking or StoredSettings()).settings.changed(**given or {})
    return given.changed(vision=definition.vision) if given.vision is None and definition.vision else given


def scoring_for(
    definition: Definition, given: SettingsLike = None, added_tags: bool | None = None
) -> Scoring:
    """Raises if the settings do not go together, or if a file that they name cannot be read."""
    settings = settings_of(definition, given)
    settings = replace(
        settings,
        model=settings.model and settings.model.absolute(),
        synonyms=settings.synonyms and settings.synonyms.absolute(),
    )
    if added_tags is None:
        added_tags = (definition.ranking or StoredSettings()).added_tags
    stored = StoredSettings(settings, added_tags, _files_digest(settings))
    return Scoring(stored, _method(stored), stamp_of(stored))


def present_stamp(definition: Definition) -> str:
    """That of the index's own settings. On a machine that lacks their files, it trusts the last rerank."""
    stored = definition.ranking or StoredSettings()
    digest = stored.files
    with suppress(OSError):
        digest = _files_digest(stored.settings)
    return stamp_of(StoredSettings(settings_of(definition), stored.added_tags, digest))


def stamp_of(stored: StoredSettings) -> str:
    """What marks the rankings that are on one scale. It covers the content of files, and not their paths."""
    options = replace(stored.settings, model=None, synonyms=None, vision=stored.settings.vision or None)
    release = [SCORING_VERSION, indexing.VERSION, Lexicon.load().fingerprint, _shipped_data_digest()]
    covered = as_plain([options, stored.added_tags, stored.files, release])
    return sha256(msgspec.json.encode(covered)).hexdigest()[:16]


def store_settings(state: State, definition: Definition, stored: StoredSettings) -> None:
    if definition.ranking != stored:
        change_definition(state, lambda _: {"ranking": stored})


def usable(stamp: str, muted: Collection[int]) -> Json:
    """The query for the photos whose ranking is whole and on this scale, however old its statistics are."""
    return all_of(ranked_with(stamp), none_of(wiped(), wrongly_muted(muted)))


@lru_cache(maxsize=4)
def _method(stored: StoredSettings) -> Method:
    return method_for(stored.settings)


def _files_digest(settings: Settings) -> str:
    paths = (settings.model, settings.synonyms)
    return " ".join(sha256(path.read_bytes()).hexdigest()[:16] if path else "-" for path in paths)


@cache
def _shipped_data_digest() -> str:
    digest = sha256()
    for file in sorted(DATA_FOLDER.rglob("*")):
        if file.is_file() and not file.name.endswith((".py", ".pyc", "LICENSE")):
            digest.update(file.read_bytes())
    return digest.hexdigest()
