import json

import polars as pl
import pytest
from PIL import Image

from tagrank_es import InputError, ReadOptions, Settings, read_photos
from tagrank_es.evaluation.evaluate import evaluate as evaluate_methods
from tagrank_es.sample.photos import sample_photos
from tagrank_es.writers import write_records


@pytest.fixture
def folder(tmp_path):
    """The sample, with the last tag of some photos graded as the only good one."""
    photos = list(sample_photos())
    write_records(photos, tmp_path / "<b>photos.jsonl")
    rows = [f"{p.id}\t{tag}\t{5 if tag == p.tags[-1] else 1}" for p in photos[:30] for tag in p.tags]
    (tmp_path / "grades.tsv").write_text("\n".join(["id\ttag\tgrade", *rows, "<script>\tdog\t5"]))
    (tmp_path / "judged.csv").write_text(f"id,tag,grade\n{photos[0].id},{photos[0].tags[0]},1")
    return tmp_path


@pytest.fixture
def evaluate(tagrank, folder):
    return lambda line, status=0: tagrank(
        "evaluate", "<b>photos.jsonl", *line.split(), status=status, cwd=folder
    )


def test_tables_and_report(evaluate, folder):
    done = evaluate("--labels grades.tsv --judged judged.csv --second-labels grades.tsv --report out.html")
    for expected in (
        "30 graded photos",
        "MAP",
        "NDCG@3",
        "Noise level",
        "Coverage",
        "kappa",
        "learned",
        "prw",
    ):
        assert expected in done.stdout
    assert "does not allow nvlv" in done.stderr and "'<script>', are not in the input" in done.stderr
    page = (folder / "out.html").read_text()
    assert page.count("<svg") == 4 and "k = 500" in page
    assert "&lt;script&gt;" in page and "<script" not in page and "<b>" not in page


def test_without_labels_it_plants_and_hides(evaluate):
    measures = json.loads(evaluate("--methods nvvc,owner-order --json").stdout)["measures"]
    planted = measures["planted"]["methods"]
    assert planted["nvvc"]["mean"] > 0.7 and planted["owner-order"]["mean"] == pytest.approx(0.5, abs=0.15)
    assert list(measures["hidden_p@5"]["methods"]) == ["nvvc"]


def test_judgements_given_as_labels_measure_search(evaluate):
    measures = json.loads(evaluate("--labels judged.csv --method owner-order --json").stdout)["measures"]
    assert {name: list(found["methods"]) for name, found in measures.items()} == {"map": ["owner-order"]}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("--methods best", "method must be one of"),
        ("--labels grades.tsv --method nvlv --report out.html", "nvlv needs `vectors.visual`"),
        ("--judged grades.tsv", "--judged takes 0 and 1"),
        ("--queries grades.tsv --labels grades.tsv", "measure either search"),
        ("--qrels grades.tsv", "--qrels needs --topics"),
        ("--report grades.tsv", "must end in .html"),
    ],
)
def test_refusals(evaluate, folder, line, cause):
    assert cause in evaluate(line, status=1).stderr
    assert not (folder / "out.html").exists()


def test_the_library_takes_a_frame_and_labels_in_a_dictionary():
    frame = pl.DataFrame({"id": ["1", "2"], "tags": [["nikon", "Dog"], ["2013", "dog"]]})
    found = evaluate_methods(frame, labels={1: {"DOG": 5, "nikon": 1}}, methods="owner-order")
    assert found.measures["p@1"].methods["owner-order"].mean == 0 and not found.warnings
    assert "1 graded photos" in found.text() and "<svg" in found.html()
    with pytest.raises(InputError, match="labels: give grades"):
        evaluate_methods(frame, labels={"1": {"dog": 5, "nikon": 0}})


def test_image_files_are_read_as_rank_reads_them(tmp_path):
    for number, colour in enumerate(["red", "red", "blue"]):
        Image.new("RGB", (32, 32), colour).save(tmp_path / f"{number}.jpg")
    rows = [f"{number},{number}.jpg,{tags}" for number, tags in enumerate(["sea;rose", "rose", "sea"])]
    (tmp_path / "photos.csv").write_text("\n".join(["id,image,tags", *rows]))
    photos = read_photos(tmp_path / "photos.csv", options=ReadOptions(images=tmp_path, tag_separator=";"))
    found = evaluate_methods(photos, Settings(k=1), labels={"0": {"rose": 5, "sea": 1}}, methods=["nvlv"])
    assert found.measures["ndcg"].methods["nvlv"].mean == 1
