"""The ASGI application: the API's operations, health, metrics and the two pages."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache, partial
from importlib.resources import files
from pathlib import Path
from typing import Any, get_args, get_origin, get_type_hints

import anyio
import msgspec
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from tagrank_es.service.api import Api
from tagrank_es.service.bodies import choose_body
from tagrank_es.service.guards import check_key
from tagrank_es.service.metrics import Metrics
from tagrank_es.service.middleware import RequestMiddleware
from tagrank_es.service.openapi import Health, describe
from tagrank_es.service.operations import OPERATIONS
from tagrank_es.service.operations.registry import Csv, Jpeg, Query
from tagrank_es.service.problems import JsonResponse, problem
from tagrank_es.service.warming import Upkeep
from tagrank_es.service.workers import Workers

_THREADS_FOR_AN_INDEX = 16  # They mostly wait for it.
_BRIEF_BYTES = 20_000
_SWAGGER_FILES = ("swagger-ui-bundle.js", "swagger-ui.css")


def build_app(api: Api) -> Starlette:
    key = api.options.key
    workers = Workers(api.ranker.threads + 1 if api.engine == "memory" else _THREADS_FOR_AN_INDEX)
    metrics, upkeep = Metrics(workers), Upkeep(api)
    paths = dict.fromkeys(operation.path for operation in OPERATIONS)
    routes = [*(_api_route(path, api, workers) for path in paths), *_own_routes(workers, metrics, key)]
    routes += [Route(path, partial(_file, file)) for path, file in _page_files().items()]

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(workers.watch, api.check)
            tasks.start_soon(workers.keep_up, upkeep)
            yield
            tasks.cancel_scope.cancel()

    async def refuse(_: Request, error: Exception) -> Response:
        return problem(error)

    front = Middleware(RequestMiddleware, {route.path for route in routes}, metrics, has_key=key is not None)
    return Starlette(
        routes=routes, middleware=[front], exception_handlers={HTTPException: refuse}, lifespan=lifespan
    )


def _api_route(path: str, api: Api, workers: Workers) -> Route:
    operations = {operation.method: operation for operation in OPERATIONS if operation.path == path}
    # One photo in memory takes a few milliseconds. Handing it to a thread would add a good part of that.
    is_brief = path == "/v1/rank" and api.engine == "memory"
    is_brief = is_brief and not (api.ranker.encoder.image_model or api.options.allow_writes)

    async def endpoint(request: Request) -> Response:
        check_key(request.headers, api.options.key)
        operation = operations["GET" if request.method == "HEAD" else request.method]
        if operation.writes and not api.options.allow_writes:
            raise HTTPException(403, "this service changes nothing: it was started without --allow-writes")
        query = _query(request, operation.query)
        body = choose_body(request.headers, operation.bodies) if operation.bodies else None

        def answer(received: Any) -> Response:
            reply = operation.answer(api, query, *([body.parse(received)] if body else []))
            if isinstance(reply, Jpeg | Csv):
                return Response(reply, headers=reply.headers, media_type=reply.media_type)
            return JsonResponse(reply)

        with workers.admit() as admission:
            job = partial(answer, await body.read(request, admission.hold) if body else None)
            return job() if is_brief and admission.size <= _BRIEF_BYTES else await workers.run(job)

    return Route(path, endpoint, methods=list(operations))


def _query(request: Request, kind: type[Query]) -> Query:
    """A parameter that is repeated but may not be stays a list, and is refused as one."""
    given: dict[str, Any] = {}
    for name, value in request.query_params.multi_items():
        given.setdefault(name, []).append(value)
    lists = _list_fields(kind)
    given = {name: some if len(some) > 1 or name in lists else some[0] for name, some in given.items()}
    try:
        return msgspec.convert(given, kind, strict=False)
    except msgspec.ValidationError as error:
        raise HTTPException(400, f"in the query string: {error}") from None


@cache
def _list_fields(kind: type[Query]) -> set[str]:
    hints = get_type_hints(kind).items()
    return {name for name, hint in hints if any(get_origin(t) is list for t in (hint, *get_args(hint)))}


def _own_routes(workers: Workers, metrics: Metrics, key: str | None) -> list[Route]:
    description = describe(has_key=key is not None)

    async def livez(_: Request) -> Response:
        return JsonResponse(Health())

    async def readyz(_: Request) -> Response:
        workers.ensure_ready()
        return JsonResponse(Health())

    async def measurements(request: Request) -> Response:
        check_key(request.headers, key)
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)

    async def openapi(_: Request) -> Response:
        return JsonResponse(description)

    endpoints = {"/livez": livez, "/readyz": readyz, "/metrics": measurements, "/openapi.json": openapi}
    return [Route(path, endpoint) for path, endpoint in endpoints.items()]


def _page_files() -> dict[str, Path]:
    """A fixed list, so that no request can name a path."""
    pages, swagger = Path(__file__).with_name("pages"), Path(str(files("swagger_ui"))) / "static"
    static = [*pages.glob("*.css"), *pages.glob("*.js"), *(swagger / name for name in _SWAGGER_FILES)]
    return {"/": pages / "inspector.html", "/docs": pages / "docs.html"} | {
        f"/static/{f.name}": f for f in static
    }


async def _file(file: Path, _: Request) -> Response:
    media_type = "text/javascript" if file.suffix == ".js" else None  # Windows' registry can say otherwise.
    return FileResponse(file, media_type=media_type, headers={"cache-control": "no-cache"})
