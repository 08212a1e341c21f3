"""Mappings, photos built by hand, data frames and request bodies are read as files are."""

import json
from datetime import datetime

import numpy as np
import pyarrow as pa
import pytest
from msgspec.structs import replace

from tagrank_es.errors import InputError, RecordError
from tagrank_es.photo import Location, Photo
from tagrank_es.readers import ReadOptions, RejectionWatch, as_photos, photo_from_json, read_photos

RECORDS = [
    {"id": 1, "keywords": ["Sea", "sea"]},
    {"Photo ID": "a", "Keywords": "sea; blue sky", "user": 7, "lat": "56,5", "lng": -3, "privacy": "friends"},
    {"id": "b", "tags": "dog", "location": {"latitude": 1, "longitude": 2}, "date": "30.08.2013"},
    {"id": "c", "tags": ["dog"], "private": False, "visibility": "hidden", "lens": "50mm"},
]


@pytest.mark.parametrize("record", RECORDS)
def test_a_record_is_one_photo_by_every_way_in(read, record):
    (photo,) = read(json.dumps(record), "a.jsonl")
    assert photo.tags
    assert photo.private == ("privacy" in record or "visibility" in record)
    assert [photo] == list(as_photos([record])) == [photo_from_json(json.dumps(record).encode())]


def test_tags_under_an_unknown_name_are_refused_before_the_first_photo():
    with pytest.raises(RecordError, match="'worte'"):
        photo_from_json(b'{"id": 1, "worte": "sea"}')
    for count in (1, 5_000):
        with pytest.raises(RecordError, match="'worte'"):
            next(as_photos({"id": number, "worte": ["sea"]} for number in range(count)))
    mapped = as_photos([{"id": 1, "worte": ["sea"]}], options=ReadOptions(fields={"tags": "worte"}))
    assert next(mapped).tags == ["sea"]


def test_a_photo_built_by_hand_is_normalised_and_itself_unchanged():
    vector = np.array([1.0, 2.0])
    mine = Photo(id=1, tags=["Dog", "dog"], location=Location(0, 0), vectors={"visual": vector}, file="a.jpg")
    first, second = as_photos([mine, Photo(id="2", tags="dog", private=True)])
    assert (first.id, first.tags, first.location, first.file) == ("1", ["Dog"], None, "a.jpg")
    assert first.vectors["visual"].dtype == np.float32
    assert (second.tags, second.private, mine.tags) == (["dog"], True, ["Dog", "dog"])
    assert next(as_photos([replace(second, tags=["Cat", "cat"])])).tags == ["Cat"]


@pytest.mark.parametrize(
    ("item", "cause"),
    [
        (Photo(id=""), "`id` is empty"),
        (Photo(id="1", location=Location(91, 0)), "between -90 and 90"),
        (Photo(id="1", vectors={"visual": np.array([np.nan])}), "a gap"),
        ("photos.jsonl", "not str"),
    ],
)
def test_a_bad_item_is_named_by_its_number(item, cause):
    with pytest.raises(RecordError, match=f"photos:2: .*{cause}"):
        list(as_photos([{"id": 0}, item]))


def test_a_path_is_read(saved):
    path = saved("id,tags\n1,sea\n")
    assert list(as_photos(path)) == list(as_photos(str(path))) == [Photo(id="1", tags=["sea"])]


@pytest.mark.parametrize("library", ["pandas", "polars", "pyarrow"])
def test_data_frames(library):
    columns = {
        "Photo ID": [1, 2],
        "keywords": [["sea", "Doe, Jane"], None],
        "user": [7, None],
        "title": ["Dusk", None],
        "location": [{"lat": 56.5, "lon": -3.25}, None],
        "date": [datetime(2013, 8, 30), None],
        "vectors.visual": [[0.5, 1.0], None],
        "is_public": [True, False],
    }
    module = pytest.importorskip(library)
    frame = pa.table(columns) if module is pa else module.DataFrame(columns)
    first, second = as_photos(frame.set_index("Photo ID") if library == "pandas" else frame)
    assert first.vectors.pop("visual").tolist() == [0.5, 1]
    told = {"title": "Dusk", "location": Location(56.5, -3.25), "taken": datetime(2013, 8, 30)}
    assert first == Photo(id="1", owner="7", tags=["sea", "Doe, Jane"], **told)
    assert second == Photo(id="2", private=True)


def test_categories_and_maps_in_frames():
    polars = pytest.importorskip("polars")
    frame = polars.DataFrame({"id": [1], "tags": [["sea"]]}).cast({"tags": polars.List(polars.Categorical)})
    assert next(as_photos(frame)).tags == ["sea"]
    seen = pa.array([[("sea", 0.5)]], pa.map_(pa.string(), pa.float64()))
    pytest.importorskip("pandas")
    frame = pa.table({"id": [1], "concepts.visual": seen}).to_pandas()
    assert next(as_photos(frame)).concepts == {"visual": {"sea": 0.5}}


def test_the_gaps_in_a_frames_records_are_absent_values():
    pandas = pytest.importorskip("pandas")
    record = {
        "id": 1,
        "keywords": np.array(["sea"]),
        "user": pandas.NA,
        "date": pandas.NaT,
        "location": np.nan,
    }
    assert list(as_photos([record])) == [Photo(id="1", tags=["sea"])]


WRAPPINGS = {
    "bare": lambda photos: photos,
    "list": list,
    "filtered list": lambda photos: [photo for photo in photos if photo.id == "1"],
    "changed list": lambda photos: [replace(photo, tags=["A", "a"]) for photo in photos],
    "rebuilt stream": lambda photos: ({"id": photo.id} for photo in photos),
}


@pytest.mark.parametrize("wrapping", WRAPPINGS)
@pytest.mark.parametrize(("last", "rejected"), [("{oops", 1), ('{"id": 3}', 0)])
def test_a_rejection_shows_through_any_wrapping(saved, wrapping, last, rejected):
    photos = read_photos(saved('{"id": 1}\n{"id": 2}\n' + last, "a.jsonl"), on_reject=lambda _: None)
    watch = RejectionWatch()
    assert list(watch.over(as_photos(WRAPPINGS[wrapping](photos))))
    assert watch.rejected == rejected


def test_an_error_of_the_callers_own_iterator_arrives_unchanged():
    error = InputError("cut short")

    def records():
        yield {"id": 1}
        raise error

    with pytest.raises(InputError) as raised:
        list(as_photos(records()))
    assert raised.value is error
