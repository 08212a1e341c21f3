"""The kinds of request body: their limits, and how they become photos."""

from collections.abc import AsyncGenerator, Awaitable, Callable
from typing import Annotated, Any, NamedTuple

import anyio
import msgspec
from msgspec import Meta, Raw, Struct
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import Request

from tagrank_es.errors import RecordError
from tagrank_es.photo import Photo
from tagrank_es.records import MAX_RECORD_BYTES, Record, parse_json

MAX_BATCH = 1_000
MAX_BATCH_BYTES = MAX_UPLOAD_BYTES = 32_000_000
SECONDS_TO_SEND = 30
FORM = "multipart/form-data"

_NOTHING = Raw()
# An array with a fixed number of places. A list would be decoded whole before its length was checked.
_PLACES = [(f"place{number}", Raw, _NOTHING) for number in range(MAX_BATCH)]
_BATCH = msgspec.json.Decoder(
    msgspec.defstruct("Batch", _PLACES, array_like=True, forbid_unknown_fields=True)
)


class Upload(NamedTuple):
    photo: Photo
    image: bytes


class UploadForm(Struct):
    image: Annotated[
        str, Meta(description="A JPEG, PNG, WebP, TIFF or HEIC file.", extra_json_schema={"format": "binary"})
    ]
    record: Record


class Body(NamedTuple):
    media_type: str
    schema: Any
    limit: int  # Bytes.
    receive: Callable[[Request, int], Awaitable[Any]]  # In the event loop.
    parse: Callable[[Any], Any]  # In a worker.

    def size(self, request: Request) -> int:
        """The most that the request can send. Too much is refused before any of it is read."""
        size = int(request.headers.get("content-length", self.limit))
        if size > self.limit:
            raise _too_large(self.limit)
        return size

    async def read(self, request: Request) -> Any:
        with anyio.move_on_after(SECONDS_TO_SEND):
            return await self.receive(request, self.limit)
        raise HTTPException(408, f"the body did not arrive within {SECONDS_TO_SEND} seconds")


def _too_large(limit: int) -> HTTPException:
    return HTTPException(413, f"the body is larger than the limit of {limit:,} bytes")


async def _chunks(request: Request, limit: int) -> AsyncGenerator[bytes, None]:
    size = 0
    async for chunk in request.stream():
        if (size := size + len(chunk)) > limit:
            raise _too_large(limit)
        yield chunk


async def _receive_bytes(request: Request, limit: int) -> bytes:
    return b"".join([chunk async for chunk in _chunks(request, limit)])


async def _receive_form(request: Request, limit: int) -> dict[str, bytes]:
    if not request.headers.get("content-type", "").lower().startswith(FORM):
        raise HTTPException(415, f"send `image` and `record` as {FORM}")
    try:
        form = await MultiPartParser(
            request.headers, _chunks(request, limit), max_files=2, max_fields=2
        ).parse()
    except (MultiPartException, ValueError) as error:
        raise RecordError(f"the form cannot be read: {error}") from None
    try:
        return {
            name: await part.read() if isinstance(part, UploadFile) else part.encode(errors="replace")
            for name, part in form.items()
        }
    finally:
        await form.close()


def _parse_batch(text: bytes) -> list[Photo]:
    try:
        places = msgspec.structs.astuple(_BATCH.decode(text))
    except (msgspec.DecodeError, RecursionError) as error:
        status = 413 if "at most length" in str(error) else 400
        raise HTTPException(status, f"a batch is an array of up to {MAX_BATCH:,} records: {error}") from None
    return [_parse(bytes(raw), f"$[{number}]") for number, raw in enumerate(places) if raw is not _NOTHING]


def _parse_upload(parts: dict[str, bytes]) -> Upload:
    for name in UploadForm.__struct_fields__:
        if name not in parts:
            raise RecordError(f"the form has no `{name}`")
    return Upload(_parse(parts["record"], "record"), parts["image"])


def _parse(text: bytes, where: str) -> Photo:
    try:
        return parse_json(text)
    except RecordError as error:
        raise RecordError(f"in `{where}`: {error}") from None


# By the type that an operation asks for.
BODIES: dict[Any, Body] = {
    Photo: Body("application/json", Record, MAX_RECORD_BYTES, _receive_bytes, parse_json),
    list[Photo]: Body(
        "application/json",
        Annotated[list[Record], Meta(max_length=MAX_BATCH)],
        MAX_BATCH_BYTES,
        _receive_bytes,
        _parse_batch,
    ),
    Upload: Body(FORM, UploadForm, MAX_UPLOAD_BYTES, _receive_form, _parse_upload),
}
