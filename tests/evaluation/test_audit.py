import json
from itertools import islice
from random import Random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.audit import WANTED, Ring, listed_members, plant, split
from tagrank_es import (
    Correction,
    Corrections,
    Index,
    Ranker,
    Settings,
    SettingsError,
    read_photos,
)
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.evaluation.audit.association import association
from tagrank_es.evaluation.audit.audit import audit

TOPICS = [
    "desert cactus dune canyon lizard",
    "glacier ice fjord whale moose",
    "beach coral palm turtle surf",
    "forest moss fern owl creek",
    "city tram tower street market",
    "farm barn cow wheat tractor",
    "cave bat stalactite tunnel lantern",
    "volcano lava crater ash steam",
]
SPAM, RING = ["cactus", "whale", "tram", "cow", "lava"], {f"ring{n}" for n in range(6)}


def photo(photo_id, owner, region, more=(), **fields):
    tags = Random(photo_id).sample(TOPICS[region].split(), 3)
    location = {"lat": 10 * region - 40, "lon": 20 * region}
    return {"id": photo_id, "owner": owner, "tags": [*tags, *more], "location": location} | fields


HONEST = [photo(f"h{n}", f"u{n // 4}", n // 4 % 8, ["canon"] * (n < 200)) for n in range(640)]
SPAMMED = [photo(f"s{n}", f"ring{n % 6}", n // 6, SPAM) for n in range(48)]
WRONG = photo("wrong", "u0", 0, ["turtle"])
PHOTOS = [*HONEST, *SPAMMED, WRONG, photo("plural", "u1", 1, ["Whales"])]


@pytest.fixture(scope="module")
def found():
    return audit(PHOTOS, size=60)


def test_a_ring_comes_first_with_its_evidence(found):
    (ring,), first = found.rings, found.owners[0]
    assert {owner.owner for owner in found.owners[:6]} == set(ring.owners) == RING
    assert (set(ring.tags), ring.photos, ring.regions) == (set(SPAM), 48, 8)
    assert (first.ring, first.photos, first.regions) == (1, 8, 8)
    assert "the 5 others in ring 1" in first.reasons[0] and (first.tags[0].photos, first.tags[0].regions) == (
        8,
        8,
    )
    assert all(set(SPAM) <= set(found.examples[example].tags) for example in first.examples)
    assert {owner.owner for owner in found.owners[6:]} <= {"u0"}


def test_honest_owners_who_share_a_place_or_a_camera_are_not_listed():
    clean = audit(HONEST)
    assert (clean.owners, clean.rings, clean.tags) == ([], [], [])


@pytest.mark.parametrize("change", [{"location": None}, {}])
def test_a_ring_is_found_without_locations_or_all_in_one_place(change):
    words = [topic.split()[1] for topic in TOPICS]
    spammed = [photo(f"s{n}", f"ring{n % 12}", 0, words, **change) for n in range(96)]
    assert set(audit([*HONEST, *spammed]).rings[0].owners) == {record["owner"] for record in spammed}


def test_a_lone_stuffer():
    words = " ".join(TOPICS).split()
    stuffed = [photo(f"s{n}", "stuffer", 0, Random(n).sample(words, 20)) for n in range(5)]
    alone = audit([*HONEST, *stuffed])
    assert [owner.owner for owner in alone.owners] == ["stuffer"] and not alone.rings
    assert alone.owners[0].signals["misplaced"] > 0 < alone.owners[0].signals["stuffed"]


def test_rare_tags_copied_from_other_owners():
    honest = [record | {"tags": [*record["tags"], f"spot{record['id']}"]} for record in HONEST]
    copied = [photo(f"s{n}", "copier", 0, [f"spoth{32 * n + m}" for m in range(4, 10)]) for n in range(10)]
    (copier,) = audit([*honest, *copied]).owners
    assert copier.owner == "copier" and copier.reasons[0].startswith("takes rare tags")


def test_a_wrong_tag_and_a_variant_spelling(found):
    (wrong,) = (tag for tag in found.tags if tag.owner not in RING)
    assert (wrong.id, wrong.tag) == ("wrong", "turtle")
    assert any("but 0 of the 25 in this region" in reason for reason in wrong.reasons)
    assert [[spelling.tag for spelling in group.spellings] for group in found.spellings] == [
        ["whale", "whales"]
    ]


def test_the_order_of_the_input_decides_nothing(found):
    assert audit(pd.DataFrame(PHOTOS[::-1]), size=60) == found


def test_private_photos_change_and_show_nothing(found):
    hidden = [photo(f"secret{n}", f"ring{n % 8}", 0, [*SPAM, "turtles"], private=True) for n in range(40)]
    assert audit([*PHOTOS, *hidden], size=60) == found


@pytest.mark.parametrize("verdict", ["confirm", "reject"])
def test_corrections_are_respected(verdict):
    corrections = Corrections([Correction(verdict, "wrong", "Turtle"), Correction("mute", owner="ring0")])
    after = audit(PHOTOS, size=60, corrections=corrections)
    assert {tag.owner for tag in after.tags} <= {owner.owner for owner in after.owners} == RING - {"ring0"}
    assert "ring0" not in after.html()


@pytest.mark.parametrize(
    "photos",
    [
        [],
        [{"id": "1"}],
        [{"id": f"{n}", "owner": f"{n}", "tags": [f"t{n}"]} for n in range(12)],
        [{**record, "owner": None} for record in HONEST[:40]],
    ],
)
def test_collections_with_little_to_go_by(photos):
    little = audit(photos)
    assert (little.photos, little.owners) == (len(photos), []) and "None was found" in little.text()


def test_a_ranker_takes_no_other_settings():
    with pytest.raises(SettingsError, match="its own settings"):
        audit(Ranker(HONEST[:2]), Settings(k=3))


@given(st.lists(st.tuples(st.integers(0, 3), st.sets(st.sampled_from("abcde"))), min_size=1, max_size=12))
def test_an_owner_never_supports_their_own_tags(photos):
    owners = np.array([owner for owner, _ in photos])
    tags = SparseRows.of([[*sorted(tags), f"own{owner}"] for owner, tags in photos])
    fit = association(tags, tags, owners)
    assert np.isfinite(fit).all()
    assert fit[tags.each(lambda tag: tag.startswith("own"), bool)] == pytest.approx(0, abs=1e-9)


def test_an_index_gives_the_audit_of_files(es_url, index_name, found, tagrank):
    index = Index(es_url, index_name)
    index.ingest([*PHOTOS, photo("secret", "ring0", 0, SPAM, private=True)])
    unranked = audit(index)
    assert unranked.rings == found.rings and "not ranked yet" in unranked.warnings[0]
    index.rerank()
    assert audit(index, size=60) == found
    index.correct(Correction("mute", owner="ring0"))
    printed = json.loads(tagrank("audit", "--es", es_url, "--index", index_name, "--json").stdout)
    assert {owner["owner"] for owner in printed["owners"][:5]} == RING - {"ring0"}


def test_the_command_keeps_users_text_as_text(tagrank, tmp_path):
    odd = {"title": "<script>", "url": 'https://example.org/"><script>'}
    records = [
        *HONEST,
        *({**r, **odd, "owner": f"<i>\x1b{r['owner']}", "tags": [*r["tags"], "<u>"]} for r in SPAMMED),
    ]
    (tmp_path / "photos.jsonl").write_text("\n".join(map(json.dumps, records)))
    shown = tagrank("audit", "photos.jsonl", "--report", "out.html", cwd=tmp_path).stdout
    page = (tmp_path / "out.html").read_text()
    assert r"<i>\x1bring0" in shown and "\x1b" not in shown and "&lt;u&gt;" in page
    assert not any(markup in page for markup in ("<script", "<i>", "<u>"))


@pytest.mark.parametrize(
    "ring",
    [
        Ring("random", "words", "same", 6, "kept", 12, "existing"),
        Ring("owners", "tags", "draw", 12, "kept", 12, "scattered"),
    ],
)
def test_a_ring_among_real_photos(shared_data, ring):
    photos = list(islice(read_photos(shared_data / "parks/photos.jsonl.gz"), 100_000, 140_000))
    assert listed_members(*plant(*split(photos, ring.sample, Random(0)), ring, Random(0))) >= WANTED
