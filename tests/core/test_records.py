import contextlib
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagrank_es.errors import RecordError
from tagrank_es.photo import tag_key
from tagrank_es.readers import photo_from_json
from tagrank_es.records import parse_record


def test_numbers_become_text_and_a_tag_keeps_its_first_spelling():
    photo = parse_record(
        {"id": 9007199254740993, "tags": [2012, "Café", "cafe\u0301", " CAFÉ ", "cafe", "", None]}
    )
    assert (photo.id, photo.tags) == ("9007199254740993", ["2012", "Café", "cafe"])


def test_what_means_nothing_is_left_out():
    photo = parse_record(
        {
            "id": "a",
            "location": {"lat": 0, "lon": 0},
            "concepts": {"visual": {"cat": 0, "dog": 1}},
            "owner": " ",
        }
    )
    assert (photo.location, photo.concepts, photo.owner) == (None, {"visual": {"dog": 1}}, None)


def test_a_time_is_read_by_the_local_clock():
    assert parse_record({"id": "a", "taken": "2013-08-30T14:05:00+09:00"}).taken == datetime(
        2013, 8, 30, 14, 5
    )


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"id": ""}, "`id` is empty"),
        ({"id": "x" * 513}, "512 bytes"),
        ({"tags": [str(n) for n in range(1001)]}, r"<= 1000 - at `\$.tags`"),
        ({"description": "x" * 1_000_000}, "1,000,000 bytes"),
        ({"location": {"lat": 91, "lon": 0}}, r"\$.location.lat"),
        ({"concepts": {"visual": {"dog": -1}}}, r"\$.concepts"),
        ({"concepts": {"smell": {"dog": 1}}}, "smell"),
        ({"vectors": {"visual": [1e300]}}, "too large"),
        ({"taken": "yesterday"}, "`taken` is not a date"),
        ({"private": "no"}, r"\$.private"),
    ],
)
def test_a_bad_record_names_its_fault(fields, cause):
    with pytest.raises(RecordError, match=cause):
        parse_record({"id": "a"} | fields)


@given(st.text())
def test_a_key_is_its_own_key(tag):
    assert tag_key(tag_key(tag)) == tag_key(tag)


@given(st.binary(max_size=20))
def test_damage_gives_a_record_error_or_a_photo(damage):
    with contextlib.suppress(RecordError):
        assert photo_from_json(b'{"id": "a", "tags": ["' + damage + b'"]}').id
