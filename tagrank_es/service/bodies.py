"""The kinds of request body: their limits, and how they become photos."""

from collections.abc import AsyncGenerator, Awaitable, Callable, Sequence
from typing import Annotated, Any, NamedTuple

import anyio
import msgspec
from msgspec import Meta, Raw, Struct
from starlette.datastructures import Headers, UploadFile
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import Request

from tagrank_es.errors import RecordError
from tagrank_es.photo import Photo
from tagrank_es.readers import photo_from_json
from tagrank_es.records import MAX_RECORD_BYTES, Record

Chunks = AsyncGenerator[bytes, None]

MAX_BATCH = 1_000
MAX_BATCH_BYTES = MAX_UPLOAD_BYTES = 32_000_000
SECONDS_TO_SEND = 30
JSON, FORM = "application/json", "multipart/form-data"

_IMAGE_FORMATS = "A JPEG, PNG, WebP, TIFF, HEIC or AVIF file."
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
    """An image file and its record. With no record, it is a photo with the id `upload` and no tags."""

    image: Annotated[str, Meta(description=_IMAGE_FORMATS, extra_json_schema={"format": "binary"})]
    record: Record | msgspec.UnsetType = msgspec.UNSET


class Body(NamedTuple):
    """One way to send an operation its input."""

    media_type: str
    schema: Any
    limit: int  # Bytes.
    receive: Callable[[Headers, Chunks], Awaitable[Any]]  # In the event loop.
    parse: Callable[[Any], Any]  # In a worker.

    async def read(self, request: Request, hold: Callable[[int], None]) -> Any:
        """`hold` is told the size of each chunk as it arrives, and may refuse it."""
        self._check(int(request.headers.get("content-length", 0)))
        with anyio.move_on_after(SECONDS_TO_SEND):
            return await self.receive(request.headers, self._chunks(request, hold))
        raise HTTPException(408, f"the body did not arrive within {SECONDS_TO_SEND} seconds")

    async def _chunks(self, request: Request, hold: Callable[[int], None]) -> Chunks:
        size = 0
        async for chunk in request.stream():
            self._check(size := size + len(chunk))
            hold(len(chunk))
            yield chunk

    def _check(self, size: int) -> None:
        if size > self.limit:
            raise HTTPException(413, f"the body is larger than the limit of {self.limit:,} bytes")


def choose_body(headers: Headers, accepted: Sequence[Body]) -> Body:
    """The one that a request sends. Anything but a form counts as JSON, since `curl -d` mislabels that."""
    sent = FORM if headers.get("content-type", "").lower().startswith(FORM) else JSON
    for body in accepted:
        if body.media_type == sent:
            return body
    raise HTTPException(415, f"send the body as {accepted[0].media_type}")


async def _receive_bytes(_: Headers, chunks: Chunks) -> bytes:
    return b"".join([chunk async for chunk in chunks])


async def _receive_form(headers: Headers, chunks: Chunks) -> dict[str, bytes]:
    parser = MultiPartParser(headers, chunks, max_files=2, max_fields=2)
    parser.spool_max_size = MAX_UPLOAD_BYTES  # So that an upload never reaches the disk.
    try:
        form = await parser.parse()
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
    if "image" not in parts or parts.keys() - UploadForm.__struct_fields__:
        raise RecordError("the form must have an `image`, may have a `record`, and may have nothing else")
    return Upload(_parse(parts.get("record") or b'{"id": "upload"}', "record"), parts["image"])


def _parse(text: bytes, where: str) -> Photo:
    try:
        return photo_from_json(text)
    except RecordError as error:
        raise RecordError(f"in `{where}`: {error}") from None


_RECORD = Body(JSON, Record, MAX_RECORD_BYTES, _receive_bytes, photo_from_json)
_UPLOAD = Body(FORM, UploadForm, MAX_UPLOAD_BYTES, _receive_form, _parse_upload)
_RECORDS = Body(
    JSON, Annotated[list[Record], Meta(max_length=MAX_BATCH)], MAX_BATCH_BYTES, _receive_bytes, _parse_batch
)
# What an operation accepts, by the type of its `body` argument.
BODIES: dict[Any, list[Body]] = {
    Photo | Upload: [_RECORD, _UPLOAD],
    Upload: [_UPLOAD],
    list[Photo]: [_RECORDS],
}
