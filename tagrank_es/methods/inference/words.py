"""Between senses and words, where no other tag gives a context."""

from collections.abc import Sequence

from tagrank_es.columns.sparse import SparseRows
from tagrank_es.lexicon.lexicon import Lexicon
from tagrank_es.photo import tag_key


def senses_alone(keys: Sequence[str], lexicon: Lexicon) -> SparseRows:
    """A row for each tag key, with the sense that it has by itself."""
    return lexicon.senses(SparseRows.of([[key] for key in keys]))


def concept_senses(concepts: SparseRows, lexicon: Lexicon) -> SparseRows:
    """Entry for entry, the sense of each visual concept's name, whatever else its photo has."""
    keys = concepts.renamed(tag_key)
    senses = senses_alone(keys.names, lexicon)
    return SparseRows(keys.starts, senses.ids[keys.ids], keys.weights, senses.names)


def words_of(sense: str, lexicon: Lexicon) -> tuple[str, ...]:
    """The words that spell a sense, or the sense itself if it is not made of English words."""
    words = lexicon.words(sense)
    return words if "".join(words) == sense else (sense,)


def words_within(senses: SparseRows, lexicon: Lexicon) -> SparseRows:
    """For each row, the senses of the words in its senses, so that "bridge" finds `goldengatebridge`."""
    split = (lexicon.words(sense) for sense in senses.names)
    words = SparseRows.of([[word for word in some if len(word) > 2] if some[1:] else [] for some in split])
    return expanded(senses, concept_senses(words, lexicon))


def english_forms(sense: str, lexicon: Lexicon) -> list[str]:
    """A sense in words, and in the plural if the lexicon reads that as the same sense."""
    words = " ".join(words_of(sense, lexicon))
    plurals = [words + "es" if words.endswith(("s", "x", "ch", "sh")) else words + "s"]
    if words.endswith("y") and words[-2:-1] not in "aeou":
        plurals = [words[:-1] + "ies"]
    return [words, *plurals] if senses_alone(plurals, lexicon).names == [sense] else [words]


def expanded(rows: SparseRows, by_name: SparseRows) -> SparseRows:
    """Each entry of `rows` replaced by its name's row in `by_name`, at the entry's weight."""
    found = by_name.take(rows.ids)
    return SparseRows(found.starts[rows.starts], found.ids, rows.weights[found.rows], found.names)
