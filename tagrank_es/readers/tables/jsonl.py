"""JSON Lines: one record a line."""

from codecs import BOM_UTF8
from collections.abc import Iterator
from typing import IO, Any

import msgspec

from tagrank_es.errors import RecordError
from tagrank_es.photo import Photo
from tagrank_es.readers.entries import Entry, Row
from tagrank_es.readers.options import Reading
from tagrank_es.readers.streams import bounded_lines
from tagrank_es.readers.tables.rows import read_rows
from tagrank_es.records import EXACT_DECODER, decode, to_photo

_ANY_OBJECT = msgspec.json.Decoder(dict[str, Any])


def read_jsonl(stream: IO[bytes], reading: Reading) -> Iterator[Entry]:
    """The photos in a stream of lines, which may be a request to Elasticsearch's bulk API or its hits."""
    return read_rows(_rows(stream, reading), reading)


def _rows(stream: IO[bytes], reading: Reading) -> Iterator[Row]:
    mapped, id_mapped = bool(reading.options.fields), "id" in reading.options.fields
    action: tuple[str, Any] | None = None  # Of the line before, with the `_id` that it gives.
    for number, line in enumerate(bounded_lines(stream), 1):
        text = line.removeprefix(BOM_UTF8)
        if not text or text.isspace():
            continue
        row = json_row(text, mapped or action is not None)
        if action:
            (verb, document_id), action = action, None
            if verb == "update":
                row = RecordError("a bulk `update` gives only part of a photo, and cannot be applied")
            elif isinstance(row, dict):
                row = with_document_id(row, document_id, id_mapped)
        elif isinstance(row, dict):
            if (action := _bulk_action(row)) and action[0] != "delete":
                continue
            if action:
                row, action = RecordError("a bulk `delete` cannot be applied; use `tagrank delete`"), None
            elif isinstance(row.get("_source"), dict):
                row = with_document_id(row["_source"], row.get("_id"), id_mapped)
        yield number, row


def _bulk_action(row: dict[str, Any]) -> tuple[str, Any] | None:
    for verb in ("index", "create", "update", "delete") if len(row) == 1 else ():
        if isinstance(row.get(verb), dict):
            return verb, row[verb].get("_id")
    return None


def with_document_id(document: dict[str, Any], document_id: Any, id_mapped: bool) -> dict[str, Any]:
    """Elasticsearch's `_id` is the photo's id, unless the user maps another field."""
    return document if document_id is None else document | {"_id" if id_mapped else "id": document_id}


def json_row(text: bytes, mapped: bool) -> dict[str, Any] | Photo | RecordError:
    """The photo at once, if the object is exactly a record and no field is mapped; or else its values."""
    if not mapped:
        try:
            return to_photo(decode(text, EXACT_DECODER))
        except RecordError:
            pass
    try:
        return decode(text, _ANY_OBJECT)
    except RecordError as error:
        return error
