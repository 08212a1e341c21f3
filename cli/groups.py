"""Options that several commands share, declared once as the fields of a dataclass."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import is_dataclass
from functools import wraps
from typing import Any

from tagrank_es.cli.outputs import spare_inputs


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer each dataclass parameter of `command` as the dataclass's own fields. Groups may nest."""

    @wraps(command)
    def flat(**options: Any) -> None:
        spare_inputs(options)
        _call(command, options)

    shown = list(_options(command))
    flat.__signature__ = inspect.Signature(shown)  # type: ignore[attr-defined]
    flat.__annotations__ = {parameter.name: parameter.annotation for parameter in shown}
    return flat


def _options(function: Any) -> Iterator[inspect.Parameter]:
    for parameter in inspect.signature(function).parameters.values():
        if is_dataclass(parameter.annotation):
            yield from _options(parameter.annotation)
        else:
            yield parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY)


def _call(function: Any, options: dict[str, Any]) -> Any:
    return function(
        **{
            name: _call(parameter.annotation, options)
            if is_dataclass(parameter.annotation)
            else options[name]
            for name, parameter in inspect.signature(function).parameters.items()
        }
    )
