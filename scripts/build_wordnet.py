"""Build tagrank_es/data/wordnet.txt.gz from WordNet 3.0, read with NLTK.

    apt-get install wordnet-base wordnet-sense-index
    python scripts/build_wordnet.py

NLTK takes seconds to load WordNet; the table loads in a twentieth of one.
"""

import gzip
import shutil
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import nltk
from nltk.corpus.reader.wordnet import WordNetCorpusReader

from tagrank_es.lexicon.wordnet import CLASSES

DEBIAN_WORDNET = Path("/usr/share/wordnet")
TABLE = Path(__file__).parents[1] / "tagrank_es" / "data" / "wordnet.txt.gz"


class EnglishWordNet(WordNetCorpusReader):
    def map_wn(self, version: str = "wordnet") -> None:
        """Skip the mapping to other languages' wordnets, which needs a download."""


@contextmanager
def open_wordnet(source: Path = DEBIAN_WORDNET) -> Iterator[WordNetCorpusReader]:
    """Debian's files, with the `lexnames` file that they lack and NLTK wants."""
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        shutil.copytree(source, folder, dirs_exist_ok=True)
        lexnames = "".join(f"{number:02}\t{name}\t0\n" for number, name in enumerate(CLASSES))
        Path(folder, "lexnames").write_text(lexnames)
        nltk.data.path.append(folder)
        yield EnglishWordNet(folder, None)


def describe(wordnet: WordNetCorpusReader, lemma: str) -> str:
    """The fields of `Word`, with each sense weighted by how often it was seen in tagged text."""
    senses = [sense for part in "nvar" for sense in wordnet.lemmas(lemma, part)]
    counts = [sense.count() for sense in senses]
    # A tag is a noun more often than running text would suggest.
    weights = [
        (count + 1 / (place + 1)) * (3 if sense.synset().pos() == "n" else 1)
        for place, (sense, count) in enumerate(zip(senses, counts, strict=True))
    ]
    physical = wordnet.synset("physical_entity.n.01")

    def percent(flags: list[bool]) -> int:
        return round(100 * sum(w for w, flag in zip(weights, flags, strict=True) if flag) / sum(weights))

    main = senses[weights.index(max(weights))].synset()
    fields = (
        "".join(sorted({sense.synset().pos().replace("s", "a") for sense in senses})),
        CLASSES.index(main.lexname()),
        sum(counts),
        len(senses),
        main.min_depth(),
        percent([any(physical in path for path in sense.synset().hypernym_paths()) for sense in senses]),
        percent([sense.name()[0].isupper() for sense in senses]),
    )
    return ",".join(map(str, fields))


def main() -> None:
    with open_wordnet() as wordnet:
        lemmas = sorted(set(wordnet.all_lemma_names()))
        irregular = sorted(
            (f"{part} {form}", ",".join(bases))
            for part in "nvar"
            for form, bases in wordnet._exception_map[part].items()
        )
        columns = [lemmas, [describe(wordnet, lemma) for lemma in lemmas], *zip(*irregular, strict=True)]
    text = "\n".join("\t".join(column) for column in columns).replace("_", " ")
    TABLE.write_bytes(gzip.compress(text.encode(), mtime=0))


if __name__ == "__main__":
    main()
