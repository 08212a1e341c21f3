"""The ranking settings that an index keeps, so that every run scores on one scale."""

from dataclasses import replace
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from tagrank_es.elastic.state.store import State
from tagrank_es.settings import Settings

_NAME = "settings"
_SHIPPED_MODEL = files("tagrank_es.data") / "learned.json"


class StoredSettings(Struct, frozen=True):
    token: str  # That of the index they belong to.
    settings: Settings
    added_tags: bool
    stamp: str  # On every ranking made with them. It covers the model's content, not its path.

    @classmethod
    def of(cls, token: str, settings: Settings, added_tags: bool) -> "StoredSettings":
        digest = sha256(
            msgspec.json.encode([replace(settings, model=None), added_tags], order="deterministic")
        )
        model = settings.model or _SHIPPED_MODEL
        if settings.method == "learned" and (settings.model or model.is_file()):
            digest.update(model.read_bytes())
        absolute = replace(settings, model=settings.model and settings.model.absolute())
        return cls(token, absolute, added_tags, digest.hexdigest()[:16])


def read_settings(state: State, token: str) -> StoredSettings | None:
    document = state.get(_NAME)[0]
    if document is None or document["token"] != token:
        return None
    return msgspec.convert(document, StoredSettings, dec_hook=lambda _, path: Path(path))


def store_settings(state: State, stored: StoredSettings) -> None:
    while not state.swap(_NAME, as_plain(stored), state.get(_NAME)[1]):
        pass


def as_plain(holder: object) -> Any:
    """Anything that holds settings, as lists, dicts, numbers and text."""
    return msgspec.to_builtins(holder, enc_hook=str, order="deterministic")
