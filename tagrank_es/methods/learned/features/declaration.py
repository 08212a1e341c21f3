"""How features are declared.

A group's features are the fields of a named tuple, and each field's type says how the model may use it.
To add one, add a field and compute it. Model files name their features, so none may change its meaning.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import TYPE_CHECKING, Annotated, Any, Generic, NamedTuple, TypeVar

from tagrank_es.columns.arrays import Flags, Floats

if TYPE_CHECKING:
    from tagrank_es.methods.learned.features.inputs import Inputs


class View(IntEnum):
    """How much can be seen of a photo. Each view has all that those before it may have."""

    TAGS = 0
    CONCEPTS = 1
    VECTORS = 2
    VISION = 3


class Constraint(NamedTuple):
    direction: int  # 1 if more of the feature may never lower a score, and -1 if it may never raise one.
    is_linear: bool = False


Free = Annotated[Floats | Flags, Constraint(0)]
Rising = Annotated[Floats, Constraint(1)]
Falling = Annotated[Floats, Constraint(-1)]
# Rising, and with a linear term too: trees' steps cannot order the thousands of photos that share a tag.
Linear = Annotated[Floats, Constraint(1, is_linear=True)]

Values = TypeVar("Values", bound=tuple[Any, ...])


@dataclass(frozen=True)
class FeatureGroup(Generic[Values]):
    """Features that are computed and explained together.

    Args:
        name: The prefix of its features' names.
        values: The named tuple.
        compute: Gives each feature's value for every entry.
        reason: Says in a sentence why one entry's values raised its score, or else lowered it.
            It gives None where the values do not bear that out.
        applies: Flags the photos that have this evidence. The others' values are 0. By default, all have it.
        view: The first view in which a photo can have it.
        is_setting: Whether it is about where a photo was taken or what its caption says.
    """

    name: str
    values: type[Values]
    compute: Callable[["Inputs"], Values]
    reason: Callable[[Values, bool], str | None]
    applies: Callable[["Inputs"], Flags] | None = None
    view: View = View.TAGS
    is_setting: bool = False

    def constraints(self) -> dict[str, Constraint]:
        hints = self.values.__annotations__
        return {f"{self.name}.{field}": hint.__metadata__[0] for field, hint in hints.items()}


def either(in_favour: str, against: str) -> Callable[[Any, bool], str]:
    """A `reason` that holds whatever the values are."""
    return lambda _, raises: in_favour if raises else against
