import csv
import io

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagrank_es import Correction, Corrections, InputError, Ranker, Settings, SettingsError
from tagrank_es.sample.photos import sample_photos

PHOTOS = list(sample_photos())[:240]
TEXT = st.text("a'=+-@,;\t\n\" é", min_size=1).filter(str.strip)


def found(ranker, text):
    return {match.photo.id for match in ranker.search(text, size=1_000).matches}


@pytest.mark.parametrize("method", ["learned", "vote"])
def test_a_verdict_overrules_the_method_until_it_is_undone(method):
    ranker = Ranker(PHOTOS, Settings(method=method))
    before = ranker.rank("1")
    best, worst = before.tags[0].tag, before.tags[-1].tag
    verdicts = [Correction("reject", "1", best.upper()), Correction("confirm", "1", worst)]
    assert "1" in found(ranker, best)
    for verdict in verdicts:
        ranker.correct(verdict)
    after = ranker.rank("1")
    assert (after.tags[0].tag, [(tag.tag, tag.score) for tag in after.removed]) == (worst, [(best, 0)])
    assert "1" not in found(ranker, f'"{best}"')
    assert ranker.explain("1").tags[0].reasons == ["A person has confirmed it."]
    for verdict in verdicts:
        ranker.correct(verdict, undo=True)
    assert (ranker.rank("1"), "1" in found(ranker, best)) == (before, True)


def test_a_confirmed_tag_that_the_owner_did_not_type_is_found():
    ranker = Ranker(PHOTOS)
    ranker.correct(Correction("confirm", "1", "cantilever"))
    assert (ranker.rank("1").tags[0].source, found(ranker, "cantilever")) == ("confirmed", {"1"})


@pytest.mark.parametrize("method", ["learned", "vote"])
def test_a_muted_owner_neither_votes_nor_is_found(method):
    owner, settings = PHOTOS[0].owner, Settings(method=method, k=10)
    theirs = {photo.id for photo in PHOTOS if photo.owner == owner}
    ranker = Ranker(PHOTOS, settings)
    ranker.correct(Correction("mute", id="1"))
    assert list(ranker.corrections()) == [Correction("mute", owner=owner)]
    hidden = Ranker([msgspec.structs.replace(p, private=p.id in theirs) for p in PHOTOS], settings)
    assert ranker.explain("13").modalities == hidden.explain("13").modalities
    assert ranker.rank("1").tags == []
    assert not theirs & found(ranker, "bridge")


def test_corrections_last_in_their_file(tmp_path):
    (file := tmp_path / "corrections.csv").touch()
    first, second = Ranker(PHOTOS, corrections=file), Ranker(PHOTOS, corrections=file)
    first.correct(Correction("reject", "1", "bridge"))
    second.correct(Correction("confirm", "2", "fog"))
    assert Ranker(PHOTOS, corrections=file).corrections().labels == {"1": {"bridge": 0}, "2": {"fog": 1}}


@given(
    st.lists(
        st.builds(Correction, st.just("reject"), TEXT, TEXT)
        | st.builds(Correction, st.just("mute"), owner=TEXT)
    )
)
def test_any_text_comes_back_from_the_file_and_is_never_a_formula(tmp_path_factory, verdicts):
    corrections, file = Corrections(verdicts), tmp_path_factory.getbasetemp() / "corrections.csv"
    corrections.save(file)
    assert list(Corrections.load(file)) == list(corrections)
    cells = [cell for row in csv.reader(io.StringIO(corrections.text(), newline="")) for cell in row]
    assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]


def test_a_file_that_a_spreadsheet_saved_again_is_read(tmp_path):
    (file := tmp_path / "c.csv").write_text("\ufeffID;Tag;Grade;Owner\r\n7;Horse;0;\r\n;;;\r\n;;Mute;u7\r\n")
    assert list(Corrections.load(file)) == [
        Correction("reject", "7", "horse"),
        Correction("mute", owner="u7"),
    ]
    file.write_text("id,tag,grade\n7,horse,0\n7,dog,5\n")
    with pytest.raises(InputError, match=r"c\.csv:3: the grade must be one of 1, 0, mute"):
        Corrections.load(file)


@pytest.mark.parametrize("fields", [("reject", "1"), ("mute", "1", "dog"), ("mute",), ("delete", "1", "dog")])
def test_an_incomplete_correction_is_refused(fields):
    with pytest.raises(SettingsError):
        Correction(*fields)
