"""How a function becomes an operation."""

from collections.abc import Callable
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Annotated, Any, NamedTuple, TypeVar, get_type_hints

from msgspec import Meta, Struct

from tagrank_es.records import MAX_ID_BYTES, MAX_NAME_LENGTH
from tagrank_es.service.bodies import BODIES, Body

Answer = TypeVar("Answer", bound=Callable[..., Any])

MAX_LISTED = 100

Id = Annotated[str, Meta(min_length=1, max_length=MAX_ID_BYTES, description="A public photo's id.")]
Tag = Annotated[str, Meta(min_length=1, max_length=MAX_NAME_LENGTH, description="A tag, in any letter case.")]


class Query(Struct, forbid_unknown_fields=True, kw_only=True):
    """The parameters in a query string. A misspelt one is an error, and not a default."""


class IdQuery(Query, kw_only=True):
    id: Id


class Jpeg(bytes):
    media_type = "image/jpeg"
    headers = MappingProxyType({"cache-control": "private, max-age=60"})


class Csv(bytes):
    media_type = "text/csv"
    headers = MappingProxyType({"content-disposition": "attachment; filename=corrections.csv"})


class Operation(NamedTuple):
    method: str
    path: str
    answer: Callable[..., Any]
    query: type[Query]
    bodies: list[Body]
    reply: Any  # JSON, unless the type has a `media_type`.
    writes: bool
    group: str


@dataclass
class Group:
    """The operations under one heading of the API page."""

    name: str
    operations: list[Operation] = field(default_factory=list)

    def at(self, method: str, path: str, writes: bool = False) -> Callable[[Answer], Answer]:
        """Declares a function of `api`, `query` and perhaps `body`. `writes` needs --allow-writes."""

        def register(answer: Answer) -> Answer:
            types = get_type_hints(answer)
            bodies = BODIES[types["body"]] if "body" in types else []
            query, reply = types["query"], types["return"]
            self.operations.append(Operation(method, path, answer, query, bodies, reply, writes, self.name))
            return answer

        return register
