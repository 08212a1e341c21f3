import csv
import io
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagrank_es.errors import InputError, RecordError, SettingsError
from tagrank_es.photo import Location, Photo
from tagrank_es.readers import ReadOptions

HEADER = "id,owner,title,tags,lat,lon,taken,private\n"
FIRST = '007,anna,"Dusk, Forth","bridge, golden hour",56.5,-3.25,2013-08-30T14:05:00,false\n'
SECOND = "8,ben,Café,fog,,,2014-02-03,true\n"
CLEAN = HEADER + FIRST + SECOND
PHOTOS = [
    Photo(
        id="007",
        owner="anna",
        title="Dusk, Forth",
        tags=["bridge", "golden hour"],
        location=Location(56.5, -3.25),
        taken=datetime(2013, 8, 30, 14, 5),
    ),
    Photo(id="8", owner="ben", title="Café", tags=["fog"], taken=datetime(2014, 2, 3), private=True),
]
SAVINGS = {
    "clean": CLEAN,
    "byte order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "empty rows": "\n\n" + HEADER + ",,,,,,,\n" + FIRST + " \n" + SECOND + "\n",
    "title": 'Photo list,,,\n"Exported, by hand"\n\n' + CLEAN,
    "sep line": "sep=,\n" + CLEAN,
    "repeated header": HEADER + FIRST + HEADER + SECOND,
    "trailing delimiter": CLEAN.replace("\n", ",\n"),
    "unnamed first column": "," + HEADER + "0," + FIRST + "1," + SECOND,
    "spaces after commas": HEADER.replace(",", ", ") + FIRST.replace(',"', ', "') + SECOND.replace(",", ", "),
    "other names": "File Name,USER,Headline,Keywords,Latitude (°),LNG,Date Taken,Is_Private\n"
    + FIRST
    + SECOND,
    "German spreadsheet": HEADER.replace(",", ";")
    + "007;anna;Dusk, Forth;bridge|golden hour;56,5;-3,25;30.08.2013 14:05;0\n"
    + "8;ben;Café;fog;;;03.02.2014;1\n",
    "database dump": HEADER.replace(",", "\t")
    + '007\tanna\tDusk, Forth\t{bridge,"golden hour"}\t56.5\t-3.25\t2013-08-30 14:05:00+01\tf\n'
    + "8\tben\tCafé\t{fog}\t\\N\t\\N\t2014-02-03\tt\n",
}


@pytest.mark.parametrize("saving", SAVINGS)
def test_other_savings_give_the_same_photos(read, saving):
    assert read(SAVINGS[saving]) == PHOTOS


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_another_encoding_is_refused_until_it_is_named(read, encoding):
    with pytest.raises(InputError, match=r"photos.csv:\d: not UTF-8 text.*--encoding"):
        read(CLEAN.encode(encoding))
    assert read(CLEAN.encode(encoding), encoding=encoding) == PHOTOS


text = st.text(st.characters(codec="utf-8", exclude_categories=["Cc"]) | st.sampled_from(',;"|\t\n'))


@given(st.lists(text, min_size=1, max_size=5), st.sampled_from(",;\t|"))
def test_any_title_survives_any_delimiter(read, middles, delimiter):
    titles = [f"<{middle}>".replace("\ufeff", "") for middle in middles]
    table = io.StringIO()
    csv.writer(table, delimiter=delimiter).writerows([("id", "title"), *enumerate(titles)])
    assert [photo.title for photo in read(table.getvalue())] == titles


def test_rows_go_on_after_a_stray_quote(survey, saved):
    found = survey(saved('id,title\n1,"Best" day\n2,"a, b"\n'))
    assert ([photo.title for photo in found.photos], found.rejections[0].line) == (["a, b"], 2)


def test_a_quote_in_unquoted_tsv_is_a_character(read):
    assert read('id\ttitle\n1\t"Best" day\n')[0].title == '"Best" day'


def test_bad_rows_are_named_by_line_and_the_rest_go_on(survey, saved):
    found = survey(
        saved('id,title,tags\n1,"two\nlines",sea\n2,x,sea,sky\n3,x\n,x,sea\n1.23457E+11,x,sea\n6,x,sky\n')
    )
    assert [photo.id for photo in found.photos] == ["1", "6"]
    assert [rejection.line for rejection in found.rejections] == [4, 5, 6, 7]
    for rejection, cause in zip(
        found.rejections, ["needs quotes", "2 cells", "missing", "rounded"], strict=True
    ):
        assert cause in rejection.cause


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("nr,tags\n1,sea\n", "--field id=COLUMN"),
        ("id,Schlagworte\n1,sea\n", "'Schlagworte'.*--field tags=COLUMN"),
        ("id,Keywords,Subject\n1,sea,sky\n", "'Keywords', 'Subject' could each be `tags`"),
        ("id,tags,tags\n1,sea,sky\n", "could each be `tags`"),
        ('id,tags\n1,"sea\n2,sky\n', ":2: a quote opens here"),
        ("Dear Sir\nI write to you\n", "not JSON, Parquet, YFCC100M or a table"),
        (bytes(range(256)) * 9, "a binary file"),
        ("id,tags\n1," + "x" * 1_000_001, ":2: the line is longer than the limit"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_table_that_cannot_be_read_says_why(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_fields_are_mapped_and_left_out(survey, saved):
    table = saved("Nr,Worte,Date,Lens\n1,sea,about 1920,50mm\n")
    found = survey(table, fields={"id": "nr", "tags": "Worte", "taken": ""})
    assert found.photos == [Photo(id="1", tags=["sea"])]
    assert "not used: 'Date', 'Lens'" in found.notices[0]
    with pytest.raises(InputError, match="--field tags=Wrote: there is no such column"):
        survey(table, fields={"id": "nr", "tags": "Wrote"})


def test_cells_may_hold_concepts_and_vectors(read):
    fields = {"concepts.visual": "seen", "vectors.visual": "embedding"}
    (photo,) = read('id,seen,embedding\n1,"{""dog"": 0.9}","[1, 2]"\n', fields=fields)
    assert photo.concepts == {"visual": {"dog": 0.9}}
    assert photo.vectors["visual"].tolist() == [1, 2]


def test_stand_ins_for_nobody_are_no_owner(read):
    assert [photo.owner for photo in read("id,user\n1,NULL\n2,n/a\n3,-\n4,nana\n")] == [
        None,
        None,
        None,
        "nana",
    ]


@pytest.mark.parametrize(
    ("column", "hidden", "shown"),
    [
        ("Private", "Yes", "no"),
        ("ispublic", "0", "1"),
        ("visibility", "private", "public"),
        ("privacy", "only me", "Everyone"),
        ("Privacy", "5", "0"),
        ("hidden", "true", ""),
    ],
)
def test_privacy_is_read_however_it_is_put(read, column, hidden, shown):
    assert [photo.private for photo in read(f"id,{column}\n1,{hidden}\n2,{shown}\n")] == [True, False]
    assert read(f"id,{column}\n1,Friends & Family\n")[0].private
    with pytest.raises(RecordError, match="neither public nor private"):
        read(f"id,{column}\n1,perhaps\n")


@pytest.mark.parametrize("options", [{"fields": {"tagz": "x"}}, {"tag_separator": "ab"}, {"encoding": "hex"}])
def test_wrong_options_are_refused(options):
    with pytest.raises(SettingsError):
        ReadOptions(**options)
