"""The photo store in memory: an inverted index that grows a photo at a time."""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce
from itertools import compress
from threading import RLock

import msgspec
import numpy as np
from msgspec.structs import replace

from tagrank_es.columns.arrays import Floats, Ints
from tagrank_es.columns.batch import Batch
from tagrank_es.columns.vectors import VectorCheck
from tagrank_es.concepts.precision import nine_bits
from tagrank_es.engines.store import Card, Clause, Field, Hit, Hits, Query, StoredRanking
from tagrank_es.photo import tag_key

# As Elasticsearch's standard analyser cuts text: each ideograph is a word, and "it's" or "a.b" is one.
_IDEOGRAPH = "\u3040-\u309f\u3400-\u9fff"
_LETTERS = rf"(?:[^\W{_IDEOGRAPH}]|[\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0981-\u0eff])+"
_WORD = re.compile(rf"[{_IDEOGRAPH}]|{_LETTERS}(?:['’.]{_LETTERS})*")
_CARDS = msgspec.msgpack.Decoder(Card)


class _Postings:
    """The rows that have one value in one field, in rising order, with their weights."""

    __slots__ = ("rows", "weights")

    def __init__(self) -> None:
        self.rows, self.weights = array("i"), array("f")


class MemoryStore:
    """Each photo that is put gets a new row. The row of one that is replaced or deleted is marked dead.

    Args:
        batch: The photos that `fill` ranks and stores.
    """

    def __init__(self, batch: Batch) -> None:
        self._unfilled: Batch | None = batch
        self._lock = RLock()
        self._row_of: dict[str, int | None] = {}  # None for a photo that was deleted.
        self._cards: list[bytes] = []  # Packed, they take a tenth of the memory.
        self._hashes, self._findable = array("q"), bytearray()
        self._best_tags: list[str | None] = []
        self._captions: dict[Field, list[str]] = {"title": [], "description": []}
        self._postings = defaultdict[str, defaultdict[str, _Postings]](lambda: defaultdict(_Postings))
        self._vectors: list[tuple[int, Floats, str | None]] = []  # A first row, vectors, and their model.

    def fill(self, index_many: Callable[[Batch], Iterable[StoredRanking]]) -> None:
        with self._lock:
            if (batch := self._unfilled) is not None:
                if self._row_of:  # What was put or deleted meanwhile is newer.
                    batch = batch.take(np.flatnonzero([name not in self._row_of for name in batch.ids]))
                self.put(batch, index_many(batch))
                self._unfilled = None

    def put(self, batch: Batch, rankings: Iterable[StoredRanking]) -> None:
        """Add or replace these photos, each with its ranking."""
        with self._lock:
            first, photos = len(self._cards), zip(batch.spellings.lists(), rankings, strict=True)
            for place, (tags, stored) in enumerate(photos):
                self._append(batch, place, tags, stored)
            if "visual" in batch.vectors:
                self._vectors.append((first, batch.vectors["visual"], batch.vector_model))

    def delete(self, ids: Iterable[str]) -> None:
        """Forget these photos, if they are there."""
        with self._lock:
            for photo_id in ids:
                if (row := self._row_of.get(photo_id)) is not None:
                    self._findable[row], self._cards[row], self._best_tags[row] = False, b"", None
                    for texts in self._captions.values():
                        texts[row] = ""
                self._row_of[photo_id] = None

    def find(self, query: Query, window: range) -> Hits:
        with self._lock:
            matches = {c: self._match(c) for group in (*query.groups, *query.required) for c in group}
            scores, found = np.zeros(len(self._cards)), np.array(self._findable, np.bool_)
            for group in query.groups:
                scores += self._best([matches[clause] for clause in group])
            for clauses in query.required:
                found &= self._best([matches[clause] for clause in clauses]) > 0
            rows = np.flatnonzero(found if query.required else found & (scores > 0))
            scores, hashes = scores.astype(np.float32), np.array(self._hashes)[rows]
            order = np.lexsort((hashes, -scores[rows]) if query.by_score else (hashes,))
            shown = rows[order[window.start : window.stop]]
            hits = [Hit(float(scores[row]), _CARDS.decode(self._cards[row]), {}) for row in shown]
            for clause in {clause for group in query.groups for clause in group}:
                having, values = matches[clause]
                _, places, entries = np.intersect1d(shown, having, assume_unique=True, return_indices=True)
                for place, value in zip(places.tolist(), values[entries].tolist(), strict=True):
                    hits[place].clauses[clause] = value
            return Hits(len(rows), hits)

    def nearest(self, vector: Floats, model: str, k: int) -> dict[str, float]:
        with self._lock:
            cosines = np.zeros(len(self._cards), np.float32)
            for first, vectors, made_by in self._vectors:
                photos = VectorCheck("the photos", {"visual": vectors.shape[1]}, made_by)
                photos.check({"visual": len(vector)}, model)
                cosines[first : first + len(vectors)] = vectors @ vector
            rows = np.flatnonzero(np.array(self._findable, np.bool_) & (cosines != 0))
            best = rows[np.argsort(-cosines[rows], kind="stable")[:k]]
            return {_CARDS.decode(self._cards[row]).id: float(cosines[row]) for row in best}

    def cards(self, ids: Sequence[str]) -> list[Card | None]:
        with self._lock:
            rows = map(self._row_of.get, ids)
            return [None if row is None else _CARDS.decode(self._cards[row]) for row in rows]

    def public_cards(self) -> Iterator[Card]:
        with self._lock:
            described = zip(self._cards, self._captions["description"], strict=True)
            photos = list(compress(described, self._findable))
        return (replace(_CARDS.decode(card), description=text) for card, text in photos)

    def subjects(self, limit: int) -> list[str]:
        with self._lock:
            counts = Counter(filter(None, self._best_tags))
        return sorted(counts, key=lambda tag: (-counts[tag], tag))[:limit]

    def check(self) -> None:
        """Memory is always there."""

    def _append(self, batch: Batch, place: int, tags: list[str], stored: StoredRanking) -> None:
        photo_id, about, private = batch.ids[place], batch.details[place], bool(batch.private[place])
        self.delete([photo_id])
        row = self._row_of[photo_id] = len(self._cards)
        location = batch.location(place)
        card = Card(photo_id, private, about.owner, about.title, about.url, location, tags, stored.photo)
        card.inferred, card.file = stored.inferred, about.file
        self._cards.append(msgspec.msgpack.encode(card))
        self._hashes.append(batch.hashes[place])
        self._findable.append(not private)
        self._best_tags.append(next(iter(stored.relevance), None))
        fields: dict[str, dict[str, float]] = {
            "search_weights": stored.search_weights,
            "relevance": stored.relevance,
            "rejected": dict.fromkeys(stored.rejected, 1.0),
            "tags": {key: 1.0 for key in map(tag_key, tags) if key not in stored.rejected},
        }
        for field, texts in self._captions.items():
            texts.append("" if stored.muted else getattr(about, field))
            fields[field] = dict.fromkeys(_words(texts[row]), 1.0)
        for name, values in fields.items():
            index = self._postings[name]
            for value, weight in values.items():
                postings = index[value]
                postings.rows.append(row)
                postings.weights.append(weight)

    def _match(self, clause: Clause) -> tuple[Ints, Floats]:
        """The rows that match, dead or alive, and their scores."""
        if clause.field == "id":
            row = self._row_of.get(clause.value)
            rows: Ints = np.array([] if row is None else [row], np.int32)
        elif clause.field in self._captions:
            each = [self._with_phrase(clause.field, _words(phrase)) for phrase in clause.spellings]
            rows = reduce(np.union1d, each)
            for tag in self._postings["rejected"].keys() & set(clause.spellings):
                rows = np.setdiff1d(rows, self._postings["rejected"][tag].rows)
        else:
            postings = self._postings[clause.field].get(clause.value) or _Postings()
            weights = nine_bits(np.array(postings.weights))  # As an index keeps them.
            return np.array(postings.rows), weights * np.float32(clause.weight)
        return rows, np.full(len(rows), clause.weight, np.float32)

    def _with_phrase(self, field: Field, words: list[str]) -> Ints:
        each = [self._postings[field].get(word) or _Postings() for word in words or [""]]
        rows: Ints = reduce(np.intersect1d, (np.array(postings.rows) for postings in each))
        if len(words) < 2:
            return rows
        phrase, texts = f" {' '.join(words)} ", self._captions[field]
        return rows[np.array([phrase in f" {' '.join(_words(texts[row]))} " for row in rows], np.bool_)]

    def _best(self, matches: list[tuple[Ints, Floats]]) -> Floats:
        best = np.zeros(len(self._cards), np.float32)
        for rows, scores in matches:
            best[rows] = np.maximum(best[rows], scores)
        return best


def _words(text: str) -> list[str]:
    return _WORD.findall(text.lower()) if text else []
