"""The OpenAPI description, made from the operations and their types."""

import re
from typing import Any, Literal

import msgspec

from tagrank_es.service.operations import OPERATIONS
from tagrank_es.service.operations.photos import VERSION
from tagrank_es.service.operations.registry import Operation
from tagrank_es.service.problems import Problem

Json = dict[str, Any]

_EXAMPLE = {"id": "new", "tags": ["nikon", "scotland", "bridge"], "concepts": {"visual": {"bridge": 0.9}}}
_PROBLEMS = {
    400: "A record, an image or a parameter is bad. The message names it.",
    401: "The service has a key, and it is missing or wrong.",
    403: "A change needs `--allow-writes`; or there is no key, and `Host` is not a loopback name.",
    404: "No public photo has the id, or it has no picture.",
    408: "The body took too long to arrive.",
    413: "The body is over its limit.",
    415: "The body is of a type that this operation does not take.",
    502: "Elasticsearch refused a request. The service's log says why.",
    503: "The index cannot be reached, or the service is overloaded. Try again.",
}
_ARGUMENT = re.compile(r"^    (\w+): (.+(?:\n        .+)*)", re.MULTILINE)


class Health(msgspec.Struct):
    status: Literal["ok"] = "ok"


def describe(has_key: bool) -> Json:
    """The whole description, as /openapi.json gives it."""
    bodies = [body.schema for operation in OPERATIONS for body in operation.bodies]
    replies = [operation.reply for operation in OPERATIONS if not hasattr(operation.reply, "media_type")]
    types = [Problem, Health, *bodies, *replies, *(operation.query for operation in OPERATIONS)]
    references, components = msgspec.json.schema_components(types, ref_template="#/components/schemas/{name}")
    schemas = dict(zip(types, references, strict=True))
    for query in {operation.query for operation in OPERATIONS}:
        schemas[query] = components.pop(query.__name__)
    for component in components.values():
        _spread_docstring(component)
    components["Record"]["examples"] = [_EXAMPLE]
    paths: dict[str, Json] = {}
    for operation in OPERATIONS:
        paths.setdefault(operation.path, {})[operation.method.lower()] = _operation(operation, schemas)
    for path, summary in (("/livez", "Whether the process runs"), ("/readyz", "Whether it can rank now")):
        responses = _responses(_json(schemas[Health]), [403, 503], schemas)
        paths[path] = {
            "get": {"summary": summary, "tags": ["health"], "security": [], "responses": responses}
        }
    return {
        "openapi": "3.1.0",
        "info": {"title": "tagrank", "version": VERSION, "summary": "Photo tags, ranked by similar photos."},
        "servers": [{"url": "."}],
        "security": [{"key": []}] if has_key else [],
        "paths": paths,
        "components": {
            "schemas": components,
            "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
        },
    }


def _spread_docstring(component: Json) -> None:
    """Moves what a class's docstring says of each field to that field, and drops its Python example."""
    docstring = component.get("description", "")
    for name, text in _ARGUMENT.findall(docstring):
        component["properties"][name]["description"] = " ".join(text.split())
    if docstring:
        component["description"] = docstring.partition("\n\n")[0]


def _operation(operation: Operation, schemas: dict[Any, Json]) -> Json:
    summary, _, description = (operation.answer.__doc__ or "").partition(". ")
    query, media_type = schemas[operation.query], getattr(operation.reply, "media_type", None)
    reply = {media_type: {}} if media_type else _json(schemas[operation.reply])
    statuses = [400, 401, 403, 502, 503]
    statuses += ([404] if "id" in query["properties"] else []) + ([408, 413, 415] if operation.bodies else [])
    described = {
        "operationId": operation.answer.__name__,
        "tags": [operation.group],
        "summary": summary.rstrip("."),
        "description": description + (" It needs `--allow-writes`." if operation.writes else ""),
        "parameters": [
            _parameter(name, schema, name in query["required"])
            for name, schema in query["properties"].items()
        ],
        "responses": _responses(reply, sorted(statuses), schemas),
    }
    if bodies := operation.bodies:
        described["requestBody"] = {
            "required": True,
            "description": " ".join(f"Up to {body.limit:,} bytes as {body.media_type}." for body in bodies),
            "content": {body.media_type: {"schema": schemas[body.schema]} for body in bodies},
        }
    return described


def _parameter(name: str, schema: Json, required: bool) -> Json:
    schema = schema.get("anyOf", [schema])[0]  # A parameter is left out, never null.
    description = schema.get("description", "")
    return {"name": name, "in": "query", "required": required, "description": description, "schema": schema}


def _responses(reply: Json, statuses: list[int], schemas: dict[Any, Json]) -> Json:
    problem = _json(schemas[Problem])
    failures = {str(status): {"description": _PROBLEMS[status], "content": problem} for status in statuses}
    return {"200": {"description": "Done.", "content": reply}, **failures}


def _json(schema: Json) -> Json:
    return {"application/json": {"schema": schema}}
