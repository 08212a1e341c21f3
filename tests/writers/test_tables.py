"""A table comes back with just its keywords reordered."""

import csv
import gzip
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagrank_es.errors import InputError, SettingsError
from tagrank_es.readers import ReadOptions, read_photos
from tagrank_es.settings import Settings
from tagrank_es.writers.tables import write_table
from tests.writers.rankings import backwards


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("tables")


def rewritten(folder, content, options=None, remove=(), suggest=(), **more):
    source, output = folder / "in.csv", folder / "out.csv"
    source.write_bytes(content)
    photos = read_photos(source, options=options, on_reject=print)
    write_table(
        source, [backwards(photo, remove, suggest) for photo in photos], output, options=options, **more
    )
    return output.read_bytes()


@pytest.mark.parametrize(
    ("table", "before", "after"),
    [
        ('Filename,Title,Keywords,Category,Releases\r\na.jpg, Heron ,"{}",01,\r\n', "x, y z, w", "w, y z, x"),
        ('\ufeff"Filename","Description","Keywords","Editorial"\n"a.jpg","A\n""b""","{}","no"', "x,y", "y,x"),
        ("My export\n\nid;price;tags\n\n1;=1+1;{}\n;;\n2;1,50;\n", "x|é|z", "z|é|x"),
        ('id\ttitle\ttags\r1\t"Big" sky\t{}\r', "x;y", "y;x"),
        ('id,tags\n1,"{}"\n2,"a, b",too,long\n', 'x, ""Doe, Jane"", y', 'y, ""Doe, Jane"", x'),
        ('id,tags\n1,"{}"\n', "Dog, cat, dog", "cat, Dog, dog"),
        ('id,tags\n1,"{}"\n', "['x', 'y, z']", "['y, z', 'x']"),
        ('id,tags\n1,"{}"\n', '[""x"", ""é""]', '[""é"", ""x""]'),
        ('id,tags\n1,"{}"\n', "{x,y}", "{y,x}"),
        ("id,tags\n1,{}\n2,NULL\n", "w x y z", "z y x w"),
        ('id,tags\n1,"{}"\n', "x, y, =1+1", "y, =1+1, x"),
    ],
)
def test_every_byte_stays_but_for_the_order_of_the_keywords(folder, table, before, after):
    options = ReadOptions(tag_separator=" ") if "NULL" in table else None
    assert rewritten(folder, table.format(before).encode(), options) == table.format(after).encode()


@pytest.mark.parametrize(
    ("encoding", "named", "mark"),
    [("cp1252", "cp1252", ""), ("utf-16-le", "utf-16", "\ufeff"), ("utf-16-be", "utf-16", "\ufeff")],
)
def test_the_encoding_stays(folder, encoding, named, mark):
    table = mark + "id;tags\r\n1;{}\r\n"
    written = rewritten(folder, table.format("café,bär").encode(encoding), ReadOptions(encoding=named))
    assert written == table.format("bär,café").encode(encoding)


CELL = st.text('ab ,;"\n', max_size=5)
KEYWORDS = st.lists(st.from_regex("k[a-c ;]{0,2}z", fullmatch=True), min_size=1, max_size=4, unique=True)


@given(
    st.lists(st.tuples(CELL, KEYWORDS, CELL), min_size=1, max_size=4), st.sampled_from(",;\t"), st.booleans()
)
def test_a_table_is_as_its_own_writer_would_have_saved_it(folder, rows, delimiter, quote_all):
    def saved(order):
        table = csv.writer(text := io.StringIO(), delimiter=delimiter, quoting=int(quote_all))
        table.writerow(["id", "note", "keywords", "more"])
        table.writerows(
            [n, note, ", ".join(tags[::order]), more] for n, (note, tags, more) in enumerate(rows)
        )
        return text.getvalue().encode()

    assert rewritten(folder, saved(1), ReadOptions(tag_separator=",")) == saved(-1)


def test_suggested_and_doubtful_keywords_get_columns_which_a_second_run_adds_to(folder):
    settings = Settings(suggest=1, min_score=0.2)
    first = rewritten(folder, b"id,tags,n\n1,x;y;z,7\n", remove=["y"], suggest=["=s"], settings=settings)
    assert first == b"id,tags,n,suggested_keywords,doubtful_keywords\n1,z;x,7,'=s,y\n"
    second = rewritten(folder, first, remove=["x"], suggest=["=s"], settings=settings)
    assert second == b"id,tags,n,suggested_keywords,doubtful_keywords\n1,z,7,'=s,y;x\n"


def test_suggestions_join_the_keywords_when_asked(folder):
    written = rewritten(
        folder, b"id,tags\n1,x;y\n", suggest=["s"], settings=Settings(suggest=1), added_tags=True
    )
    assert written == b"id,tags\n1,y;x;s\n"


def test_rows_of_one_id_each_keep_their_own_keywords(folder):
    assert rewritten(folder, b"id,tags\n1,a;x;y\n1,x;y;b\n") == b"id,tags\n1,y;x;a\n1,b;y;x\n"


def test_a_cell_of_objects_stays_and_is_reported(folder):
    table, rejections = b"id,tags\n1,\"[{'name': 'x'}, {'name': 'y'}]\"\n2,x;y\n", []
    assert rewritten(folder, table, on_reject=rejections.append) == table.replace(b"x;y", b"y;x")
    assert [rejection.line for rejection in rejections] == [2]


def test_a_compressed_table_can_be_replaced_and_a_dry_run_leaves_it(tmp_path):
    (table := tmp_path / "a.csv.gz").write_bytes(gzip.compress(b"id,tags\n1,x;y\n"))
    ranked = list(map(backwards, read_photos(table)))
    assert write_table(table, ranked, table, dry_run=True) == [(table, "1", ["x", "y"], ["y", "x"])]
    assert gzip.decompress(table.read_bytes()) == b"id,tags\n1,x;y\n"
    write_table(table, ranked, table)
    assert gzip.decompress(table.read_bytes()) == b"id,tags\n1,y;x\n"


def test_what_cannot_come_back_as_a_table_is_refused(folder):
    with pytest.raises(InputError, match="nothing to reorder"):
        rewritten(folder, b"id,tag\n1,x\n1,y\n2,x\n2,z\n", ReadOptions(tag_separator=""))
    with pytest.raises(InputError, match="no photos"):
        (folder / "out.csv").write_text("good")
        rewritten(folder, b"id,tags\n")
    with pytest.raises(SettingsError, match=r"as \.jsonl"):
        write_table(folder / "in.csv", [], folder / "out.jsonl")
