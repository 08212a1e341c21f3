import csv
import gzip
import json
import re

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagrank_es.errors import InputError, SettingsError
from tagrank_es.readers import ReadOptions, read_photos
from tagrank_es.records import parse_record
from tagrank_es.results import RankedPhoto, RankedTag
from tagrank_es.settings import Settings
from tagrank_es.writers import ranked_frame, write_ranked, write_records
from tagrank_es.writers.terminal import printable

TAGS = [
    RankedTag("sea", 0.9, "user", "subject"),
    RankedTag("boat", 0.8, "suggested", "subject"),
    RankedTag("Doe, Jane", None, "user", "person"),
]
RANKED = [RankedPhoto("1", TAGS, [RankedTag("nikon", 0.1, "user", "gear")]), RankedPhoto("2", [])]

TEXT = st.text(st.characters(codec="utf-8"), max_size=8)
MODALITY = st.sampled_from(["visual", "geo"])
RECORDS = st.fixed_dictionaries(
    {"id": TEXT.filter(str.strip)},
    optional={
        **dict.fromkeys(
            ["owner", "title", "description", "url"], TEXT | st.sampled_from(["NULL", "nan", "-"])
        ),
        "tags": st.lists(TEXT, max_size=4),
        "location": st.fixed_dictionaries({"lat": st.floats(-90, 90), "lon": st.floats(-180, 180)}),
        "concepts": st.dictionaries(
            MODALITY, st.dictionaries(TEXT, st.floats(0.01, 9), min_size=1).filter(all)
        ),
        "vectors": st.dictionaries(
            MODALITY, st.tuples(*[st.floats(width=32, allow_nan=False, allow_infinity=False)] * 2)
        ),
        "vector_model": st.just("a/model"),
        "taken": st.datetimes(),
        "private": st.booleans(),
    },
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("output")


def comparable(photo):
    return msgspec.structs.replace(photo, vectors={name: one.tolist() for name, one in photo.vectors.items()})


@pytest.mark.parametrize("name", ["a.jsonl", "a.jsonl.gz", "a.jsonl.xz", "a.parquet"])
@given(records=st.lists(RECORDS, min_size=1, max_size=3))
def test_records_read_back_equal(folder, name, records):
    photos = list(map(parse_record, records))
    write_records(photos, folder / name)
    assert list(map(comparable, read_photos(folder / name))) == list(map(comparable, photos))


def test_records_do_not_go_into_a_table(tmp_path):
    with pytest.raises(SettingsError, match=r"cannot be written as \.csv"):
        write_records([], tmp_path / "a.csv")


def test_json_lines_and_parquet_hold_the_same(tmp_path):
    write_ranked(RANKED, tmp_path / "a.jsonl.gz")
    write_ranked(RANKED, tmp_path / "a.PARQUET")
    lines = [
        json.loads(line) for line in gzip.decompress((tmp_path / "a.jsonl.gz").read_bytes()).splitlines()
    ]
    assert lines[0]["tags"][2] == {"tag": "Doe, Jane", "score": None, "source": "user", "kind": "person"}
    assert pq.read_table(tmp_path / "a.PARQUET").to_pylist() == [{"removed": []} | line for line in lines]


def test_a_table_holds_the_owners_keywords_best_first(tmp_path):
    write_ranked(RANKED, tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_bytes() == b'id,keywords\r\n1,"sea, ""Doe, Jane"""\r\n2,\r\n'
    write_ranked(RANKED, tmp_path / "a.tsv", added_tags=True)
    assert [photo.tags for photo in read_photos(tmp_path / "a.tsv")] == [["sea", "boat", "Doe, Jane"], []]


def ranked(photo_id, tags):
    return [RankedPhoto(photo_id, [RankedTag(tag, 1, "user", "other") for tag in tags])]


@given(st.lists(st.from_regex(r'a[ab ,;|"]{0,4}b', fullmatch=True), unique=True))
def test_keywords_read_back_whole(folder, tags):
    write_ranked(ranked("1", tags), folder / "a.csv")
    assert next(read_photos(folder / "a.csv", options=ReadOptions(tag_separator=","))).tags == tags


HOSTILE = st.text('=+-@ \t\r\n,;"a', min_size=1, max_size=5)


@pytest.mark.parametrize("name", ["a.csv", "a.tsv"])
@given(photo_id=HOSTILE, tags=st.lists(HOSTILE, max_size=3))
def test_no_cell_is_a_formula_whatever_delimiter_opens_it(folder, name, photo_id, tags):
    write_ranked(ranked(photo_id, tags), folder / name)
    for delimiter in ",;\t":
        with (folder / name).open(newline="") as table:
            cells = [cell for row in csv.reader(table, delimiter=delimiter) for cell in row]
        assert not any(re.match("[-+=@]", cell) for cell in cells)


def test_only_a_keyword_that_starts_a_cell_is_marked(tmp_path):
    write_ranked(ranked("1", ["=1+1", "@home"]), tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text().splitlines()[1] == '1,"\'=1+1, @home"'


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv.gz", "a.parquet"])
def test_a_failed_run_leaves_the_old_file(tmp_path, name):
    def failing():
        yield from RANKED
        raise KeyboardInterrupt

    (tmp_path / name).write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_ranked(failing(), tmp_path / name)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_terminal_gets_a_table_that_cannot_steer_it(capsys, monkeypatch):
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    write_ranked(ranked("1", ["\x1b[2Jsea"]), None)
    assert capsys.readouterr().out.splitlines()[2].split() == ["\\x1b[2Jsea", "1.00", "other"]
    assert printable("café") == "café"


def test_the_table_shows_the_owners_order_beside_the_ranked_one(capsys):
    wide = ranked("3", ["東京", "e\u0301t"])
    typed = [["nikon", "Doe, Jane", "sea"], [], ["e\u0301t", "東京"]]
    write_ranked(RANKED + wide, None, format="table", typed=typed)
    assert capsys.readouterr().out.split("\n") == [
        "1",
        "  Owner's order  Ranked         Score  Kind",
        "  nikon          sea             0.90  subject",
        "  Doe, Jane      boat            0.80  subject  (suggested)",
        "  sea            Doe, Jane          -  person",
        "                 nikon           0.10  gear     (removed)",
        *["", "2", "  (no tags)", "", "3"],
        "  Owner's order  Ranked         Score  Kind",
        "  e\u0301t" + " " * 13 + "東京" + " " * 12 + "1.00  other",
        "  東京" + " " * 11 + "e\u0301t" + " " * 14 + "1.00  other",
        *["", ""],
    ]


def test_suggested_and_doubtful_keywords_get_columns_of_their_own(tmp_path):
    write_ranked(RANKED, tmp_path / "a.csv", settings=Settings(suggest=1, min_score=0.2))
    assert (tmp_path / "a.csv").read_text().splitlines() == [
        "id,keywords,suggested_keywords,doubtful_keywords",
        '1,"sea, ""Doe, Jane""",boat,nikon',
        "2,,,",
    ]
    assert next(read_photos(tmp_path / "a.csv")).tags == ["sea", "Doe, Jane"]


@pytest.mark.parametrize("library", ["pandas", "polars", "pyarrow"])
def test_a_frame_is_of_the_kind_that_was_given(library):
    module = pytest.importorskip(library)
    like = module.table({"id": []}) if library == "pyarrow" else module.DataFrame()
    frame = ranked_frame(iter(RANKED), like)
    assert type(frame) is type(like)
    assert pa.table(frame).to_pylist() == [{"removed": []} | msgspec.to_builtins(photo) for photo in RANKED]
    assert ranked_frame([], like).shape == (0, 3)


@pytest.mark.parametrize("name", ["a.jsonl", "a.jsonl.gz", "a.parquet"])
@pytest.mark.parametrize("write", [write_ranked, write_records])
def test_no_photos_never_replace_a_file_with_content(tmp_path, write, name):
    (tmp_path / name).write_text("good")
    with pytest.raises(InputError, match="no photos"):
        write(iter([]), tmp_path / name)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["good"]


@pytest.mark.parametrize("name", ["a.xmp", "a.XLSX", "a.xlsx.gz", "a.jsonl.zst", "a.zip", "a.jpg"])
def test_an_ending_that_promises_another_format_is_refused(tmp_path, name):
    with pytest.raises(SettingsError, match="cannot be written as"):
        write_ranked(RANKED, tmp_path / name)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["ranked", "a.json", "a.ndjson", "a.txt", "a.out", "run.2024-01"])
def test_any_other_ending_gives_json_lines(tmp_path, name):
    write_ranked(RANKED, str(tmp_path / name))
    assert [json.loads(line)["id"] for line in (tmp_path / name).read_text().splitlines()] == ["1", "2"]


def test_a_format_may_not_contradict_the_ending(tmp_path):
    with pytest.raises(SettingsError, match="asks for csv"):
        write_ranked(RANKED, tmp_path / "a.csv", format="table")
