"""JSON Lines: one record a line."""

from collections.abc import Iterable
from typing import IO, Any

import msgspec
import numpy as np

from tagrank_es.photo import Photo
from tagrank_es.records import Record


def as_record(photo: Photo) -> dict[str, Any]:
    """The record's fields that the photo has. Vectors stay arrays."""
    return {field: value for field in Record.__struct_fields__ if (value := getattr(photo, field))}


def write_jsonl(records: Iterable[object], stream: IO[bytes]) -> None:
    encode = msgspec.json.Encoder(enc_hook=np.ndarray.tolist).encode
    for record in records:
        stream.write(encode(record) + b"\n")
