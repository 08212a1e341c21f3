import pytest

from tagrank_es import Ranker, Settings
from tagrank_es.errors import InputError
from tagrank_es.lexicon import synonyms
from tagrank_es.lexicon.lexicon import Lexicon


def test_equivalent_terms_bring_their_plurals_and_translations(with_file):
    ask = with_file("# Pets\n\npooch, dog, good boy\n")
    assert set(ask.senses("pooch", "pooches", "Good Boy", "goodboy", "dogs", "Hund")) == {"dog"}


def test_lines_that_share_a_term_are_joined(with_file):
    assert len(set(with_file("aaq, bbq1\nccq, bbq1\nddq => ccq").senses("aaq", "bbq1", "ccq", "ddq"))) == 1


def test_a_mapping_goes_one_way(with_file):
    ask = with_file("bike, push bike => bicycle\ngato => jack")
    assert ask.senses("bikes", "push-bike", "bicycle") == ["bicycle"] * 3
    assert ask.senses("gato", "cat") == ["jack", "cat"]


def test_the_file_overrides_the_other_tags(with_file):
    ask = with_file("see => see\napples => apples\napple => apple")
    assert ask.senses("see", "berge", "wald")[0] == "see"
    assert ask.senses("apples", "apple", "ipod") == ["apples", "apple", "ipod"]


def test_a_search_looks_for_every_target(with_file):
    lexicon = with_file("big cat => lion, tiger\nbig cat => leopard").lexicon
    assert lexicon.phrases("a big cat")[1][:3] == ("big cat", "lion", ("tiger", "leopard"))


def test_rules_in_a_circle_give_one_sense(with_file):
    assert len(set(with_file("aaq => bbq1\nbbq1 => ccq\nccq => aaq").senses("aaq", "bbq1", "ccq"))) == 1


def test_escapes(with_file):
    ask = with_file("Doe\\, Jane, jd\na\\=>b => arrow\n\\#1, first")
    assert len(set(ask.senses("Doe, Jane", "jd"))) == 1
    assert ask.senses("a=>b", "#1", "doe") == ["arrow", "first", "doe"]


def test_kinds(with_file):
    ask = with_file("#kind person: Paris, rex\n# Kind admin: job*\n#kind event: job fair*\nrex, t-rex\n")
    assert ask.kinds("paris", "Париж", "T Rex") == ["person"] * 3
    assert ask.kinds("job-4411", "job fair 2020", "dog") == ["admin", "event", "subject"]


def test_a_comment_may_start_with_the_word_kind(with_file):
    assert with_file("# kind regards: the search team\n#kind of a list\n").senses("dog") == ["dog"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_files_as_people_save_them(with_file, encoding, newline):
    clean = with_file("café, bistro\nfoo => bar").lexicon.fingerprint
    saved = newline.join(["CAFÉ ,Bistro,,", "", ",,", "  foo=>bar  ", "# The end"])
    assert with_file(saved.encode(encoding)).lexicon.fingerprint == clean


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"a => b => c", "only one =>"),
        (b"a =>", "a term on each side"),
        (b"=> b", "a term on each side"),
        (b"couch;sofa", "put commas"),
        (b"couch\tsofa", "put commas"),
        (b"#kind camera: x100", "'camera' is not a kind"),
        (b"#kind gear:", "list the tags"),
        (b"#kind place: rex", "'rex' already has the kind person"),
        (b"caf\xe9, bistro", "not UTF-8"),
    ],
)
def test_a_fault_names_its_line(with_file, line, cause):
    with pytest.raises(InputError, match=f"synonyms.txt:2: .*{cause}"):
        with_file(b"#kind person: rex\n" + line)


def test_files_that_cannot_be_read(with_file, tmp_path, monkeypatch):
    for path in (tmp_path / "absent.txt", tmp_path):
        with pytest.raises(InputError, match=path.name):
            Lexicon.load(path)
    monkeypatch.setattr(synonyms, "MAX_BYTES", 10)
    with pytest.raises(InputError, match="may have up to"):
        with_file("couch, sofa, settee")


def test_the_fingerprint_follows_the_rules(with_file):
    prints = [with_file(text).lexicon.fingerprint for text in ("a1, b1", "a1 => b1", "#kind gear: a1")]
    assert len({*prints, Lexicon.load().fingerprint}) == 4


def test_a_ranking_has_the_files_kinds(tmp_path):
    (path := tmp_path / "synonyms.txt").write_text("#kind gear: dog")
    ranker = Ranker([{"id": "1", "tags": ["Dogs", "cat"]}], Settings(synonyms=path, drop_kinds=["gear"]))
    assert [(tag.tag, tag.kind) for tag in ranker.rank("1").removed] == [("Dogs", "gear")]
