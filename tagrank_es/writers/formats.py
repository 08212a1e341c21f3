"""Which format an output file's ending asks for, and the endings that tagrank refuses."""

from collections.abc import Collection
from pathlib import Path
from typing import Literal

from tagrank_es.errors import SettingsError

Format = Literal["table", "jsonl", "csv", "tsv", "parquet"]

COMPRESSED = (".gz", ".bz2", ".xz")
RANKED_ENDINGS = (".jsonl", ".csv", ".tsv", ".parquet", *COMPRESSED)
RECORD_ENDINGS = (".jsonl", ".parquet", *COMPRESSED)
TABLE_ENDINGS = (".csv", ".tsv", ".tab", ".psv", *COMPRESSED)

_FORMATS: dict[str, Format] = {".csv": "csv", ".tsv": "tsv", ".parquet": "parquet"}
_JSON = (".json", ".jsonl", ".ndjson")
# Endings that promise something other than JSON. One that names no format, such as .out, promises nothing.
_OTHER_FORMATS = {
    "metadata": "xmp xml iptc exif rdf kml gpx geojson yaml yml toml plist",
    "tables": "csv tsv tab psv xls xlsx xlsm xlsb ods numbers dbf sav dta rds mat",
    "data": "parquet pq arrow feather ipc avro orc h5 hdf5 npy npz pkl pickle msgpack bson cbor",
    "databases": "db sqlite sqlite3 duckdb sql mdb accdb lrcat",
    "documents": "html htm xhtml md pdf doc docx odt rtf ppt pptx tex ipynb",
    "images": "jpg jpeg jpe jfif png gif bmp webp tif tiff heic heif hif avif jxl jp2 psd svg mp4 mov",
    "raw images": "dng cr2 cr3 crw nef nrw arw sr2 raf orf rw2 pef srw x3f 3fr iiq rwl",
    "archives": "gz bz2 xz zip tar tgz 7z rar zst zstd lz4 lzma br snappy",
}
_PROMISING = {f".{name}" for names in _OTHER_FORMATS.values() for name in names.split()}


def check_ending(path: Path, written: Collection[str], *, json: bool = True) -> None:
    """Raise `SettingsError` if the name of `path` promises a format other than those `written`, and `json`.

    >>> check_ending(Path("ranked.csv.gz"), [".csv", ".gz"])
    >>> check_ending(Path("ranked.xlsx"), [".csv", ".gz"])
    Traceback (most recent call last):
    tagrank_es.errors.SettingsError: ranked.xlsx: this output cannot be written as .xlsx; use .csv
    """
    for ending in (path.suffix.lower(), ending_of(path)):
        if (ending in _PROMISING and ending not in written) or (ending in _JSON and not json):
            choices = " or ".join(choice for choice in written if choice not in COMPRESSED) or ".json"
            hint = "; 'tagrank write' makes XMP side-cars" if ending == ".xmp" else ""
            raise SettingsError(f"{path}: this output cannot be written as {ending}; use {choices}{hint}")


def ending_of(path: Path) -> str:
    """The ending of `path` that names its format, in lower case.

    >>> ending_of(Path("keywords.CSV.gz"))
    '.csv'
    """
    return (path.with_suffix("") if path.suffix.lower() in COMPRESSED else path).suffix.lower()


def format_of(path: Path, asked: Format | None = None) -> Format:
    """The format for the file `path`: the one that its ending names, else `asked`, else JSON Lines.

    >>> format_of(Path("ranked.tsv")), format_of(Path("ranked.txt")), format_of(Path("ranked.txt"), "table")
    ('tsv', 'jsonl', 'table')
    """
    named = "jsonl" if ending_of(path) in _JSON else _FORMATS.get(ending_of(path))
    if asked and named and asked != named:
        raise SettingsError(f"{path}: its ending asks for {named}, but the format is {asked}")
    return named or asked or "jsonl"
