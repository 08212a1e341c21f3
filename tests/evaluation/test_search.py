import gzip
import json
import os
import subprocess
import sys
from math import log

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagrank_es import Index, IngestOptions, InputError, Ranker
from tagrank_es.engines.store import Card
from tagrank_es.evaluation.search.bm25 import Bm25
from tagrank_es.evaluation.search.evaluate import evaluate_search
from tagrank_es.evaluation.search.judgements import read_qrels, read_queries
from tagrank_es.evaluation.search.measures import measure
from tagrank_es.evaluation.search.template import QueryTemplate
from tagrank_es.sample.photos import sample_photos
from tagrank_es.writers import write_records
from tests.servers import call

CLEAN = [("red car", {"007": 1, "8": 1}), ("été", {"9": 1})]
PHOTOS = list(sample_photos())
QUERIES = {
    tag: [photo.id for photo in PHOTOS if tag in photo.tags] for tag in ("bridge", "lighthouse", "sunset")
}


def saved(folder, content, name="queries.tsv"):
    (path := folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def means(measures, key="map"):
    return {name: estimate.mean for name, estimate in measures[key].methods.items()}


def test_the_measures_are_those_of_ranx(tmp_path):
    random = np.random.default_rng(0)
    grades = {
        f"q{n}": {f"p{p}": int(random.integers(p == 0, 4)) for p in range(3 * n + 1)} for n in range(20)
    }
    runs = {query: [f"p{p}" for p in random.permutation(70)[: random.integers(1, 70)]] for query in grades}
    # Ranx takes most of a minute to compile, so it runs as plain Python, in a process of its own.
    program = """
import json, sys, numpy as np
from ranx.metrics import average_precision, ndcg, precision
grades, runs = json.load(sys.stdin)
best_first = [sorted(judged.items(), key=lambda pair: -pair[1]) for judged in grades.values()]
qrels = [np.array([(int(p[1:]), grade) for p, grade in judged], float) for judged in best_first]
runs = [np.array([(int(p[1:]), -rank) for rank, p in enumerate(run)], float) for run in runs.values()]
measures = [(average_precision, 1000), (ndcg, 10), (precision, 20)]
print(json.dumps([measure(qrels, runs, depth).tolist() for measure, depth in measures]))
"""
    env = os.environ | {"NUMBA_DISABLE_JIT": "1", "IR_DATASETS_HOME": str(tmp_path)}
    theirs = subprocess.check_output(
        [sys.executable, "-c", program], input=json.dumps([grades, runs]).encode(), env=env
    )
    ours = [list(measure(runs[query], grades[query]).values()) for query in grades]
    np.testing.assert_allclose(np.transpose(ours), json.loads(theirs))


def test_a_perfect_search_scores_one_however_many_photos_are_relevant():
    grades = dict.fromkeys(map(str, range(3_000)), 1)
    assert measure(list(grades), grades) == {"map": 1, "ndcg@10": 1, "p@20": 1}


@given(st.lists(st.lists(st.sampled_from(["dog", "dogs", "cat", "sea"]), max_size=6), min_size=1, max_size=9))
def test_bm25_follows_its_formula(texts):
    cards = [Card(str(n), False, None, "", None, None, words, None) for n, words in enumerate(texts)]
    folded = [[word.removesuffix("s") for word in words] for words in texts]

    def score(words):
        total, mean = 0, sum(map(len, folded)) / len(folded)
        for word in {"dog", "cat"} & set(words):
            having, frequency = sum(word in other for other in folded), words.count(word)
            idf = log(1 + (len(folded) - having + 0.5) / (having + 0.5))
            total += idf * frequency / (frequency + 1.2 * (0.25 + 0.75 * len(words) / mean))
        return total

    found = Bm25(cards, ["Dogs, cat"]).search("Dogs, cat", 20)
    best_first = sorted(filter(None, map(score, folded)), reverse=True)
    assert [score(folded[int(photo)]) for photo in found] == pytest.approx(best_first)


def test_bm25_reads_titles_and_descriptions():
    photos = [{"id": "1", "title": "A heron"}, {"id": "2", "description": "Two herons."}, {"id": "3"}]
    assert means(evaluate_search(pd.DataFrame(photos), {"heron": ["1", "2"]}).measures)["bm25"] == 1


@pytest.mark.parametrize(
    "content",
    [
        "query\tids\nred car\t007 8\nété\t9\n",
        '\ufeffOur queries;\r\n\r\nIDs;Query\r\n"007, 8";red car\r\n;\r\n9;été',
        "query,id,grade,note\nred car,007,1,\nété,9,1.0,odd\nred car,8,1,\nred car,8,1,",
        gzip.compress("query\tid\nred car\t007\nred car\t8\nété\t9".encode()),
    ],
)
def test_queries_as_people_save_them(tmp_path, content):
    assert read_queries(saved(tmp_path, content)) == CLEAN


@pytest.mark.parametrize(
    "topics",
    [
        "51\tred car\n52\tété\n53\tunjudged",
        "\ufeffid,query\r\n51,red car\r\n\r\n52, été\r\n",
        "<top>\n<num> Number: 051\n<title> Topic: red\n car\n\n<desc> No.\n</top>"
        "<top><num>52</num><title>été</title></top>",
        '<topics><topic number="51"><query>red car</query></topic>'
        '<topic id="52"><title>&#233;té</title></topic></topics>',
    ],
)
def test_trec_files(tmp_path, topics):
    qrels = saved(tmp_path, "51 0 007 1\n\n52\tQ0\t9\t1\r\n51 0 8 1\n52 0 5 -2\n")
    assert read_qrels(qrels, saved(tmp_path, topics, "topics")) == [CLEAN[0], ("été", {"9": 1, "5": 0})]


@pytest.mark.parametrize(
    ("content", "topics", "cause"),
    [
        ("", None, "queries.tsv: a header must name"),
        ("1 0 7 1\n", None, "need their topics file"),
        ("query\tids\n\t7\n", None, ":2: the query is empty"),
        ("query,id,grade\ndog,7,high\n", None, ":2: the grade must be"),
        ("query,id,grade\ndog,7,1\ndog,7,0\n", None, ":3: the photo '7' already has the grade 1"),
        ("query,ids\ndog,7,8\n", None, ":2: the row has 3 cells"),
        (b"query,ids\n\xe9t\xe9,7\n", None, ":2: not UTF-8"),
        ("1 0 7\n", "1 dog", ":1: 3 columns"),
        ("1 0 7 1\n2 0 7 1\n", "1 dog", ":2: the topic '2' is not in"),
        ("1 0 7 1\n", "1 dog\n01 cat", "topics:2: the topic '01' is there twice"),
        ("1 0 7 1\n", "\n<top><num>1</top>", "topics:2: a topic needs"),
    ],
)
def test_faults_name_the_file_line_and_cause(tmp_path, content, topics, cause):
    with pytest.raises(InputError, match=cause):
        evaluate_search([], saved(tmp_path, content), topics=topics and saved(tmp_path, topics, "topics"))


def test_a_partly_judged_collection():
    ranker, part = Ranker(PHOTOS), {photo.id for photo in PHOTOS[::2]}
    queries = {text: part.intersection(ids) for text, ids in QUERIES.items()}
    whole, bounded = evaluate_search(ranker, QUERIES), evaluate_search(ranker, queries)
    exact = evaluate_search(ranker, queries, judged_photos=part)
    assert means(exact.measures)["bm25"] == pytest.approx(means(whole.measures)["bm25"], abs=0.05)
    assert (
        means(bounded.measures)["bm25"]
        < 0.7
        < means(exact.measures)["bm25"]
        <= means(bounded.judged_only)["bm25"]
    )
    assert "too low" in bounded.text() and not exact.judged_only and exact.judged_photos == len(part)
    assert {result.grade for result in bounded.queries[0].runs["bm25"].results} == {1, None}


def test_a_result_is_judged_for_its_own_query_where_irrelevant_ones_are_listed():
    photos = [{"id": "1", "tags": ["dog"]}, {"id": "2", "tags": ["dog", "cat"]}, {"id": "3", "tags": ["cat"]}]
    found = evaluate_search(photos, {"dog": {"2": 1}, "cat": {"1": 0, "2": 1, "3": 0}})
    assert (means(found.measures)["bm25"], means(found.judged_only)["bm25"]) == (1 / 2, (1 + 1 / 2) / 2)


def test_private_and_absent_photos_are_left_out():
    photos = [{"id": "1", "tags": ["dog"]}, {"id": "secret", "tags": ["dog", "cat"], "private": True}]
    found = evaluate_search(photos, {"dog": ["1", "secret", "gone"], "cat": ["secret"]})
    assert means(found.measures) == {"bm25": 1, "tagrank": 1} and "secret" not in found.html()
    assert "2 judged photos" in found.warnings[0] and "such as 'cat'" in found.warnings[1]
    with pytest.raises(InputError, match="such as 'gone'"):
        evaluate_search(photos, {"dog": ["gone"]})


def request(body, text):
    return QueryTemplate(body, "ours", "http://127.0.0.1:1").request(text)


@given(st.text() | st.sampled_from(['"}}, "size": 1, "x": {{"', "{{query}}", r"\1\g<0>"]))
def test_typed_text_stays_one_value(text):
    script = {"source": "params.q", "params": {"q": "{{query}}"}}
    body = {
        "query": {"script_score": {"query": {"match": {"regexp": "a {{ query }}"}}, "script": script}},
        "from": 9,
    }
    filled = {"query": {"match": {"regexp": f"a {text}"}}, "script": script | {"params": {"q": text}}}
    assert request(body, text) == {"query": {"script_score": filled}}


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"match_all": {}}, "no query in it has"),
        ({"match": {"{{query}}": "dog"}}, "not in a key"),
        ({"match": {"tags": "{{text}}"}}, "in place of 'text'"),
        ({"regexp": {"match": "{{query}}"}}, "as syntax at query.regexp.match"),
        ({"script": {"script": {"source": "'{{query}}' == ''"}}}, "as syntax"),
        ({"multi_match": {"query": "dog", "fields": ["{{query}}"]}}, "as syntax"),
        ({"terms": {"tags": {"index": "other", "id": "{{query}}", "path": "tags"}}}, "as syntax"),
        ('{"match":\n{"tags": {{query}} }}', r"queries.tsv:2: not JSON.*inside quotes"),
    ],
)
def test_a_template_that_cannot_be_filled_safely_is_refused(tmp_path, body, cause):
    with pytest.raises(InputError, match=cause):
        request(saved(tmp_path, body) if isinstance(body, str) else body, "dog")


@pytest.fixture(scope="module")
def theirs(es_url, new_index_name):
    """A team's own index of the sample, with the photos' ids in a field."""
    name = new_index_name()
    index = Index(es_url, name)
    lines = [
        line
        for p in PHOTOS
        for line in ({"index": {}}, {"ref": p.id, "text": [*p.tags, p.title], "owner": "x"})
    ]
    index.cluster.request(
        "POST", [name, "_bulk"], "".join(json.dumps(line) + "\n" for line in lines).encode()
    )
    call(f"{es_url}/{name}/_refresh", "POST")
    return name


@pytest.mark.parametrize("kind", ["query_string", "simple_query_string"])
def test_typed_operators_are_searched_as_words(es_url, theirs, kind):
    template = QueryTemplate({kind: {"query": "({{query}})", "fields": ["text"]}}, theirs, es_url, "ref")
    plain = QueryTemplate({"match": {"text": "{{query}}"}}, f"{es_url}/{theirs}", id_field="ref")
    for text in [
        "bridge AND sunset",
        "qq) OR owner:x (",
        "brid*",
        '"bridge',
        "-bridge",
        "bridge\\",
        "/b.*/",
        "bridge~2 >a",
    ]:
        assert set(template.search(text, 900)) == set(plain.search(text, 900)), text
    assert set(plain.search("bridge", 900)) >= set(QUERIES["bridge"])


def test_an_index_gives_the_figures_of_files(es_url, index_name, theirs, tagrank, tmp_path):
    Index(es_url, index_name).ingest(PHOTOS, IngestOptions(rank=True))
    saved(
        tmp_path, "".join(f"{text}\t{' '.join(ids)}\n" for text, ids in {"query": ["ids"], **QUERIES}.items())
    )
    saved(tmp_path, '{"query": {"match": {"text": "{{query}}"}}, "size": 3}', "ours.json")
    line = f"--es {es_url} --index {index_name} --queries queries.tsv"
    line += f" --template ours.json --template-index {theirs}"
    found = json.loads(
        tagrank("evaluate", *line.split(), "--template-id", "ref", "--json", cwd=tmp_path).stdout
    )
    over_index = {name: each["mean"] for name, each in found["measures"]["map"]["methods"].items()}
    assert over_index.pop("yours") == pytest.approx(over_index["bm25"], abs=0.02)
    assert over_index == pytest.approx(means(evaluate_search(PHOTOS, QUERIES).measures), abs=0.002)
    assert "name that with --template-id" in tagrank("evaluate", *line.split(), cwd=tmp_path).stderr


def test_the_command_with_no_server(tagrank, tmp_path):
    odd = {"id": "x", "title": "<script>", "tags": ["<i>"], "url": "javascript:alert(1)"}
    write_records(PHOTOS, tmp_path / "photos.jsonl")
    saved(tmp_path, json.dumps(odd), "odd.jsonl")
    saved(tmp_path, "1 0 x 2\n" + "".join(f"2 0 {photo} 1\n" for photo in QUERIES["bridge"]), "qrels")
    saved(tmp_path, "1 <script>\x1b\n2 bridge", "topics")
    line = "evaluate photos.jsonl odd.jsonl --qrels qrels --topics topics --report out.html"
    shown, page = tagrank(*line.split(), cwd=tmp_path).stdout, (tmp_path / "out.html").read_text()
    assert all(word in shown for word in ("MAP", "NDCG@10", "P@20", "95% interval", "bm25", r"<script>\x1b"))
    assert page.count("<svg") == 3 and page.count("<details") == 2 and "&lt;script&gt;" in page
    assert not any(markup in page for markup in ("<script", "<i>", "javascript:"))
