"""The errors that tagrank raises on purpose. Each message is one line that a user can act on."""

from collections.abc import Iterator
from contextlib import contextmanager


class TagrankError(Exception):
    """The base of them all."""


class InputError(TagrankError):
    """A whole file cannot be read or written."""


class RecordError(TagrankError, ValueError):
    """One record is unusable; the others may be fine."""


class SettingsError(TagrankError, ValueError):
    """An option is out of range, or does not suit the data or the other options."""


class UnknownPhotoError(TagrankError, LookupError):
    """No photo has the id that was asked for."""


class MissingExtraError(TagrankError):
    """The feature needs packages that the plain install leaves out."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wrap the imports of an extra, so that a missing one names its install command."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"this needs the '{extra}' extra ({error.name} is not installed): "
            f'run  pip install ".[{extra}]"  in your clone of tagrank'
        ) from error
