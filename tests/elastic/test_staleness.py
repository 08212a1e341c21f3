"""A ranking counts as up to date only if this release would store the same one now."""

import shutil
from dataclasses import replace

import pytest

from tagrank_es import Ranker, rank
from tagrank_es.elastic.bulk import Bulk
from tagrank_es.elastic.errors import ClusterError, UnsuitableIndexError
from tagrank_es.elastic.state import lease
from tagrank_es.elastic.state.definition import StoredSettings
from tagrank_es.index import staleness
from tagrank_es.index.index import Index
from tagrank_es.index.options import IngestOptions, RerankOptions
from tagrank_es.index.rerank import Rerank, Reranked
from tagrank_es.lexicon.lexicon import Lexicon
from tagrank_es.search import indexing
from tests.elastic.helpers import PUBLIC, RECORDS, VOTE, hits, lose_state, rankings

NEW_ONLY = RerankOptions(new_only=True)
OTHER = replace(VOTE, k=3)


def changed(tag):
    return [record | {"tags": [tag]} if record in PUBLIC[:30] else record for record in RECORDS]


@pytest.mark.parametrize("older_copy", [False, True])
def test_a_lost_or_older_state_index_hides_no_change_and_reverts_no_setting(ranked, older_copy):
    backup = hits(ranked, ranked.state.index)
    ranked.ingest(changed("moss"))
    ranked.rerank(OTHER)
    lose_state(ranked)
    for name, hit in backup.items() if older_copy else ():
        ranked.state.swap(name, hit["_source"], None)

    index = Index(ranked.cluster, ranked.name)
    assert (index.settings(), index.status().stale) == (OTHER, 0)
    index.ingest(changed("fern"))
    assert (index.status().unranked, index.status().stale) == (30, 90)
    assert index.rerank() == Reranked(ranked=120)
    assert rankings(index) == list(rank(changed("fern"), OTHER))


def test_losing_the_state_index_alone_makes_no_ranking_stale(ranked):
    lose_state(ranked)
    assert ranked.search("dog").total
    assert ranked.rerank() == Reranked(current=120)
    assert ranked.ranker().rank(RECORDS[0]) == ranked.ranking(RECORDS[0]["id"])


@pytest.mark.parametrize("part", ["learned.json", "inference.json", "lexicon", "indexing", "scoring"])
def test_each_part_of_a_release_that_scores_is_in_the_stamp(part, monkeypatch, tmp_path):
    def stamp():
        staleness._shipped_data_digest.cache_clear()
        return staleness.stamp_of(StoredSettings())

    before = stamp()
    with monkeypatch.context() as patch:
        patch.setattr(staleness, "DATA_FOLDER", shutil.copytree(staleness.DATA_FOLDER, tmp_path / "data"))
        assert stamp() == before
        if part.endswith(".json"):
            file = tmp_path / "data" / part
            file.write_text(file.read_text().replace("1", "2", 1))
        elif part == "lexicon":
            patch.setattr(Lexicon.load(), "fingerprint", "another")
        else:
            patch.setattr(
                *{"indexing": (indexing, "VERSION"), "scoring": (staleness, "SCORING_VERSION")}[part], -1
            )
        assert stamp() != before
    assert stamp() == before


def test_a_release_that_scores_differently_ranks_everything_again(ranked, monkeypatch):
    monkeypatch.setattr(staleness, "SCORING_VERSION", staleness.SCORING_VERSION + 1)
    assert (ranked.status().stale, ranked.status().other_settings) == (120, 120)
    assert ranked.rerank(options=NEW_ONLY).ranked == 120
    assert (ranked.status().stale, ranked.settings()) == (0, VOTE)


@pytest.mark.parametrize("one_pass", [False, True])
def test_a_failed_run_keeps_the_settings_as_they_were(ranked, monkeypatch, one_pass):
    write = Bulk.write

    def fail_halfway(bulk, actions):
        if len(actions) < 30:
            return write(bulk, actions)
        write(bulk, actions[:20])
        raise ClusterError("the disk is full")

    with monkeypatch.context() as patch, pytest.raises(ClusterError, match="disk is full"):
        patch.setattr(Bulk, "write", fail_halfway)
        ranked.ingest(
            changed("moss"), IngestOptions(rank=True), settings=OTHER
        ) if one_pass else ranked.rerank(OTHER)
    ranked.cluster.refresh(ranked.name)
    assert (ranked.settings(), ranked.status().other_settings) == (VOTE, 20)
    assert ranked.rerank(options=NEW_ONLY).ranked >= 20
    assert ranked.status().other_settings == 0


def test_of_two_reranks_on_different_scales_the_second_is_refused(filled, monkeypatch):
    monkeypatch.setattr(lease, "RENEWAL_SECONDS", 0.1)

    def second(*_):
        with pytest.raises(UnsuitableIndexError, match="two scales"):
            filled.rerank(OTHER)

    assert filled.rerank(VOTE, on_progress=second).ranked == 120
    assert (filled.settings(), filled.status().stale) == (VOTE, 0)


def test_two_reranks_on_one_scale_share_the_work(filled, monkeypatch):
    index_batch, done = Ranker.index_batch, []

    def overtaken(ranker, *arguments):
        monkeypatch.setattr(Ranker, "index_batch", index_batch)
        done.append(filled.rerank(VOTE))
        return index_batch(ranker, *arguments)

    monkeypatch.setattr(Ranker, "index_batch", overtaken)
    done.append(filled.rerank(VOTE))
    assert [counts.ranked for counts in done] == [120, 0]
    assert rankings(filled) == list(rank(RECORDS, VOTE))


def test_a_rerank_never_undoes_settings_that_were_stored_while_it_started(ranked, monkeypatch):
    run = Rerank.run

    def late(rerank, *arguments):
        monkeypatch.setattr(Rerank, "run", run)
        ranked.rerank(OTHER)
        return run(rerank, *arguments)

    monkeypatch.setattr(Rerank, "run", late)
    with pytest.raises(UnsuitableIndexError, match="just changed this index's settings"):
        ranked.rerank()
    assert (ranked.settings(), ranked.status().stale) == (OTHER, 0)


def test_a_killed_jobs_lease_expires(filled, monkeypatch):
    monkeypatch.setattr(lease, "EXPIRY_SECONDS", 0.3)
    filled.state.swap("lease-ranking", {"purpose": "other settings"}, None)
    assert filled.rerank(VOTE).ranked == 120
