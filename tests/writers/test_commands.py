"""The guards that every command shares, and `tagrank write` from end to end."""

import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from tagrank_es import Index, Settings, rank, read_photos
from tagrank_es.cli.outputs import spare_inputs
from tagrank_es.corrections import Correction
from tagrank_es.errors import SettingsError
from tagrank_es.sample.photos import sample_photos
from tagrank_es.writers.images.edit import Edit
from tagrank_es.writers.images.side_cars import edit_side_car

PHOTOS = [photo for photo in sample_photos() if photo.tags][:60]


@pytest.fixture
def pictures(tmp_path):
    for number, photo in enumerate(PHOTOS):
        xmp = edit_side_car(b"", Edit(photo.tags, []))
        Image.new("RGB", (8, 8)).save(tmp_path / f"{number:02}.jpg", xmp=xmp)
    return tmp_path


def rankings(source, **settings):
    ranked = rank(read_photos(source), Settings(vision=False, **settings))
    return [[tag.tag for tag in photo.tags if tag.source == "user"] for photo in ranked]


@pytest.mark.parametrize(
    "arguments",
    [
        "rank missing.jsonl -o out.xmp",
        "rank missing.jsonl -o out.xlsx",
        "extract missing.jsonl -o out.csv",
        "train missing.jsonl --labels missing.tsv -o model.parquet",
        "write missing.csv -o out.jsonl",
        "kibana -o out.ndjson.gz",
    ],
)
def test_a_wrong_ending_is_refused_before_any_input_is_read(tagrank, tmp_path, arguments):
    assert "cannot be written as" in tagrank(*arguments.split(), cwd=tmp_path, status=1).stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("command", "name"), [("rank", "a.csv"), ("extract", "a.jsonl"), ("write", "a.csv")])
def test_an_input_with_no_photos_leaves_a_good_output(tagrank, tmp_path, command, name):
    (tmp_path / "in.csv").write_text("id,tags\n")
    (tmp_path / name).write_text("good")
    assert "no photos" in tagrank(command, "in.csv", "-o", name, cwd=tmp_path, status=1).stderr
    assert (tmp_path / name).read_text() == "good"


def test_no_file_that_is_read_can_be_the_output(tmp_path):
    for name in ("a.jpg", "a.jpg.json", "a.xmp", "ranked.json", "keywords.csv"):
        (tmp_path / name).write_text('{"id": "1"}')
    (tmp_path / "link.jsonl").symlink_to("a.xmp")
    table, folder = tmp_path / "keywords.csv", str(tmp_path)
    for options in [
        {"output": table, "inputs": ["other", str(table)]},
        {"output": table, "corpus": (str(table),)},
        {"report": table, "labels": table},
        {"output": tmp_path / "ranked.json", "vision_model": folder},
        {"output": tmp_path / "a.jpg.json", "inputs": [folder]},
        {"output": tmp_path / "a.jpg.json", "inputs": [str(tmp_path / "a.jpg")]},
        {"output": tmp_path / "link.jsonl", "inputs": [folder]},
    ]:
        with pytest.raises(SettingsError, match="is an input"):
            spare_inputs(options)
    for name in ("ranked.json", "keywords.csv"):
        spare_inputs({"output": tmp_path / name, "inputs": [folder], "images": tmp_path})


def test_standard_input_cannot_be_the_output(tmp_path):
    (file := tmp_path / "a.jsonl").write_text('{"id": "1"}')
    with file.open() as stdin:
        command = [Path(sys.executable).with_name("tagrank"), "rank", "-", "-o", file]
        assert b"is an input" in subprocess.run(command, stdin=stdin, capture_output=True).stderr


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_output_survives_a_narrow_locale(tmp_path, encoding):
    (tmp_path / "a.csv").write_text("id,tags\n山,bär;東京\n", "utf-8")
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONIOENCODING": encoding}

    def output(*arguments):
        command = [Path(sys.executable).with_name("tagrank"), *arguments, "a.csv"]
        return subprocess.check_output(command, env=os.environ | locale, cwd=tmp_path)

    assert json.loads(output("rank"))["id"] == "山"
    assert "東京" in output("write").decode()
    shown = output("rank", "--format", "table")
    assert "東京".encode() in shown or rb"\u6771\u4eac" in shown


@pytest.mark.parametrize("options", [[], ["--in-place"]], ids=["side-cars", "in place"])
def test_writing_what_was_written_changes_nothing(tagrank, pictures, options):
    expected = rankings(pictures)
    tagrank("write", pictures, "--no-vision", *options)
    assert [photo.tags for photo in read_photos(pictures)] == expected == rankings(pictures)
    assert "0 files changed" in tagrank("write", pictures, "--no-vision", *options).stderr.split("; ")[1]


def test_a_dry_run_shows_what_would_be_added_and_removed(tagrank, pictures):
    done = tagrank("write", pictures, "--no-vision", "--dry-run", "--suggest", 1, "--min-score", 0.2)
    assert all(word in done.stdout for word in ("00.jpg.xmp\n  before:", "after:", "added:", "removed:"))
    assert not list(pictures.glob("*.xmp"))


def test_a_stock_table_comes_back_as_the_library_ranks_it(tagrank, tmp_path):
    rows = [[f"{photo.id}.jpg", photo.title, ", ".join(photo.tags), "01"] for photo in PHOTOS]
    with (table := tmp_path / "stock.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([["Filename", "Title", "Keywords", "Category"], *rows])
    expected = [[*row[:2], ", ".join(tags), "01"] for row, tags in zip(rows, rankings(table), strict=True)]
    tagrank("write", table, "--in-place")
    assert list(csv.reader(table.read_text("utf-8").splitlines()))[1:] == expected
    assert tagrank("write", table).stdout == table.read_text("utf-8")


def test_records_with_no_image_files_cannot_be_written_back(tagrank, tmp_path):
    (tmp_path / "a.jsonl").write_text('{"id": "1", "tags": ["dog"]}')
    assert "no photo comes from an image file" in tagrank("write", tmp_path / "a.jsonl", status=1).stderr


def test_what_an_index_stores_never_adds_or_removes_a_keyword(tagrank, es_url, new_index_name, tmp_path):
    index, photo = Index(es_url, new_index_name()), PHOTOS[0]
    index.ingest(PHOTOS)
    tagrank("rerank", "--es", es_url, "--index", index.name, "--min-score", 0.9, "--suggest", 3)
    index.correct(Correction("reject", id=photo.id, tag=photo.tags[0]))
    (table := tmp_path / "a.csv").write_text(f"id,tags\n{photo.id},{';'.join(photo.tags)}\n", "utf-8")
    header, row = tagrank("write", table, "--es", es_url, "--index", index.name).stdout.splitlines()
    assert (header, sorted(row.split(",")[1].split(";"))) == ("id,tags", sorted(photo.tags))
