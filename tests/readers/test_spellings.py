"""Tags, dates and coordinates in the spellings that people use."""

import csv
import io
import json
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagrank_es.errors import InputError, RecordError
from tagrank_es.photo import Location
from tagrank_es.readers.tables.coordinates import coordinate
from tagrank_es.readers.tables.rows import LOOK_AHEAD


def column(name, *cells):
    table = io.StringIO()
    csv.writer(table).writerows([("id", name), *enumerate(cells)])
    return table.getvalue()


@pytest.mark.parametrize(
    ("cells", "first"),
    [
        (["sea, border collie", "Golden Gate Bridge"], ["sea", "border collie"]),
        (["Golden Gate Bridge", "sea;sky"], ["Golden Gate Bridge"]),
        (["Doe, Jane; portrait", "sea; sky"], ["Doe, Jane", "portrait"]),
        (["sea|sky||"], ["sea", "sky"]),
        (["sea\nblue sky"], ["sea", "blue sky"]),
        (["上海，桥"], ["上海", "桥"]),
        (['"Doe, Jane", 12" vinyl, "say ""hi"""'], ["Doe, Jane", '12" vinyl', 'say "hi"']),
        (['"golden gate" bridge fog', "sea sky sun sand", "dog cat pet"], ["golden gate", "bridge", "fog"]),
        (['["Doe, Jane", 2012]'], ["Doe, Jane", "2012"]),
        (["['sea', \"o'clock\"]"], ["sea", "o'clock"]),
        (["['sea' 'blue sky']"], ["sea", "blue sky"]),
        (["[b'sea', u'sky']"], ["sea", "sky"]),
        (["[sea, blue sky]", "[]", "{}"], ["sea", "blue sky"]),
        (["[draft], sea"], ["[draft]", "sea"]),
    ],
)
def test_tags_come_out_right(read, cells, first):
    assert read(column("tags", *cells))[0].tags == first


@pytest.mark.parametrize(
    ("cells", "separator", "first"),
    [
        (["border collie", "sea"], "", ["border collie"]),
        (["sea sky", "dog"], " ", ["sea", "sky"]),
        (["Doe, Jane; portrait"], ";", ["Doe, Jane", "portrait"]),
        (["sea, sky", "sun, sand", "dog; cat"], ",", ["sea", "sky"]),
        (["sea sky sun", "dog cat pet", "Doe,Jane"], " ", ["sea", "sky", "sun"]),
    ],
)
def test_doubt_about_the_separator_names_the_option(read, cells, separator, first):
    with pytest.raises(InputError, match=r"cannot tell what separates the tags.*--tag-separator"):
        read(column("tags", *cells))
    assert read(column("tags", *cells), tag_separator=separator)[0].tags == first


def test_a_separator_may_first_show_late_but_not_change(read):
    assert read(column("tags", *["sea"] * LOOK_AHEAD, "sea;sky"))[-1].tags == ["sea", "sky"]
    with pytest.raises(InputError, match="--tag-separator comma or semicolon"):
        read(column("tags", *["sea,sky"] * LOOK_AHEAD, *["sea;sky"] * 50))


tag_lists = st.lists(st.from_regex(r"[a-zé]{1,4}( [a-z]{1,4})?", fullmatch=True), min_size=2, unique=True)


@given(st.lists(tag_lists, min_size=1, max_size=4), st.sampled_from([",", ", ", ";", "; ", "|", " | "]))
def test_joined_tags_split_again(read, rows, separator):
    assert [photo.tags for photo in read(column("keywords", *map(separator.join, rows)))] == rows


@pytest.mark.parametrize(
    "spelling",
    [
        "2013-08-30T14:05:00Z",
        "2013-08-30 14:05:00.0",
        "2013:08:30 14:05:00+02:00",
        "2013/8/30 14:05",
        "30.08.2013 14:05",
        "30/08/2013 14:05:00",
        "8/30/13 2:05 PM",
        "30-Aug-2013 14:05",
        "Friday, August 30, 2013 2:05pm",
        "1377871500",
        "1377871500000",
        "41516.5868055556",
    ],
)
def test_dates_come_out_right(read, spelling):
    assert read(column("taken", spelling))[0].taken == datetime(2013, 8, 30, 14, 5)


def test_the_order_of_day_and_month_is_never_guessed(read):
    with pytest.raises(InputError, match=r"photos.csv:2: .*'01/02/2024'.*--date-order"):
        read(column("date", "01/02/2024"))
    with pytest.raises(InputError, match="--date-order"):
        read(column("date", "01/02/2024", "13/01/2024", "01/13/2024"))
    assert read(column("date", "01/02/2024"), date_order="mdy")[0].taken == datetime(2024, 1, 2)
    assert read(column("date", "01/02/2024", "13/01/2024"))[0].taken == datetime(2024, 2, 1)
    assert read(column("date", "01/02/2024", "01/13/2024"))[0].taken == datetime(2024, 1, 2)


@pytest.mark.parametrize("spelling", ["1920", "August 2013", "last summer", "31/02/2013", "14:05", "Friday"])
def test_less_than_a_date_is_rejected(read, spelling):
    with pytest.raises(RecordError, match="`taken` is not a date"):
        read(column("taken", spelling))


def test_an_unset_clock_gives_no_date(read):
    assert read(column("taken", "0000:00:00 00:00:00"))[0].taken is None


@pytest.mark.parametrize(
    "spelling",
    ["-3.39", "-3,39", "−3.39", "3.39 W", "W3,39°", "3° 23' 24\" W", "3 deg 23' 24.00\" W", "-3°23.4′"],
)
def test_coordinates_come_out_right(spelling):
    assert coordinate(spelling, "lon") == pytest.approx(-3.39)


@pytest.mark.parametrize(
    "spelling", ["3.39 N", "-3.39 W", "181", "1.234.567", "3 75", "inf", "west", True, [1]]
)
def test_what_is_no_longitude_is_rejected(spelling):
    with pytest.raises(RecordError, match="`lon`"):
        coordinate(spelling, "lon")


@pytest.mark.parametrize(
    "point",
    [
        "56.5,-3.25",
        "(56.5, -3.25)",
        "56,5; -3,25",
        "56,5 -3,25",
        "56 deg 30' 0.00\" N, 3 deg 15' 0.00\" W",
        "POINT (-3.25 56.5)",
        {"Latitude": "56.5", "lng": -3.25},
        {"type": "Point", "coordinates": [-3.25, 56.5]},
    ],
)
def test_points_come_out_right(read, point):
    assert read(json.dumps({"id": 1, "location": point}), "a.jsonl")[0].location == Location(56.5, -3.25)


def test_whole_degrees_make_a_point(read):
    assert read(column("location", "56, 3"))[0].location == Location(56, 3)


def test_a_bare_pair_needs_its_order_told(read):
    record = '{"id": 1, "location": [-3.25, 56.5]}'
    with pytest.raises(RecordError, match=r"--field lon=location\.0"):
        read(record, "a.jsonl")
    fields = {"lon": "location.0", "lat": "location.1"}
    assert read(record, "a.jsonl", fields=fields)[0].location == Location(56.5, -3.25)


def test_a_place_name_is_counted_and_no_location(survey, saved):
    found = survey(saved(column("Location", "Paris 75001", "上海", "")))
    assert [photo.location for photo in found.photos] == [None] * 3
    assert found.skipped == {"locations without coordinates ignored": 2}
