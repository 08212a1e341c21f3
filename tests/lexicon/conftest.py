import pytest

from tagrank_es.columns.sparse import SparseRows
from tagrank_es.lexicon.lexicon import Lexicon
from tagrank_es.photo import KINDS, tag_key


class Asker:
    """Asks a lexicon about one photo's tags."""

    def __init__(self, lexicon):
        self.lexicon = lexicon

    def row(self, tags):
        return SparseRows.of([list(map(tag_key, tags))])

    def senses(self, *tags):
        return self.lexicon.senses(self.row(tags)).entry_names()

    def kinds(self, *tags):
        return [KINDS[kind] for kind in self.lexicon.kinds(self.row(tags))]

    def terms(self, text):
        return [phrase.sense for phrase in self.lexicon.phrases(text) if not phrase.is_stop_word]


@pytest.fixture
def ask():
    return Asker(Lexicon.load())


@pytest.fixture
def with_file(tmp_path):
    def load(content):
        path = tmp_path / "synonyms.txt"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return Asker(Lexicon.load(path))

    return load
