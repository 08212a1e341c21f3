"""Queries, with the photos that people judged for them: from tables, or from TREC's qrels and topics."""

import re
from collections.abc import Iterable, Iterator, Mapping
from html import unescape
from os import PathLike, fspath
from typing import NamedTuple

from tagrank_es.errors import InputError, RecordError
from tagrank_es.readers.entries import LineError, naming
from tagrank_es.readers.streams import open_bytes, text_lines
from tagrank_es.readers.tables.delimited import read_table
from tagrank_es.settings import whole_number

File = str | PathLike[str]

MAX_GRADE = 100
_COLUMNS = ("query", "ids", "id", "grade")
_TOPIC = re.compile(r"(?is)<top(?:ic)?\b([^>]*)>(.*?)</top(?:ic)?>")
_NUMBER = re.compile(
    r"""(?i)\b(?:number|id)\s*=\s*["']?([^\s"']+)|<num(?:ber)?>\s*(?:number:)?\s*([^\s<]+)"""
)
_TEXT = re.compile(r"(?i)<(?:title|query)\b[^>]*>\s*(?:topic:)?([^<]*)")


class JudgedQuery(NamedTuple):
    text: str
    grades: dict[str, int]  # By photo id. A grade above 0 is relevant.


def judgements_of(given: Mapping[str, Mapping[str, int] | Iterable[str]]) -> list[JudgedQuery]:
    """From each query's relevant ids, or from its grades by id."""

    def grades(found: Mapping[str, int] | Iterable[str]) -> dict[str, int]:
        if isinstance(found, Mapping):
            return {str(photo): whole_number("a grade", found[photo], 0, MAX_GRADE) for photo in found}
        return dict.fromkeys(map(str, [found] if isinstance(found, str) else found), 1)

    return [JudgedQuery(text, grades(found)) for text, found in given.items()]


def read_queries(file: File) -> list[JudgedQuery]:
    """A table with the columns query and ids, or with the columns query, id and perhaps grade."""
    judgements: dict[str, dict[str, int]] = {}
    with naming(fspath(file)):
        table = read_table(_lines(file), lambda names: sum(name.lower() in _COLUMNS for name in names))
        header = [name.lower() for name in table.header] if table else []
        if table is None or "query" not in header or ("ids" in header) == ("id" in header):
            raise InputError(
                "a header must name the columns query and ids, or query, id and grade; "
                "TREC's qrels need their topics file too"
            )
        for line, cells in table.rows:
            if isinstance(cells, RecordError):
                raise LineError(line, str(cells))
            row = dict(zip(header, cells, strict=True))
            if not row["query"] or row.get("id") == "":
                raise LineError(line, f"the {'id' if row['query'] else 'query'} is empty")
            grades, grade = judgements.setdefault(row["query"], {}), _grade(row.get("grade", "1"), line)
            for photo in row["ids"].replace(",", " ").split() if "ids" in row else [row["id"]]:
                _add(grades, photo, grade, line)
    return list(map(JudgedQuery._make, judgements.items()))


def read_qrels(qrels: File, topics: File) -> list[JudgedQuery]:
    """Each line of the qrels has a topic, an unused column, a photo's id and a grade."""
    queries = {topic: JudgedQuery(text, {}) for topic, text in _read_topics(topics).items()}
    with naming(fspath(qrels)):
        for line, text in _lines(qrels):
            if not (cells := text.split()):
                continue
            if len(cells) != 4:
                raise LineError(line, f"{len(cells)} columns, where qrels have 4: topic, 0, id and grade")
            if (topic := _topic_key(cells[0])) not in queries:
                raise LineError(line, f"the topic {cells[0]!r} is not in {fspath(topics)}")
            _add(queries[topic].grades, cells[2], _grade(cells[3], line), line)
    return [query for query in queries.values() if query.grades]


def _read_topics(file: File) -> dict[str, str]:
    """Each topic's text, from TREC's markup or from lines that start with the topic's number."""
    with naming(fspath(file)):
        lines, texts = list(_lines(file)), dict[str, str]()
        marked_up = "".join(text for _, text in lines)
        for line, topic, text in (
            _marked_up_topics(marked_up) if _TOPIC.search(marked_up) else _listed_topics(lines)
        ):
            if not (topic and text):
                raise LineError(line, "a topic needs a number and then its text")
            if _topic_key(topic) in texts:
                raise LineError(line, f"the topic {topic!r} is there twice")
            texts[_topic_key(topic)] = text
    return texts


def _marked_up_topics(text: str) -> Iterator[tuple[int, str, str]]:
    line, position = 1, 0
    for topic in _TOPIC.finditer(text):
        line, position = line + text.count("\n", position, topic.start()), topic.start()
        number, title = _NUMBER.search(topic[0]), _TEXT.search(topic[2])
        yield (
            line,
            (number[1] or number[2]) if number else "",
            " ".join(unescape(title[1]).split()) if title else "",
        )


def _listed_topics(lines: list[tuple[int, str]]) -> Iterator[tuple[int, str, str]]:
    for line, text in lines:
        if text.strip("\r\n\t ,;"):
            topic, *rest = re.split(r"\s*[\t,;: ]\s*", text.strip(), maxsplit=1)
            yield line, topic, "".join(rest)


def _topic_key(topic: str) -> str:
    """TREC's topic 051 is 51 in its qrels."""
    return topic.lstrip("0")


def _lines(file: File) -> Iterator[tuple[int, str]]:
    with open_bytes(fspath(file)) as stream:
        yield from text_lines(stream, "utf-8", "save it as UTF-8")


def _grade(text: str, line: int) -> int:
    """TREC gives junk a negative grade."""
    if not (found := re.fullmatch(r"(-?\d{1,3})([.,]0+)?", text)) or int(found[1]) > MAX_GRADE:
        raise LineError(line, f"the grade must be a whole number up to {MAX_GRADE}, not {text[:40]!r}")
    return max(int(found[1]), 0)


def _add(grades: dict[str, int], photo: str, grade: int, line: int) -> None:
    if (earlier := grades.setdefault(photo, grade)) != grade:
        raise LineError(line, f"the photo {photo!r} already has the grade {earlier} for this query")
