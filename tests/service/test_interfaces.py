"""The command line, Python and HTTP give the same answers and refuse the same input, on both engines."""

import json
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest
from typer.testing import CliRunner

from tagrank_es import Index, Ranker, RecordError, SettingsError, UnknownPhotoError
from tagrank_es.cli.main import build_app
from tagrank_es.evaluation.review import review_queue
from tagrank_es.search.clause import query_clause
from tests.service.running import plain

NEW = {"id": "new", "tags": ["Nikon", "dog", "Dog", "Bridge"], "concepts": {"visual": {"bridge": 0.7}}}
OTHER_SPELLINGS = {"photo_id": 7, "Keywords": "sunset; sea", "caption": "Dusk", "lat": "56.0", "lng": "-3.39"}
OPTIONS = [
    {},
    {"suggest": 3, "min_score": 0.3},
    {"drop_kinds": "gear,time"},
    {"min_score": 1, "keep_kinds": "gear"},
]


@pytest.fixture(scope="module", params=["memory", pytest.param("indexed", marks=pytest.mark.elasticsearch)])
def ways(request, records_file):
    """One collection, as each interface names it."""
    http = request.getfixturevalue(request.param)
    if request.param == "memory":
        ranker = Ranker(records_file)
        return SimpleNamespace(http=http, ranker=ranker, searched=ranker, voters=["--corpus", records_file])
    url, name = request.getfixturevalue("es_url"), request.getfixturevalue("sample_index").name
    index = Index(url, name)
    return SimpleNamespace(
        http=http, ranker=index.ranker(), searched=index, voters=["--es", url, "--index", name]
    )


def run(ways, *arguments, **options):
    """The program in this process, which spares its imports."""
    flags = [word for name, value in options.items() for word in (f"--{name.replace('_', '-')}", value)]
    return CliRunner().invoke(build_app(), list(map(str, [*arguments, *ways.voters, *flags])))


def printed(result):
    assert result.exit_code == 0, (result.exception, result.stderr)
    return list(map(json.loads, result.stdout.splitlines()))


@pytest.fixture
def file_of(tmp_path):
    def write(record):
        (path := tmp_path / "photo.jsonl").write_text(json.dumps(record) + "\n")
        return path

    return write


@pytest.mark.parametrize("record", [NEW, OTHER_SPELLINGS], ids=["exact", "other spellings"])
@pytest.mark.parametrize("options", OPTIONS, ids=urlencode)
def test_a_ranking(ways, file_of, record, options):
    expected = plain(ways.ranker.changed(**options).rank(record))
    assert len(expected["tags"] + expected.get("removed", [])) >= 2
    assert printed(run(ways, "rank", file_of(record), **options)) == [expected]
    assert ways.http.post(f"/v1/rank?{urlencode(options)}", record) == expected
    assert ways.http.post(f"/v1/rank/batch?{urlencode(options)}", [record]) == [expected]


@pytest.mark.parametrize("options", OPTIONS[:2], ids=urlencode)
def test_an_explanation(ways, file_of, options):
    ranker = ways.ranker.changed(**options)
    (stored,) = printed(run(ways, "explain", "1", "--json", **options))
    assert stored == plain(ranker.explain("1")) == ways.http.get("/v1/explain", id="1", **options)
    (sent,) = printed(run(ways, "explain", "new", file_of(NEW), "--json", **options))
    assert sent == plain(ranker.explain(NEW)) == ways.http.post(f"/v1/explain?{urlencode(options)}", NEW)


def test_suggestions(ways, file_of, records):
    bare = {"id": "new", "concepts": records[0]["concepts"]}
    expected = plain(ways.ranker.suggest(bare, 4))
    assert expected["tags"]
    assert printed(run(ways, "rank", file_of(bare), suggest=4)) == [expected]
    assert ways.http.post("/v1/suggest?size=4", bare) == expected


@pytest.mark.parametrize(
    ("text", "tagged"), [("Bridges", False), ("sea at sunset", False), ("sea, sunset", True)]
)
def test_a_search(ways, text, tagged):
    found = ways.searched.search(text, size=20, tagged=tagged)
    expected = [(match.photo.id, match.score) for match in found.matches]
    assert expected
    lines = printed(run(ways, "search", text, *["--tagged"] * tagged, size=20))
    assert [(line["id"], line["score"]) for line in lines] == expected
    hits = ways.http.get("/v1/search", q=text, size=20, tagged=tagged)["matches"]
    assert [(hit["photo"]["id"], hit["score"]) for hit in hits] == expected
    assert [hit["reasons"] for hit in hits] == plain([match.reasons for match in found.matches])


def test_a_clause_and_the_review(ways):
    clause = query_clause("Bridges at sunset", ways.ranker.settings, field="ours", boost=3)
    assert ways.http.get("/v1/clause", q="Bridges at sunset", field="ours", boost=3) == {"query": clause}
    assert "boost" in ways.http.get("/v1/clause", 400, q="bridge", boost=0)["error"]
    expected = [(doubt.photo.id, doubt.tag, doubt.score) for doubt in review_queue(ways.ranker, 20)]
    doubts = ways.http.get("/v1/review", size=20)
    assert [(doubt["photo"]["id"], doubt["tag"], doubt["score"]) for doubt in doubts] == expected != []


@pytest.mark.parametrize(
    "options",
    [
        {"min_score": 50.0},
        {"suggest": 51},
        {"drop_kinds": "camera"},
        {"drop_kinds": "gear", "keep_kinds": "gear"},
    ],
    ids=urlencode,
)
def test_a_bad_option_is_refused(ways, file_of, options):
    with pytest.raises(SettingsError) as refusal:
        ways.ranker.changed(**options)
    assert str(run(ways, "rank", file_of(NEW), **options).exception) == str(refusal.value)
    assert ways.http.post(f"/v1/rank?{urlencode(options)}", NEW, 400) == {"error": str(refusal.value)}


@pytest.mark.parametrize(
    "fault",
    [{"id": " "}, {"taken": "last week"}, {"location": {"lat": 91, "lon": 1}}, {"tags": ["x" * 1_001]}],
    ids=lambda fault: next(iter(fault)),
)
def test_a_bad_record_is_refused(ways, file_of, fault):
    cause = ways.http.post("/v1/rank", NEW | fault, 400)["error"]
    with pytest.raises(RecordError) as refusal:
        ways.ranker.rank(NEW | fault)
    result = run(ways, "rank", file_of(NEW | fault))
    assert (result.exit_code, result.stdout) in [(1, ""), (3, "")]
    assert cause in str(refusal.value)
    assert cause in result.stderr


def test_an_unknown_photo_and_a_misspelt_order_are_refused(ways):
    with pytest.raises(UnknownPhotoError) as refusal:
        ways.ranker.explain("nobody")
    assert str(run(ways, "explain", "nobody").exception) == str(refusal.value)
    assert ways.http.get("/v1/explain", 404, id="nobody") == {"error": str(refusal.value)}
    with pytest.raises(SettingsError, match="relevence"):
        ways.searched.search("dog", order="relevence")
    assert "relevence" in run(ways, "search", "dog", order="relevence").stderr
    assert "relevence" in ways.http.get("/v1/search", 400, q="dog", order="relevence")["error"]
