"""Corrections over an index, which must give what they give over files."""

from dataclasses import replace

import pytest

from tagrank_es import Correction, Corrections, Ranker, Settings, rank
from tagrank_es.errors import UnknownPhotoError
from tagrank_es.index.options import IngestOptions, RerankOptions
from tests.elastic.helpers import PUBLIC, RECORDS, VOTE, lose_state, rankings, state_text, write_records

PHOTO = next(record for record in PUBLIC if record["owner"] and len(record["tags"]) > 2)
OTHERS = [record for record in RECORDS if record is not PHOTO]
WRONG = PHOTO["tags"][0]
SPAMMER = next(r["owner"] for r in PUBLIC if r["owner"] not in (None, PHOTO["owner"]) and "dog" in r["tags"])
REJECT, CONFIRM = Correction("reject", PHOTO["id"], WRONG), Correction("confirm", PHOTO["id"], "heron")
MUTE = Correction("mute", owner=SPAMMER)
ALL = [MUTE, REJECT, CONFIRM]


def found(searcher, text, **options):
    return [match.photo.id for match in searcher.search(text, size=200, **options).matches]


def shows_the_verdicts(index):
    spam = {record["id"] for record in RECORDS if record["owner"] == SPAMMER}
    assert PHOTO["id"] not in found(index, WRONG) + found(index, [WRONG], tagged=True)
    assert spam.isdisjoint(found(index, "dog") + found(index, "dog", tagged=True))
    assert set(index.corrections()) == set(ALL)
    return True


def test_a_verdict_shows_in_search_at_once_and_can_be_undone(ranked):
    before = rankings(ranked), found(ranked, "dog", tagged=True)
    assert PHOTO["id"] in found(ranked, WRONG)
    ranked.correct(ALL)
    assert shows_the_verdicts(ranked)
    assert found(ranked, "heron") == [PHOTO["id"]]
    ranked.correct(ALL, undo=True)
    assert (rankings(ranked), found(ranked, "dog", tagged=True)) == before
    assert (found(ranked, "heron"), len(ranked.corrections())) == ([], 0)


@pytest.mark.parametrize("settings", [replace(VOTE, suggest=2), Settings()], ids=["vote", "learned"])
@pytest.mark.parametrize("engine", ["memory", "cluster"])
def test_the_results_are_those_over_files(filled, settings, engine):
    filled.correct(ALL)
    filled.rerank(settings, RerankOptions(engine=engine))
    on_files = Ranker(RECORDS, settings, corrections=Corrections(ALL))
    expected = list(on_files.rank_many(RECORDS))
    assert rankings(filled) == expected != list(rank(RECORDS, settings))
    assert list(filled.ranker().rank_many(RECORDS)) == expected
    for text in (WRONG, "heron", "dog"):
        assert set(found(filled, text)) == set(found(on_files, text))


@pytest.mark.parametrize("one_pass", [False, True])
def test_they_survive_changed_records_and_the_loss_of_the_state(ranked, one_pass):
    ranked.correct(ALL)
    lose_state(ranked)
    changed = [record | {"title": "New"} for record in RECORDS]
    ranked.ingest(changed, IngestOptions(rank=one_pass))
    assert shows_the_verdicts(ranked)
    ranked.rerank()
    assert shows_the_verdicts(ranked)
    assert rankings(ranked) == list(rank(changed, VOTE, corrections=Corrections(ALL)))


@pytest.mark.parametrize("how", ["prune", "prune and rank", "delete"])
def test_they_come_back_with_a_photo_that_was_away(ranked, how):
    ranked.correct(ALL)
    options = IngestOptions(rank=how == "prune and rank", prune=how != "delete")
    if how == "delete":
        ranked.delete(PHOTO["id"], keep_corrections=True)
    ranked.ingest(OTHERS, options)
    assert (ranked.status().photos, set(ranked.corrections())) == (119, set(ALL))
    ranked.ingest(RECORDS, options)
    lose_state(ranked)
    assert shows_the_verdicts(ranked)


def test_a_verdict_on_a_photo_that_is_away_can_be_undone(ranked):
    ranked.correct([REJECT, CONFIRM])
    ranked.ingest(OTHERS, IngestOptions(prune=True))
    ranked.correct(REJECT, undo=True)
    ranked.add(PHOTO)
    assert list(ranked.corrections()) == [CONFIRM]
    assert PHOTO["id"] in set(found(ranked, WRONG)) & set(found(ranked, "heron"))


@pytest.mark.parametrize("which", [{"ids": [PHOTO["id"]]}, {"owner": PHOTO["owner"]}], ids=["id", "owner"])
@pytest.mark.parametrize("pruned", [False, True])
def test_deleting_a_photo_erases_its_verdicts(filled, which, pruned):
    filled.correct(CONFIRM)
    filled.ingest(OTHERS, IngestOptions(prune=pruned))
    assert ("heron" in state_text(filled)) == pruned
    filled.delete(**which)
    assert "heron" not in state_text(filled)
    filled.ingest(RECORDS)
    assert not filled.corrections()


def test_a_verdict_on_an_unknown_photo_changes_nothing(ranked):
    with pytest.raises(UnknownPhotoError, match="nobody"):
        ranked.correct([*ALL, Correction("reject", "nobody", "dog")])
    assert not ranked.corrections()


def test_a_verdict_that_comes_in_mid_job_is_not_overwritten(ranked, monkeypatch):
    index_batch, waiting = Ranker.index_batch, [REJECT, CONFIRM]

    def interfere(ranker, batch, *arguments):
        if len(batch) > 1 and waiting:
            ranked.correct(waiting.pop())
        return index_batch(ranker, batch, *arguments)

    monkeypatch.setattr(Ranker, "index_batch", interfere)
    changed = [record | {"title": "New"} for record in RECORDS]
    ranked.ingest(changed, IngestOptions(rank=True))
    assert found(ranked, "heron") == [PHOTO["id"]]
    ranked.rerank({"k": 5})
    assert rankings(ranked) == list(rank(changed, replace(VOTE, k=5), corrections=Corrections(ALL[1:])))


def test_the_command_exports_and_imports(tagrank, es_url, ranked, tmp_path):
    def correct(*arguments, **options):
        return tagrank("correct", *arguments, "--es", es_url, "--index", ranked.name, **options)

    file = tmp_path / "verdicts.csv"
    ranked.correct([MUTE, CONFIRM])
    correct("reject", PHOTO["id"], WRONG.upper(), "--export", file)
    assert shows_the_verdicts(ranked)
    assert "no photo has the id 'nobody'" in correct("reject", "nobody", "dog", status=1).stderr
    photos = write_records(tmp_path / "photos.jsonl", RECORDS)
    on_files = tagrank("rank", photos, "--method", "vote", "-k", 10, "--corrections", file).stdout
    assert tagrank("rank", photos, "--es", es_url, "--index", ranked.name).stdout == on_files

    ranked.correct(MUTE, undo=True)
    ranked.delete(PHOTO["id"])
    assert "their verdicts will wait" in correct("--import", file).stderr
    ranked.add(PHOTO)
    assert shows_the_verdicts(ranked)


def test_the_command_keeps_a_label_file(tagrank, tmp_path):
    file = ("--corrections", tmp_path / "verdicts.csv")
    tagrank("correct", "reject", "42", "Horse", "=cow", *file)
    tagrank("correct", "--undo", "reject", "42", "horse", *file)
    assert list(Corrections.load(file[1])) == [Correction("reject", "42", "=cow")]
    assert "a verdict is" in tagrank("correct", "reject", "42", *file, status=1).stderr
