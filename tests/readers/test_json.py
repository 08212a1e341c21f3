import bz2
import gzip
import io
import json
import lzma
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagrank_es.errors import InputError, TagrankError
from tagrank_es.photo import Location, Photo
from tagrank_es.records import MAX_RECORD_BYTES, Record

RECORDS = [{"id": "1", "tags": ["sea", "café"]}, {"id": "2", "title": "} ] [ {"}]
PHOTOS = [Photo(**record) for record in RECORDS]
LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)


def zipped(content, *names):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name in names or ["photos.jsonl"]:
            archive.writestr(name, content)
    return packed.getvalue()


@pytest.mark.parametrize("name", ["a.json", "a.JSONL", "a"])
@pytest.mark.parametrize(
    "content",
    [
        LINES,
        "\ufeff\n" + LINES.replace("\n", "\r\n\r\n"),
        LINES.replace("\n", "\r"),
        json.dumps(RECORDS),
        "\ufeff" + json.dumps(RECORDS, indent=2),
        "\n".join(json.dumps(record, indent=2) for record in RECORDS),
        *(pack(LINES.encode()) for pack in (gzip.compress, bz2.compress, lzma.compress, zipped)),
    ],
    ids=range(10),
)
def test_the_content_says_what_a_file_is(read, content, name):
    assert read(content, name) == PHOTOS


@pytest.mark.parametrize("content", ["", "\n", "[]", "[\n]\n"])
def test_an_empty_file_has_no_photos(read, content):
    assert read(content, "a.json") == []


def test_an_array_larger_than_the_window_keeps_its_line_numbers(survey, saved):
    records = [{"id": number, "title": "é" * 5_000} for number in range(1_000)] + [{"id": []}]
    found = survey(
        saved("[\n" + ",\n".join(json.dumps(one, ensure_ascii=False) for one in records) + "]", "a")
    )
    assert [photo.title for photo in found.photos] == ["é" * 5_000] * 1_000
    assert [rejection.line for rejection in found.rejections] == [1_002]


def test_other_names_are_understood(read):
    record = {
        "ID": 1,
        "Keywords": "sea; sky",
        "user": 7.0,
        "Caption": "Dusk",
        "lat": 1,
        "lng": "2",
        "Private": 1,
    }
    assert read(json.dumps(record), "a.jsonl") == [
        Photo(
            id="1", owner="7", description="Dusk", tags=["sea", "sky"], location=Location(1, 2), private=True
        )
    ]


def test_fields_reach_into_objects_and_lists(read):
    record = {"id": 1, "tags": ["wrong"], "by": {"nsid": "u7"}, "seen": [{"raw": "sea"}, {"raw": "sky"}]}
    photos = read(
        json.dumps(record) + '\n{"id": 2, "tags": ["wrong"]}',
        "a",
        fields={"owner": "by.nsid", "tags": "seen.raw"},
    )
    assert photos == [Photo(id="1", owner="u7", tags=["sea", "sky"]), Photo(id="2")]


def test_a_mapping_for_one_source_lapses_in_plain_records(survey, saved):
    found = survey(saved("id,Worte\n0,fog\n"), saved(LINES, "b.jsonl"), fields={"tags": "Worte"})
    assert found.photos == [Photo(id="0", tags=["fog"]), *PHOTOS]
    assert "does not apply" in found.notices[0]


def test_tags_under_an_unknown_name_are_not_passed_over(read, survey, saved):
    with pytest.raises(InputError, match=r"'worte'.*--field tags=COLUMN"):
        read('{"id": 1, "worte": ["sea"]}', "a.jsonl")
    found = survey(saved('{"id": 0, "lens": "50mm"}\n' + LINES, "a.jsonl"))
    assert found.photos == [Photo(id="0"), *PHOTOS]
    assert "not used: 'lens'" in found.notices[0]


def test_bad_lines_are_named_and_the_rest_go_on(survey, saved):
    oversized = json.dumps({"id": 9, "title": "x" * 2 * MAX_RECORD_BYTES})
    bad = ["oops", '{"id": 3', "[1]", oversized, '{"id": 4, "vectors": {"visual": [1, 2]}}']
    content = '{"id": 0, "vectors": {"visual": [1]}}\n' + "\n".join(bad) + "\n" + LINES
    found = survey(saved(content.encode() + b'{"id": "\xff"}\n', "a.jsonl"))
    assert [photo.id for photo in found.photos] == ["0", "1", "2"]
    assert [rejection.line for rejection in found.rejections] == [2, 3, 4, 5, 6, 9]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"nr": 1}\n' * 5_000, r"a.json:1: `id` is missing.*None of the first 100"),
        ("id,tags\n1,sea\n", "not JSON records: it starts 'id,tags"),
        (LINES.encode("utf-16"), "UTF-16"),
        ('[\n{"id": 1},\n{"id" 2}]', "a.json:3: not valid JSON"),
        (json.dumps({"total": 2, "photos": RECORDS}), "inside 'photos'"),
        ('[{"id": 1},', "ends before its array"),
        ('[{"a":' + "[" * 100_000, "not valid JSON"),
        (gzip.compress(LINES.encode())[:-9], "ended before"),
        (zipped(LINES, "a.jsonl", "b.jsonl"), "a zip archive of 2 files"),
        (zipped("", "[Content_Types].xml", "xl/workbook.xml"), "save the sheet as CSV"),
    ],
    ids=range(10),
)
def test_a_wrong_file_gives_one_error(survey, saved, content, message):
    with pytest.raises(InputError, match=message):
        survey(saved(content, "a.json"))


def test_a_missing_file_is_named(survey, tmp_path):
    with pytest.raises(InputError, match=r"none\.jsonl: No such file"):
        survey(tmp_path / "none.jsonl")


NAMES = st.sampled_from([*Record.__struct_fields__, "Tags", "lat", "lon", "visual", "type", "ispublic", "x"])
SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.text('[]{}",; 1/.-N')
VALUES = st.recursive(SCALARS, lambda inner: st.lists(inner) | st.dictionaries(NAMES, inner), max_leaves=6)


@given(st.lists(st.dictionaries(NAMES, VALUES, max_size=3), min_size=1, max_size=8))
def test_every_record_is_a_photo_or_a_rejection(survey, saved, records):
    content = "\n".join(json.dumps({"id": 1} | record) for record in records)
    try:
        found = survey(saved(content, "a.jsonl"), fields={"title": ""}, tag_separator=",")
    except TagrankError as error:
        assert "--" in str(error)  # It names the option that settles it.
    else:
        assert len(found.photos) + len(found.rejections) == len(records)


def test_awkward_records(survey, shared_data):
    found = survey(shared_data / "samples" / "awkward.jsonl")
    photos = {photo.id: photo for photo in found.photos}
    assert len(photos) == 15
    assert photos["year-as-number"].tags[0] == "2012"
    assert photos["one-tag-three-ways"].tags == ["Café"]
    assert photos["comma-inside"].tags == ["Doe, Jane", "portrait"]
    assert photos["looks-escaped"].tags == ["ciudadano", "100%", "c++", "a%20b"]
    assert photos["null-island"].location is None
    assert "9007199254740993" in photos
