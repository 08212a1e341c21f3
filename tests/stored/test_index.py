import json
import subprocess
import sys
from pathlib import Path

from tagrank_es import Index, Settings
from tagrank_es.columns.batch import stable_hashes
from tagrank_es.elastic.bulk import Bulk, action
from tagrank_es.index.ingest import Ingested
from tagrank_es.index.options import IngestOptions
from tagrank_es.readers import read_photos
from tests.elastic.helpers import contents, wait_for
from tests.readers.pictures import picture, xmp
from tests.stored.files import frozen, plain, scores

STORED = frozen("index-1")
RECORDS, SETTINGS = STORED["records"], Settings(method="vote", k=10)


def restore(url, name, more=()):
    """The frozen index, with more documents if any are given."""
    index = Index(url, name)
    for suffix, part in STORED["indexes"].items():
        aliases = {name: {}} if suffix == "-v1" else {}
        index.cluster.request("PUT", [name + suffix], part["definition"] | {"aliases": aliases})
        documents = part["documents"] | (dict(more) if aliases else {})
        writes = [action("index", key, json.dumps(document).encode()) for key, document in documents.items()]
        Bulk(index.cluster, name + suffix, refresh="true").write_all(writes)
    return index


def file_document(path, photo_id):
    """As format 1 stored an image file that was ingested without its pixels."""
    (photo,) = read_photos(path)
    hashes = {"hash": stable_hashes([photo_id]).item(), "owner_hash": 1, "digest": 0, "checksum": 0}
    return photo_id, hashes | {"private": False, "tags": photo.tags, "url": photo.url}


def test_an_index_of_format_1_opens_whole_and_unchanged(es_url, index_name):
    index = restore(es_url, index_name)
    before, expected = contents(index), list(map(scores, STORED["rankings"]))
    assert index.settings() == SETTINGS
    assert [scores(ranking) for ranking in plain(index.ranking(r["id"]) for r in RECORDS)] == expected
    assert list(map(scores, plain(index.ranker().rank_many(RECORDS)))) == expected
    assert len(index.corpus().statistics().sample) == sum(not record.get("private") for record in RECORDS)
    assert [match.photo.id for match in index.search("Café", tagged=True).matches] == [RECORDS[2]["id"]]
    assert index.search("bridges").total
    assert (index.status().format, index.status().stale, contents(index)) == (1, len(RECORDS), before)


def test_the_first_write_migrates_it_and_keeps_its_photos_and_settings(es_url, index_name):
    index = restore(es_url, index_name)
    assert index.ingest([*RECORDS, {"id": "new", "tags": ["café"]}]) == Ingested(added=1, unchanged=60)
    index.cluster.request("DELETE", [index.state.index, "_doc", "settings"])
    assert (index.status().format, index.settings()) == (2, SETTINGS)
    assert index.rerank().ranked == len(RECORDS) + 1
    assert {match.photo.id for match in index.search("café", tagged=True).matches} == {
        "new",
        RECORDS[2]["id"],
    }


def test_old_ids_of_image_files_go_on_working(es_url, index_name, tmp_path):
    mon, tue, moved = (
        picture(tmp_path / "pics" / name, xmp=xmp(dc_subject=[name]))
        for name in ("mon/a.jpg", "tue/a.jpg", "b.jpg")
    )
    index = restore(es_url, index_name, [file_document(mon, "a.jpg"), file_document(moved, "b.jpg")])
    (tmp_path / "pics/2024").mkdir()
    moved.rename(tmp_path / "pics/2024/b.jpg")
    assert index.ingest(tue.parent, IngestOptions(vision=False)) == Ingested(added=1)
    assert index.ingest(tmp_path / "pics", IngestOptions(vision=False)) == Ingested(updated=2, unchanged=1)
    ids = ["a.jpg", "tue/a.jpg", "b.jpg"]
    assert [card.tags for card in index.cards(ids)] == [["mon/a.jpg"], ["tue/a.jpg"], ["b.jpg"]]


def test_a_migration_that_is_killed_in_each_step_goes_on_to_the_same_result(es_url, index_name, tmp_path):
    files = [file_document(picture(tmp_path / f"{n}.jpg"), f"{n}.jpg") for n in range(30)]
    index, undisturbed = (restore(es_url, index_name + suffix, files) for suffix in ("", "-undisturbed"))
    command = [Path(sys.executable).with_name("tagrank"), "migrate", "--es", es_url, "--index", index_name]

    def having(field):
        index.cluster.refresh(index_name)
        return index.cluster.count(index_name, {"exists": {"field": field}})

    for field, whole, format_then in [("file.key", 30, 1), ("ranking.collection", 90, 2)]:
        with subprocess.Popen([*command, "--rate", "3"]) as process:
            wait_for(lambda field=field: having(field))
            process.kill()
        assert (having(field) < whole, index.status().format) == (True, format_then)
        assert Index(es_url, index_name).search("bridge").total
    subprocess.run(command, check=True)
    undisturbed.rerank()
    assert contents(index) == contents(undisturbed)
    assert (index.status().stale, index.settings()) == (0, SETTINGS)
    assert having("search_weights") > 40
