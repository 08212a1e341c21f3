import pytest

from tagrank_es.errors import InputError
from tagrank_es.readers.labels import are_judgements, read_labels

CLEAN = {"007": {"dog": 5, 'say "hi"': 1}, "8": {"été": 3}}


def read(tmp_path, text):
    path = tmp_path / "labels.tsv"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_labels(path)


@pytest.mark.parametrize(
    "text",
    [
        'id\ttag\tgrade\n007\tdog\t5\n007\tsay "hi"\t1\n8\tété\t3\n',
        '\ufeffGrade,ID,Tag,note\r\n5,007,Dog,\r\n,,,\r\n1,007,"say ""hi""",odd\r\n\r\n3.0,8,E\u0301TÉ\r\n',
        'Our labels;;\n\n"id";"tag";"grade"\n007; dog ;5\n007;DOG;5\n007;"say ""hi""";1\n8;été;3,0',
    ],
)
def test_files_as_people_save_them(tmp_path, text):
    assert read(tmp_path, text) == CLEAN


def test_a_quote_opens_nothing_in_a_tsv(tmp_path):
    labels = read(tmp_path, 'id\ttag\tgrade\n1\t"open\t0\n1\tshut"\t1\n')
    assert labels == {"1": {'"open': 0, 'shut"': 1}}
    assert are_judgements(labels) and not are_judgements(CLEAN)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1,dog,5\n", ":1: a header must name"),
        ("id,tag,grade,grade\n", ":1: two columns are named grade"),
        ("id,tag,grade\n", "no labels"),
        ("title\nid,tag,grade\n\n1,dog,6\n", ":4: the grade is '6'"),
        ("id,tag,grade\n1,dog\n", ":2: the grade is empty"),
        ("id,tag,grade\n1,,4\n", ":2: the tag is empty"),
        ("id,tag,grade\n1,paris, france,4\n", ":2: 4 cells under 3 columns"),
        ("id,tag,grade\n1,dog,4\n1,Dog,2\n", ":3: 'dog' of photo '1' already has the grade 4"),
        ("id,tag,grade\n1,dog,0\n1,cat,3\n", ":2: a 0, but line 3 has a 3"),
        (b"id,tag,grade\n1,\xe9t\xe9,4\n", "not UTF-8"),
    ],
)
def test_faults_name_the_line_and_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, text)
