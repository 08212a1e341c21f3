import bz2
from datetime import datetime
from urllib.parse import quote_plus, unquote_plus

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagrank_es.errors import InputError
from tagrank_es.photo import Location, Photo


def line(photo_id=1, layout=23, **cells):
    named = {
        "owner": "7@N00",
        "nickname": "anna",
        "taken": "2013-08-30 14:05:00.0",
        "uploaded": "1377871500",
        "device": "Canon",
        "title": "Forth+Bridge",
        "description": "Caf%C3%A9+100%25",
        "tags": "golden+hour,c%2B%2B,doe%2C+jane,sea,sky",
        "machine_tags": "geo%3Alat%3D56",
        "lon": "-3.25",
        "lat": "56.5",
        "accuracy": "16",
        "page": "https://example.org/page",
        "url": "https://example.org/1.jpg",
        **dict.fromkeys(["licence", "licence_url", "server", "farm", "secret", "original", "ending"], "x"),
        "kind": "0",
    }
    start = [str(photo_id)] if layout == 23 else ["0", str(photo_id), "4e2f7a"]
    return "\t".join([*start, *(named | cells).values()]) + "\n"


@pytest.mark.parametrize("layout", [23, 25])
@pytest.mark.parametrize(
    "pack", [bytes, bz2.compress, lambda text: b"\xef\xbb\xbf" + text[:-1] + b"\r\n\r\n"]
)
def test_both_layouts(read, layout, pack):
    assert read(pack(line(42, layout).encode()), "yfcc100m_dataset") == [
        Photo(
            id="42",
            owner="7@N00",
            title="Forth Bridge",
            description="Café 100%",
            tags=["golden hour", "c++", "doe, jane", "sea", "sky"],
            location=Location(56.5, -3.25),
            taken=datetime(2013, 8, 30, 14, 5),
            url="https://example.org/1.jpg",
        )
    ]


def test_what_is_missing_skipped_or_damaged(survey, saved):
    lines = [line(1, lat="", lon=""), line(2, lat="-1.0", lon="-1.0", taken="null"), line(3, kind="1")]
    found = survey(saved("".join([*lines, "4\tcut short\n", line(5, lat="north"), line(6, lat="91")])))
    assert [(photo.id, photo.location) for photo in found.photos] == [("1", None), ("2", None)]
    assert found.skipped == {"videos skipped": 1}
    assert [rejection.line for rejection in found.rejections] == [4, 5, 6]


@given(st.text(st.characters(codec="utf-8")).map(quote_plus) | st.text("%+=_ 2Cc3A9d0zé"))
def test_text_is_decoded_as_the_standard_library_does(read, title):
    assert read(line(title=title))[0].title == unquote_plus(title)


def test_autotags_join_across_shards_and_gaps(survey, saved):
    autotags = saved(
        "1\tdune:0.5100,farmer's market:0.8610\n2\tx:1\n3\tx:1\n4\t\n5\tsea+lion:0.5,cat:0\n", "autotags"
    )
    found = survey(saved(line(1) + line(2, kind="1")), saved(line(4) + line(5)), autotags=autotags)
    assert [photo.concepts for photo in found.photos] == [
        {"visual": {"dune": 0.51, "farmer's market": 0.861}},
        {},
        {"visual": {"sea lion": 0.5}},
    ]


def test_autotags_that_do_not_fit_are_named(survey, saved, tmp_path):
    photos = saved(line(1) + line(2))
    with pytest.raises(
        InputError, match=r"photos.csv:2: photo 2 is not in .*autotags, or not in the same order"
    ):
        survey(photos, autotags=saved("2\tsea:1\n1\tsky:1\n", "autotags"))
    with pytest.raises(InputError, match=r"^\S+nowhere: No such file"):
        survey(photos, autotags=tmp_path / "nowhere")
    (rejection,) = survey(photos, autotags=saved("1\tsea:1\n2\tsky\n", "autotags")).rejections
    assert "autotags:2: not autotags" in rejection.cause


def test_the_papers_selection(survey, saved):
    lines = [
        line(1, tags="a,b,c,d"),
        line(2, description=""),
        line(3, lat="", lon=""),
        line(4),
        line(5),
        line(6),
    ]
    autotags = "".join(f"{number}\t{'' if number == 4 else 'sea:0.9'}\n" for number in range(1, 8))
    found = survey(
        saved("".join(lines) + line(7, owner="8@N00")), autotags=saved(autotags), paper_selection=True
    )
    assert [photo.id for photo in found.photos] == ["5", "7"]
    assert list(found.skipped.values()) == [1] * 5


@pytest.mark.parametrize("layout", [23, 25])
def test_real_lines(survey, shared_data, layout):
    path = shared_data / "samples" / "yfcc" / f"dataset-{layout}-columns.tsv"
    rows = [row.split("\t") for row in path.read_text().splitlines()]
    found = survey(path)
    assert len(found.photos) + found.skipped["videos skipped"] == len(rows)
    for photo, row in zip(found.photos, (row[layout - 23 :] for row in rows if row[-1] == "0"), strict=True):
        assert (photo.owner, photo.title, photo.description) == (row[1], *map(unquote_plus, row[6:8]))
        assert photo.tags == [unquote_plus(tag) for tag in row[8].split(",") if tag]
        assert photo.location == (
            None if row[10] in ("", "-1.0") else Location(float(row[11]), float(row[10]))
        )
