"""Adding, deleting and correcting, on both engines."""

import json

from tagrank_es import Settings
from tagrank_es.corrections import Correction, Corrections
from tests.service.running import KEY, Http, eventually, in_memory, serving

NEW = {"id": "a/new one", "owner": "newcomer", "keywords": ["Nikon", "viaduct"]}
NEW["concepts"] = {"visual": {"bridge": 0.9}}


def found(http, tag):
    return [match["photo"]["id"] for match in http.get("/v1/search", q=tag, tagged=True, size=100)["matches"]]


def test_a_photo_is_added_replaced_and_deleted_and_search_follows_at_once(writable):
    ranked = writable.post("/v1/photos", NEW)
    assert [tag["tag"] for tag in ranked["tags"]] == ["viaduct", "Nikon"]
    assert writable.get("/v1/photos", id=NEW["id"])[0]["ranked"] == ranked["tags"]
    assert found(writable, "viaduct") == [NEW["id"]]

    writable.post("/v1/photos", NEW | {"keywords": ["aqueduct"]})
    assert (found(writable, "viaduct"), found(writable, "aqueduct")) == ([], [NEW["id"]])

    assert writable.call("DELETE", "/v1/photos", id=[NEW["id"], "never"]) == {
        "photos": 1,
        "unknown": ["never"],
    }
    assert found(writable, "aqueduct") == []
    writable.get("/v1/rank", 404, id=NEW["id"])


def test_a_photo_that_turns_private_or_is_deleted_stops_voting_and_showing(writable, records):
    def voters():
        modalities = writable.get("/v1/explain", id="1")["modalities"]
        return [voter["id"] for modality in modalities for voter in modality["voters"]]

    hidden, deleted = list(dict.fromkeys(voters()))[:2]
    assert writable.post("/v1/photos", records[int(hidden) - 1] | {"private": True})["tags"]
    writable.call("DELETE", "/v1/photos", id=deleted)
    assert writable.get("/v1/photos", id=[hidden, deleted]) == []
    assert not {hidden, deleted} & set(voters())


def test_in_a_large_collection_in_memory_such_a_photo_soon_leaves_the_statistics(records, monkeypatch):
    monkeypatch.setattr("tagrank_es.engines.memory.edited._PHOTOS_AN_EDIT", 0)
    monkeypatch.setattr("tagrank_es.service.warming.FLUSH_SECONDS", 0)
    with serving(in_memory(records[:30], Settings(method="vote"), key=KEY, allow_writes=True)) as served:
        http = Http(served.url, KEY)
        http.call("DELETE", "/v1/photos", id="1")
        eventually(lambda: http.get("/v1/about")["photos"] == 29)
        http.post("/v1/photos", records[1] | {"private": True})
        eventually(lambda: http.get("/v1/about")["photos"] == 28)


def test_a_verdict_changes_ranking_and_search_at_once_and_can_be_undone(writable):
    *_, worst = before = found(writable, "bridge")
    about = {"id": worst, "tag": "Bridge"}
    writable.call("POST", "/v1/corrections", verdict="confirm", **about)
    assert found(writable, "bridge")[0] == worst
    assert writable.get("/v1/corrections") == [{"verdict": "confirm", "id": worst, "tag": "bridge"}]

    writable.call("POST", "/v1/corrections", verdict="reject", **about)
    assert found(writable, "bridge") == before[:-1]
    assert [(tag["tag"], tag["score"]) for tag in writable.get("/v1/rank", id=worst)["removed"]] == [
        ("bridge", 0)
    ]
    assert writable.send("GET", "/v1/corrections/export").data.split()[1] == f"{worst},bridge,0,".encode()

    writable.call("DELETE", "/v1/corrections", verdict="reject", **about)
    assert (found(writable, "bridge"), writable.get("/v1/corrections")) == (before, [])


def test_an_owner_is_muted_by_a_photo_and_never_named(writable, records):
    photo_id = found(writable, "bridge")[0]
    owner = records[int(photo_id) - 1]["owner"]
    theirs = {record["id"] for record in records if record["owner"] == owner}
    replies = [
        writable.call("POST", "/v1/corrections", verdict="mute", id=photo_id),
        *writable.get("/v1/corrections", id=photo_id),
        *writable.get("/v1/corrections"),
    ]
    assert replies == [{"verdict": "mute", "id": photo_id}] * 2
    assert owner.encode() not in writable.send("GET", "/v1/corrections/export").data
    assert not theirs & set(found(writable, "bridge"))
    writable.call("DELETE", "/v1/corrections", verdict="mute", id=photo_id)
    assert photo_id in found(writable, "bridge")


def test_the_review_names_no_owner_and_goes_on_to_the_tags_without_a_verdict(writable):
    def asked():
        doubts = writable.get("/v1/review", size=1_000)
        assert not any(word in json.dumps(doubts) for word in ('"owner', '"lat"', "hideout"))
        return [(doubt["photo"]["id"], doubt["tag"]) for doubt in doubts]

    (photo_id, tag), *_ = asked()
    writable.call("POST", "/v1/corrections", verdict="confirm", id=photo_id, tag=tag)
    assert (photo_id, tag) not in asked()


def test_a_correction_that_cannot_be_made_is_refused(writable):
    assert "tag" in writable.call("POST", "/v1/corrections", 400, verdict="confirm", id="1")["error"]
    for photo_id in ("secret", "unknown"):
        refused = writable.call("POST", "/v1/corrections", 404, verdict="reject", id=photo_id, tag="bridge")
        assert refused == {"error": f"no photo has the id {photo_id!r}"}
    assert writable.get("/v1/corrections") == []


def test_the_export_has_shown_owners_and_no_private_photo(records, tmp_path):
    api = in_memory([*records[:20], records[-1]], key=KEY, show_owners=True)
    shown = [Correction("confirm", "1", "=1+1"), Correction("mute", owner=records[1]["owner"])]
    for correction in (*shown, Correction("reject", "secret", "hideout")):
        api.collection.correct(correction)
    with serving(api) as http:
        exported = Http(http.url, KEY).send("GET", "/v1/corrections/export")
    assert exported.headers["content-type"].startswith("text/csv")
    (file := tmp_path / "corrections.csv").write_bytes(exported.data)
    assert list(Corrections.load(file)) == shown
