"""Dates in any usual spelling. Whether 01/02/2024 is in January is never guessed."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import Any

from tagrank_es.errors import InputError, RecordError
from tagrank_es.readers.options import DateOrder
from tagrank_es.readers.tables.coordinates import BLANKS

_YEAR_LAST = re.compile(r"(\d\d?)([./ -]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])")
_YEAR_FIRST = re.compile(r"(\d{4})([./:-])(\d\d?)\2(\d\d?)(?!\d)")
_UNIX_TIME = re.compile(r"(\d{9,10})(?:\.\d+)?|(\d{9,10})\d{3}(?:\.0)?")  # In seconds or milliseconds.
_SPREADSHEET_DAYS = re.compile(r"[2-6]\d{4}(?:[.,]\d+)?")  # From 1954 to 2091.


class Dates:
    """Reads the dates of one source, which tell each other's order: 30/08/2013 settles 01/02/2013."""

    def __init__(self, order: DateOrder | None) -> None:
        self._given = order
        self._orders: set[DateOrder] = {order} if order else set()

    def learn(self, values: Iterable[Any]) -> None:
        """Note what these values show of the order of day and month."""
        for value in () if self._given else values:
            if isinstance(value, str) and (found := _YEAR_LAST.match(value.strip())):
                if int(found[3]) > 12 >= int(found[1]):
                    self._orders.add("mdy")
                elif int(found[3]) <= 12 and (int(found[1]) > 12 or found[2] == "."):
                    self._orders.add("dmy")

    def iso(self, value: Any) -> str | None:
        """The date in ISO form, or None for a blank. Anything else raises `RecordError`."""
        if isinstance(value, date):
            return value.isoformat()
        text = " ".join(str(value).split())
        if text.lower() in BLANKS or not text.strip("0:-. "):  # Zeros come from an unset clock.
            return None
        with suppress(ValueError, OverflowError):
            return self._parse(text).isoformat()
        raise RecordError(
            f"`taken` is not a date such as 2013-08-30T14:05:00: {text[:40]!r} (--field taken= ignores dates)"
        )

    def _parse(self, text: str) -> datetime:
        if found := _UNIX_TIME.fullmatch(text):
            return datetime(1970, 1, 1) + timedelta(seconds=int(found[1] or found[2]))
        if _SPREADSHEET_DAYS.fullmatch(text):
            return datetime(1899, 12, 30) + timedelta(seconds=round(float(text.replace(",", ".")) * 86_400))
        if found := _YEAR_LAST.match(text):
            text = self._reordered(found) + text[found.end() :]
        elif found := _YEAR_FIRST.match(text):
            text = f"{found[1]}-{found[3]:0>2}-{found[4]:0>2}{text[found.end() :]}"
        with suppress(ValueError):
            return datetime.fromisoformat(text)
        return _in_words(text)

    def _reordered(self, found: re.Match[str]) -> str:
        first, second = int(found[1]), int(found[3])
        if len(self._orders) == 1:
            day_first = "dmy" in self._orders
        elif first == second or max(first, second) > 12:
            day_first = first > 12
        else:
            raise InputError(f"is the day or the month first in {found[0]!r}? Say --date-order dmy or mdy")
        day, month = (first, second) if day_first else (second, first)
        year = found[4] if len(found[4]) == 4 else datetime.strptime(found[4], "%y").year
        return f"{year}-{month:02}-{day:02}"


def _in_words(text: str) -> datetime:
    from dateutil.parser import parse

    if len(text) > 60 or not re.search(r"[A-Za-z]{3}|^\d{4}-\d\d-\d\d", text):
        raise ValueError(text)
    # The parser fills gaps from its default, so a date is whole only if two defaults agree.
    one, other = (parse(text, default=datetime(year, year, year), ignoretz=True) for year in (1, 3))
    if one != other:
        raise ValueError(text)
    return one
