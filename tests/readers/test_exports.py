"""Records as other programs export them."""

import json

import pytest

from tagrank_es.errors import InputError, RecordError
from tagrank_es.photo import Location
from tagrank_es.readers import ReadOptions, read_photos
from tagrank_es.readers.labels import read_labels
from tagrank_es.readers.layout import read_layout
from tagrank_es.readers.tables.rows import LOOK_AHEAD
from tests.readers.test_spellings import column


def tags_of(photos):
    return {photo.id: photo.tags for photo in photos}


@pytest.mark.parametrize(
    "tags",
    [
        [{"Name": "Sea", "Confidence": 99}, {"Name": "Doe, Jane"}],
        [{"id": "1", "raw": "Sea", "_content": "sea", "machine": False}, {"raw": "Doe, Jane", "by": None}],
        {"tag": [{"_content": "Sea"}, {"_content": "Doe, Jane"}]},
        ["Sea", None, {"title": "Doe, Jane"}],
    ],
)
def test_a_tag_that_is_an_object_gives_its_name(read, tags):
    for content in (
        json.dumps({"id": 0, "tags": tags}),
        column("tags", json.dumps(tags)),
        column("tags", repr(tags)),
    ):
        assert read(content, "a")[0].tags == ["Sea", "Doe, Jane"]


@pytest.mark.parametrize(
    "cell", ["[{'name': 'sea'}, {'na...", '["sea", "sk', "[{'x': 'sea'}]", "[('sea', 0.9)]"]
)
def test_pieces_of_a_list_are_never_tags(read, cell):
    with pytest.raises(RecordError, match=r"photos\.csv:2: .*tag"):
        read(column("tags", cell))


@pytest.mark.parametrize("name", ["keyword", "tags"])
def test_one_tag_a_row(read, name):
    rows = '1,sea,\n2,sea,\n1,golden hour,private\n2,owl,\n1,"Doe, Jane",public\n' + "2,owl,\n" * 3
    photos = read(f"photo_id,{name},privacy\n{rows}")
    assert tags_of(photos) == {"1": ["sea", "golden hour", "Doe, Jane"], "2": ["sea", "owl"]}
    assert [photo.private for photo in photos] == [True, False]


def test_the_rows_of_a_photo_may_lie_far_apart(read):
    rows = "".join(f"{number},{tag}\n" for tag in ("sea", "blue sky") for number in range(LOOK_AHEAD + 1))
    assert [photo.tags for photo in read("id,tag\n" + rows)] == [["sea", "blue sky"]] * (LOOK_AHEAD + 1)


def test_a_column_called_keyword_may_still_hold_lists(read):
    assert read(column("keyword", "sea, sky", "owl"))[0].tags == ["sea", "sky"]


def test_a_privacy_of_one_needs_its_meaning_told(read):
    table = column("privacy", 1, 5)
    with pytest.raises(RecordError, match="--field public=COLUMN"):
        read(table)
    assert [photo.private for photo in read(table, fields={"public": "privacy"})] == [False, True]
    assert [photo.private for photo in read(table, fields={"private": "privacy"})] == [True, True]


def test_elasticsearchs_bulk_requests_and_hits(survey, saved):
    lines = [
        *({"index": {"_id": "a"}}, {"tags": ["sea"]}, {"create": {}}, {"id": "b", "tags": ["sky"]}),
        *({"delete": {"_id": "a"}}, {"update": {"_id": "b"}}, {"doc": {"title": "Dusk"}}),
        {"_index": "photos", "_id": "c", "_source": {"keywords": ["owl"]}},
    ]
    found = survey(saved("\n".join(map(json.dumps, lines)), "a.ndjson"))
    assert tags_of(found.photos) == {"a": ["sea"], "b": ["sky"], "c": ["owl"]}
    assert [rejection.line for rejection in found.rejections] == [5, 7]


@pytest.mark.parametrize(
    ("usual", "stray"), [("sea sky sun sand", "sea 海，天"), ("sea,sky,sun,sand", "a;b")]
)
def test_one_stray_mark_does_not_put_the_separator_in_doubt(read, usual, stray):
    assert read(column("tags", *[usual] * 20, stray))[0].tags == ["sea", "sky", "sun", "sand"]


@pytest.mark.parametrize("between", [0, 1, 40])
def test_two_stray_quotes_do_not_swallow_the_rows_between(read, between):
    rows = "".join(f"p{number},owl,x\n" for number in range(between))
    with pytest.raises(InputError, match=r"photos\.csv:2: a quote opens here and closes"):
        read(f'id,tags,title\np1,sea,"12 inch\n{rows}p2,sky,pipe 5"\n')


def test_a_text_of_several_lines_is_no_stray_quote(read):
    text = "Dusk\nred, gold, and grey\nwind, rain, and spray"
    assert read(f'id,tags,title\n1,sea,"{text}"\n')[0].title == text


def test_one_missing_coordinate_costs_only_the_location(read):
    lines = "\n".join(
        json.dumps({"id": 1, "location": at}) for at in ({"lat": 5}, {"lat": None, "lon": 5}, {"lng": 5})
    )
    assert [photo.location for photo in read("id,lat,lon\n1,5,\n2,,5\n") + read(lines, "a")] == [None] * 5


@pytest.mark.parametrize(
    "content",
    [
        '"id"\t"tag"\t"grade"\n"1"\t"12"" vinyl"\t"5"\n',
        '"","id", "tag", "grade"\n"9","1", "12"" vinyl", "5"\n',
        '"id,tag,grade"\n"1,""12"""" vinyl"",5"\n',
        'id\ttag\tgrade\n1\t12" vinyl\t5\n',
    ],
)
def test_a_label_file_may_be_fully_quoted(saved, content):
    assert read_labels(saved(content)) == {"1": {'12" vinyl': 5}}


def test_the_layout_of_a_table(saved):
    table = saved('Spring\nFilename;Title;Keywords\na.jpg;"two\nlines";sea|sky\n;;\nb.jpg;;owl\n')
    layout = read_layout(str(table), ReadOptions())
    assert layout[:6] == (2, ["Filename", "Title", "Keywords"], ";", "utf-8", 2, "|")
    assert {line: photo.id for line, photo in layout.photos.items()} == {3: "a.jpg", 6: "b.jpg"}
    assert read_layout(str(saved("id,tag\n1,sea\n1,sky\n")), ReadOptions()).tag_separator == ""
    assert read_layout(str(saved('{"id": 1}', "a")), ReadOptions()) is None


def test_the_kinds_of_file_from_public_reports(survey, shared_data):
    def photos(name):
        found = survey(shared_data / "samples" / "reported" / name)
        assert not found.rejections
        return found.photos

    assert photos("apple-sidecar-gps")[0].location == Location(-33.45, -70.65)
    assert [photo.location for photo in photos("flickr-export")] == [
        (at := Location(56.0004, -3.3886)),
        None,
        at,
    ]
    assert [photo.private for photo in photos("privacy-column.jsonl")] == [False, True, True]
    counts = {
        "darktable-workflow-tags": [2, 2],
        "iptc-lossy-twin": [1, 1, 2],
        "joined-keywords": [7, 3, 3, 3],
        "png-raw-profile-xmp": [2],
        "one-tag-a-row.tsv": [3, 2],
        "python-dicts-in-cell.csv": [2, 1],
        "tag-objects.jsonl": [4, 3, 3],
        "bulk.ndjson": [2, 2],
        "space-tags-stray-mark.csv": [7] * 200 + [6],
    }
    assert {name: [len(photo.tags) for photo in photos(name)] for name in counts} == counts
    with pytest.raises(InputError, match=r"stray-quotes\.csv:3: "):
        photos("stray-quotes.csv")


def test_a_mistyped_path_to_the_privacy_is_refused(saved):
    file = saved(
        '{"id": 1, "tags": ["sea"], "flags": {"hidden": true}}\n{"id": 2, "flags": {}, "hidden": 0}\n',
        "a.jsonl",
    )
    photos = read_photos(file, options=ReadOptions(fields={"private": "flags.hidden"}))
    assert [photo.private for photo in photos] == [True, False]
    with pytest.raises(InputError, match="there is no such column"):
        list(read_photos(file, options=ReadOptions(fields={"private": "flags.hiden"})))
