"""The OpenAPI description, made from the operations and their types."""

from typing import Any

import msgspec

from tagrank_es.service.api import OPERATIONS, VERSION, Operation
from tagrank_es.service.messages import Health, Problem

Json = dict[str, Any]

_EXAMPLE = {"id": "new", "tags": ["nikon", "scotland", "bridge"], "concepts": {"visual": {"bridge": 0.9}}}
_PROBLEMS = {
    "4XX": "The request is at fault. The message names the field.",
    "503": "The index cannot be reached, or the service is overloaded. Try again.",
}


def describe(has_key: bool) -> Json:
    bodies = [body.schema for operation in OPERATIONS for body in operation.bodies]
    types = [Problem, Health, *bodies, *(t for op in OPERATIONS for t in (op.query, op.reply))]
    references, components = msgspec.json.schema_components(types, ref_template="#/components/schemas/{name}")
    schemas = dict(zip(types, references, strict=True))
    for query in {operation.query for operation in OPERATIONS}:
        schemas[query] = components.pop(query.__name__)
    components["Record"]["examples"] = [_EXAMPLE]
    paths: dict[str, Json] = {}
    for operation in OPERATIONS:
        paths.setdefault(operation.path, {})[operation.method.lower()] = _operation(operation, schemas)
    for path, summary in (("/livez", "Whether the process runs"), ("/readyz", "Whether it can rank now")):
        responses = _responses(_json(schemas[Health]), schemas)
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


def _operation(operation: Operation, schemas: dict[Any, Json]) -> Json:
    summary, _, description = (operation.answer.__doc__ or "").partition(". ")
    query = schemas[operation.query]
    reply = {"image/jpeg": {}} if operation.reply is bytes else _json(schemas[operation.reply])
    described = {
        "operationId": operation.answer.__name__,
        "tags": ["photos"],
        "summary": summary.rstrip("."),
        "description": description,
        "parameters": [
            _parameter(name, schema, name in query["required"])
            for name, schema in query["properties"].items()
        ],
        "responses": _responses(reply, schemas),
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


def _responses(reply: Json, schemas: dict[Any, Json]) -> Json:
    problem = _json(schemas[Problem])
    failures = {status: {"description": text, "content": problem} for status, text in _PROBLEMS.items()}
    return {"200": {"description": "Done.", "content": reply}, **failures}


def _json(schema: Json) -> Json:
    return {"application/json": {"schema": schema}}
