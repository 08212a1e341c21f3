import gzip
import json
import os
import pty
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import msgspec
import pytest

import tagrank_es
from tagrank_es.runtime.files import replacing

GOOD = '{"id": "a", "tags": ["nikon", "dog"]}\n{"id": "b", "tags": ["dog"]}\n'


def parse(text):
    return [json.loads(line) for line in text.splitlines()]


def tags_by_id(text):
    return {photo["id"]: [tag["tag"] for tag in photo["tags"]] for photo in parse(text)}


@pytest.fixture(scope="module")
def sample(tagrank, tmp_path_factory):
    path = tmp_path_factory.mktemp("sample") / "sample.jsonl"
    tagrank("sample", "-o", path)
    return path


def test_the_program_and_the_library_agree(tagrank, sample):
    expected = msgspec.to_builtins(list(tagrank_es.rank(tagrank_es.read_photos(sample))))
    assert parse(tagrank("rank", sample).stdout) == expected


def test_only_and_corpus_give_the_scores_of_the_whole_run(tagrank, sample, tmp_path):
    whole = tagrank("rank", sample, "--method", "vote").stdout.splitlines()
    (tmp_path / "ids").write_text("3\r\n\r\n1\r\nnowhere\r\n")
    some = tagrank("rank", sample, "--method", "vote", "--only", tmp_path / "ids", status=3)
    assert some.stdout.splitlines() == [whole[0], whole[2]]
    assert "no photo has the id 'nowhere'" in some.stderr
    first = sample.read_text().splitlines()[0]
    assert tagrank("rank", "-", "--method", "vote", "--corpus", sample, stdin=first).stdout == whole[0] + "\n"


def test_bad_records_are_named_and_the_good_ones_ranked(tagrank, tmp_path):
    bad = '{"id": "c", "tags": [\n{"id": "d", "location": {"lat": 99, "lon": 0}}\n'
    lines = GOOD + bad + '{"id": "a", "tags": ["cat"]}\n'
    (tmp_path / "in.jsonl.gz").write_bytes(gzip.compress(lines.encode()))
    done = tagrank("rank", "in.jsonl.gz", status=3, cwd=tmp_path)
    assert tags_by_id(done.stdout) == {"b": ["dog"], "a": ["cat"]}
    assert "in.jsonl.gz:3: " in done.stderr
    assert "in.jsonl.gz:4: " in done.stderr
    assert done.stderr.endswith(
        "2 photos ranked; 2 rejected; 1 replaced by a later record with the same id\n"
    )


def test_a_failed_run_leaves_the_old_output(tagrank, sample, tmp_path):
    output = tmp_path / "out.jsonl"
    output.write_text("good")
    assert "needs an index" in tagrank("rank", sample, "--retriever", "mlt", "-o", output, status=1).stderr
    with pytest.raises(KeyboardInterrupt), replacing(output) as stream:
        stream.write(b"half")
        raise KeyboardInterrupt
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out.jsonl", "good")]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.jsonl"], "missing.jsonl: No such file"),
        (["-", "-k", "1001"], "k must be from 1 to 1,000"),
        (["-", "--modalities", "smell"], "modality must be one of"),
        (["-", "--min-score", "50"], "from 0 to 1"),
        (["-", "--min-score", "nan", "--method", "vote"], "must be a number"),
        (["-", "-o", "no/such/folder.jsonl"], "no/such/folder.jsonl: No such file"),
    ],
)
def test_a_mistake_gets_one_line(tagrank, arguments, cause):
    (line,) = tagrank("rank", *arguments, stdin=GOOD, status=1).stderr.splitlines()
    assert cause in line


@pytest.mark.parametrize(
    "command",
    ["rank mine", "rank - --corpus mine", "rank - --only mine", "extract mine", "train - --labels mine"],
)
def test_no_command_writes_over_a_file_that_it_reads(tagrank, tmp_path, command):
    (tmp_path / "mine").write_text(GOOD)
    (tmp_path / "alias.jsonl").symlink_to("mine")
    refused = tagrank(*command.split(), "-o", "alias.jsonl", stdin=GOOD, cwd=tmp_path, status=1)
    assert "alias.jsonl is an input" in refused.stderr
    assert (tmp_path / "mine").read_text() == GOOD


def test_min_score_says_what_it_removed(tagrank):
    done = tagrank("rank", "-", "--min-score", "0.2", stdin=GOOD)
    assert [tag["tag"] for tag in parse(done.stdout)[0]["removed"]] == ["nikon"]
    assert "1 tags removed as noise" in done.stderr


def test_a_terminal_gets_a_table_that_tags_cannot_steer():
    ours, theirs = pty.openpty()
    program = [Path(sys.executable).with_name("tagrank"), "rank", "-", "--method", "vote"]
    subprocess.run(program, input=b'{"id": "a", "tags": ["\\u001b[2J", "dog"]}', stdout=theirs, check=True)
    lines = os.read(ours, 999).decode().splitlines()
    assert [line.split()[:3] for line in lines[2:4]] == [
        ["\\x1b[2J", "dog", "0.00"],
        ["dog", "\\x1b[2J", "-"],
    ]


def test_explain_names_votes_priors_and_weights(tagrank, sample):
    text = tagrank("explain", "1", sample, "--method", "vote").stdout
    assert "Votes: visual " in text
    assert "visual: 50 voters, weight 0." in text
    assert "no photo has the id 'x'" in tagrank("explain", "x", sample, status=1).stderr


@pytest.mark.parametrize("method", ["vote", "learned"])
def test_the_awkward_records(tagrank, shared_data, method):
    source = shared_data / "samples" / "awkward.jsonl"
    ranked = tags_by_id(tagrank("rank", source, "--method", method).stdout)
    typed = {str(record["id"]): list(map(str, record["tags"])) for record in parse(source.read_text())}
    typed["one-tag-three-ways"] = typed["one-tag-three-ways"][:1]
    typed["dots"] += ["st. bernard"] if method == "vote" else []
    assert {name: sorted(tags) for name, tags in ranked.items()} == {
        name: sorted(tags) for name, tags in typed.items()
    }
    assert ranked["machine-tags"][0] == "tower"


def test_importing_the_library_loads_nothing_heavy():
    check = "import sys, tagrank_es; assert not {'numpy', 'numba', 'elasticsearch'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)
    assert all(callable(getattr(tagrank_es, name)) for name in tagrank_es.__all__)


def test_the_version_is_that_of_the_package(tagrank):
    assert tagrank("--version").stdout == f"tagrank {version('tagrank-es')}\n"
