"""What the operations answer, on both engines."""

import json

import pytest

from tagrank_es import Ranker, Settings
from tagrank_es.service import api as api_module
from tests.service.running import PRIVATE, in_memory, plain, serving

NEW = {"id": "new", "tags": ["Nikon", "dog", "Bridge"], "concepts": {"visual": {"bridge": 0.7, "river": 0.6}}}


@pytest.fixture(scope="module")
def ranker(records):
    return Ranker(records)


def test_a_photo_gets_one_answer_by_record_by_id_and_in_a_batch(either, ranker, records):
    expected = plain(list(ranker.rank_many(records[:20])))
    assert either.post("/v1/rank/batch", records[:20]) == expected
    assert either.post("/v1/rank", records[7]) == either.get("/v1/rank", id=records[7]["id"]) == expected[7]
    assert either.get("/v1/photos", id=records[7]["id"])[0]["ranked"] == expected[7]["tags"]


def test_batches_may_be_empty_and_may_repeat_an_id(either):
    assert either.post("/v1/rank/batch", []) == []
    bare = {"id": "new"}
    assert either.post("/v1/rank/batch", [NEW, bare]) == [either.post("/v1/rank", NEW), bare | {"tags": []}]


def test_a_request_sets_suggestions_and_the_lowest_score_for_itself_alone(either, records, ranker):
    bar = ranker.rank(NEW).tags[0].score
    expected = plain(Ranker(records, Settings(suggest=3, min_score=bar)).rank(NEW))
    assert "dog" in [tag["tag"] for tag in expected["removed"]]
    assert either.post(f"/v1/rank?suggest=3&min_score={bar}", NEW) == expected
    assert either.post("/v1/rank", NEW) == plain(ranker.rank(NEW))


def test_the_operators_lowest_score_holds_until_a_request_names_another(records):
    with serving(in_memory(records, Settings(min_score=1))) as http:
        assert "Bridge" in [tag["tag"] for tag in http.post("/v1/rank", NEW)["removed"]]
        assert "removed" not in http.post("/v1/rank?min_score=0", NEW)


def test_kinds_are_dropped_and_kept_for_one_request(either):
    def removed(query):
        return {tag["tag"] for tag in either.post(f"/v1/rank?{query}", NEW).get("removed", [])}

    assert removed("drop_kinds=gear,admin") == removed("drop_kinds=gear&drop_kinds=admin") == {"Nikon"}
    assert removed("min_score=1") - removed("min_score=1&keep_kinds=gear") == {"Nikon"}
    assert removed("") == set()


def test_suggestions_are_tags_that_the_photo_lacks(either):
    tags = either.post("/v1/suggest?size=4", NEW)["tags"]
    assert {tag["source"] for tag in tags} == {"suggested"}
    assert "river" in [tag["tag"] for tag in tags]
    assert len(tags) <= 4


def test_relevance_puts_real_bridges_before_photos_that_only_have_the_tag(either, records):
    bridges = {record["id"] for record in records if "bridge" in record["concepts"]["visual"]}
    plain_match, best = (
        either.get("/v1/search", q="Bridge", size=40, order=o, tagged=True) for o in ("match", "relevance")
    )
    assert best["total"] == plain_match["total"] == sum("bridge" in record["tags"] for record in records[:-1])
    assert {match["photo"]["id"] for match in best["matches"]} <= bridges
    assert not {match["photo"]["id"] for match in plain_match["matches"]} <= bridges


@pytest.mark.parametrize("way", [{}, {"tagged": True}, {"order": "match"}], ids=str)
@pytest.mark.parametrize("q", ["bridge", "sea, Sunset", "sky clouds", "d700", "no such tag", "sea OR *:*"])
def test_a_search_in_memory_equals_that_of_the_index(memory, indexed, es_url, q, way):
    query = {"q": q, "size": 30, "offset": 3} | way
    assert memory.get("/v1/search", **query) == indexed.get("/v1/search", **query)


def test_about_names_subjects_rather_than_chatter(either):
    about = either.get("/v1/about")
    assert (about["photos"], about["method"]) == (600, Settings().method)
    assert "bridge" in about["subjects"][:5]
    assert "favorite" not in about["subjects"][:10]


def test_a_large_collection_is_described_without_ranking_it(records, monkeypatch):
    monkeypatch.setattr(api_module, "RANKED_AT_START", 100)
    with serving(api := in_memory(records)) as http:
        assert "bridge" in http.get("/v1/about")["subjects"][:5]
        assert api.ranker.corpus.store.cards(["1"]) == [None]
        assert http.get("/v1/search", q="bridge")["total"]


def test_a_private_photo_is_ranked_for_its_sender_and_shown_to_no_one(either):
    assert {tag["tag"] for tag in either.post("/v1/rank", PRIVATE)["tags"]} >= {"bridge", "hideout"}
    for path in ("/v1/rank", "/v1/explain", "/v1/thumbnail", "/v1/corrections"):
        unknown = either.get(path, 404, id="unknown")["error"]
        assert either.get(path, 404, id="secret")["error"] == unknown.replace("unknown", "secret")
    assert [photo["id"] for photo in either.get("/v1/photos", id=["2", "secret", "unknown", "1"])] == [
        "2",
        "1",
    ]
    assert either.get("/v1/search", q="hideout")["total"] == 0
    twin = PRIVATE | {"id": "twin", "owner": "another", "tags": ["bridge"]}
    explanation = json.dumps(either.post("/v1/explain?suggest=50", twin))
    assert "secret" not in explanation
    assert "hideout" not in explanation


def test_owners_and_locations_stay_out_of_replies(either, records):
    replies = [either.get("/v1/search", q="bridge"), either.get("/v1/photos", id="1")]
    assert not any(word in json.dumps(replies) for word in ("owner", "location", '"lat"'))
    probe = {"id": "probe", "tags": ["bridge"], "location": records[0]["location"]}
    assert "place" not in [found["modality"] for found in either.post("/v1/explain", probe)["modalities"]]


def test_the_operator_can_show_owners_and_locations(records):
    with serving(in_memory(records, show_owners=True, show_locations=True)) as http:
        (photo,) = http.get("/v1/photos", id="1")
        assert (photo["owner"], photo["location"]) == (records[0]["owner"], records[0]["location"])
        assert "place" in [found["modality"] for found in http.post("/v1/explain", records[0])["modalities"]]


def test_a_url_is_passed_on_only_as_a_web_link_that_names_no_owner():
    urls = [
        "https://example.org/77.jpg",
        "https://example.org/photos/7%40N00/1/",
        "file:///home/photos/1.jpg",
        "javascript:alert(1)",
        "data:text/html,hello",
    ]
    with serving(
        in_memory([{"id": str(n), "owner": "7@N00", "url": url} for n, url in enumerate(urls)])
    ) as http:
        photos = http.get("/v1/photos", id=list(range(len(urls))))
    assert [photo.get("url") for photo in photos] == [urls[0], None, None, None, None]
    assert not any("picture" in photo for photo in photos)


def test_an_empty_collection_is_served():
    with serving(in_memory([])) as http:
        assert http.get("/v1/about")["photos"] == http.get("/v1/search", q="dog")["total"] == 0
        assert len(http.post("/v1/rank", NEW)["tags"]) == 3
