from hashlib import sha256

from tagrank_es.lexicon.entries import entries_of
from tagrank_es.lexicon.homographs import homographs, second_meanings
from tagrank_es.lexicon.table import FOLDER, digests
from tagrank_es.photo import KINDS


def test_the_recorded_digests_are_those_of_the_files():
    """The fingerprint rests on them."""
    built = [path for path in FOLDER.iterdir() if path.suffix in (".npy", ".npz", ".gz")]
    assert digests() == {path.name: sha256(path.read_bytes()).hexdigest() for path in built}


def test_the_tables_keep_to_their_size():
    assert sum(path.stat().st_size for path in FOLDER.iterdir() if path.is_file()) < 25_000_000


def test_every_cue_of_a_homograph_is_a_sense():
    cues = [cue for homograph in homographs().values() for cue in homograph.cues]
    assert [cue for cue, entry in zip(cues, entries_of(cues), strict=True) if entry.sense != cue] == []
    assert {homograph.kind for homograph in homographs().values()} <= set(KINDS)
    assert len(second_meanings()) < 64
