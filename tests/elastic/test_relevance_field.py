"""The promises of docs/relevance-field.md, with the page's own queries."""

import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagrank_es.sample.photos import sample_photos
from tagrank_es.search.relevance import UNSCORED, relevance_of
from tests.elastic.helpers import VOTE, contents

PAGE = Path(__file__).parents[2] / "docs/relevance-field.md"
SCORES = st.floats(-1e6, 1e6)


@given(SCORES, SCORES)
def test_values_rise_with_scores_and_stay_in_range(one, other):
    assert UNSCORED < relevance_of(min(one, other), False) <= relevance_of(max(one, other), False) <= 1


def test_the_table_of_values():
    votes = [relevance_of(score, False) for score in (None, -1, 0, 10, 40)]
    assert votes == pytest.approx([0.001, 0.02, 0.048, 0.5, 0.8], rel=0.02)
    assert [relevance_of(score, True) for score in (0, 0.37, 1)] == [0.002, 0.37, 1]


def test_the_pages_queries_add_relevance_to_bm25(index):
    index.ingest(sample_photos())
    index.rerank(VOTE)
    index.ingest([{"id": "unranked", "title": "A bridge", "tags": ["Bridge"]}])
    value = {name: (d.get("relevance") or [{}])[0].get("bridge", 0) for name, d in contents(index).items()}

    def scores(body):
        answer = index.cluster.search(index.name, body | {"size": 200, "_source": False})
        return {hit["_id"]: hit["_score"] for hit in answer["hits"]["hits"]}

    alone, added, rescored = (
        scores(json.loads(b)) for b in re.findall("```json(.*?)```", PAGE.read_text(), re.S)[-3:]
    )
    bm25 = scores({"query": {"match": {"title": "bridge"}}})
    assert alone == pytest.approx({name: value[name] for name in alone}, rel=0.004)
    assert alone["unranked"] == 0 < max(alone.values())
    for combined in (added, rescored):
        assert combined == pytest.approx({n: bm25.get(n, 0) + 5 * value[n] for n in combined}, rel=0.004)
    assert rescored.keys() == bm25.keys() < added.keys()
