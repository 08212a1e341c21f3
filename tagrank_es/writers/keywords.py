"""A table of ids and keywords, best first, as stock agencies and spreadsheets take them."""

import codecs
import csv
import re
from collections.abc import Iterable
from typing import IO

from tagrank_es.results import RankedPhoto

DELIMITERS = {".csv": ",", ".tsv": "\t"}

# A spreadsheet set to another delimiter starts cells in mid-text, so look after each delimiter too.
_FORMULA_START = re.compile(r"""(?:^(?=[\s"]*+[-+=@＝＋－＠])|(?<=[,;\t\r\n])(?="*+[-+=@＝＋－＠]))""")


def write_keywords(photos: Iterable[RankedPhoto], stream: IO[bytes], delimiter: str, added: bool) -> None:
    table = csv.writer(codecs.getwriter("utf-8")(stream), delimiter=delimiter)
    table.writerow(["id", "keywords"])
    for photo in photos:
        keywords = [_quoted(tag.tag) for tag in photo.tags if added or tag.source == "user"]
        table.writerow([_inert(photo.id), _inert(", ".join(keywords))])


def _quoted(keyword: str) -> str:
    """In quotes if it holds what could pass for a separator."""
    return '"' + keyword.replace('"', '""') + '"' if re.search('[,;|"\r\n]', keyword) else keyword


def _inert(cell: str) -> str:
    """With an apostrophe before whatever a spreadsheet could run as a formula."""
    return _FORMULA_START.sub("'", cell)
