"""Ways to change a collection, so that the model meets collections unlike the labelled ones."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np

from tagrank_es import Recipe, read_photos
from tagrank_es.columns.arrays import Flags
from tagrank_es.columns.batch import Batch, Details, stable_hashes
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.concepts.precision import unit_rows, unit_sparse_rows
from tagrank_es.lexicon import wordnet
from tagrank_es.lexicon.lexicon import Lexicon
from tagrank_es.photo import KINDS, Photo, tag_key
from tagrank_es.readers.labels import Labels

_LANGUAGES = ("de", "es", "fr", "it", "pt", "ru", "ja", "zh")
# Each turns a word into one that no dictionary has.
_CIPHERS = [
    str.maketrans("abcdefghijklmnopqrstuvwxyz", letters)
    for letters in ("opdgivkjuhcrnmebxltsafzqyw", "опдгивкжухцрнмебшлтсафзчыю")
]


def read(path: Path) -> Batch:
    return Recipe().collect(read_photos(path), ("place", "event", "caption"))[0]


def subset(batch: Batch, kept: Collection[str], size: int, chance: Random) -> Batch:
    """The `kept` photos, and random others up to this size."""
    others = sorted(set(batch.ids) - set(kept))
    return batch.take(batch.rows_of([*kept, *chance.sample(others, size - len(kept))]))


def small_collections(
    batch: Batch, kept: list[str], size: int, count: int, chance: Random
) -> Iterator[Batch]:
    """So many of this size, among which the `kept` photos are dealt."""
    for part in range(count):
        ids = dict.fromkeys([*kept[part::count], *chance.sample(batch.ids, size)])
        yield batch.take(batch.rows_of(list(ids)[: max(size, len(kept[part::count]))]))


def with_tags(batch: Batch, lists: list[list[str]]) -> Batch:
    return replace(batch, spellings=SparseRows.of([list(dict.fromkeys(tags)) for tags in lists]))


def without_owners(batch: Batch) -> Batch:
    return replace(batch, owners=batch.hashes)


def with_few_owners(batch: Batch, count: int) -> Batch:
    return replace(batch, owners=stable_hashes(map(str, range(count)), b"owner")[batch.owners % count])


def in_albums(batch: Batch, chance: Random) -> Batch:
    """Made-up owners, each with photos that share a tag and some others. So some habits are honest."""
    carriers, owners = photos_by_tag(batch), batch.hashes.copy()
    lists, free = batch.tags.lists(), set(range(len(batch)))
    for row in chance.sample(range(len(batch)), len(batch)):
        if row in free and lists[row]:
            alike = [other for other in carriers[chance.choice(lists[row])] if other in free]
            others = chance.sample(range(len(batch)), chance.choice([0, 0, 2, 8, 30]))
            album = {row, *alike[: chance.choice([3, 10, 40])], *others} & free
            owners[list(album)] = batch.hashes[row] ^ 1
            free -= album
    return replace(batch, owners=owners)


def photos_by_tag(batch: Batch) -> dict[str, list[int]]:
    carriers = defaultdict(list)
    for row, tag in zip(batch.tags.rows.tolist(), batch.tags.entry_names(), strict=True):
        carriers[tag].append(row)
    return carriers


def with_gaps(batch: Batch, seed: int) -> Batch:
    """Owners lack captions, or locations, or just coordinates, as where `geo` concepts find the voters."""
    lacking = (batch.owners + seed) % 6
    has_caption, has_voters, has_place = lacking % 2 == 0, lacking // 2 != 0, lacking // 2 == 2
    kept = {"caption": has_caption, "place": has_voters, "event": has_voters}
    return replace(
        batch,
        concepts={name: _rows(rows, kept[name]) for name, rows in batch.concepts.items()},
        coordinates=np.where(has_place[:, None], batch.coordinates, np.nan),
        details=[own if flag else Details() for own, flag in zip(batch.details, has_caption, strict=True)],
    )


def without_vectors(batch: Batch) -> Batch:
    return replace(batch, vectors={})


def without_concepts(batch: Batch) -> Batch:
    return replace(batch, concepts={}, autotags=SparseRows.empty(len(batch)))


def with_weak_vectors(batch: Batch) -> Batch:
    """As from a model that sees little."""
    noise = np.random.default_rng(0).normal(0, 0.04, (len(batch), 64))
    return replace(
        batch, vectors={"visual": unit_rows((batch.vectors["visual"][:, :64] + noise).astype(np.float32))}
    )


def by_another_tagger(batch: Batch, vocabulary: float, most: int, power: float) -> Batch:
    """With this share of the concepts' names, so many concepts a photo, and confidences to this power."""
    concepts = batch.autotags
    concepts = concepts.where(stable_hashes(concepts.names)[concepts.ids] % 100 < 100 * vocabulary).heaviest(
        most
    )
    concepts = replace(concepts, weights=concepts.weights**power).compact()
    return replace(batch, autotags=concepts, concepts={"visual": unit_sparse_rows(concepts)})


def translated(batch: Batch, labels: Labels) -> tuple[Batch, Labels]:
    """Each owner's subjects in a language of theirs, by the lexicon's own dictionary."""
    lexicon = Lexicon.load()
    senses, is_subject = lexicon.senses(batch.tags).entry_names(), _are_of(batch, ["subject"]).tolist()
    languages = [_LANGUAGES[owner % len(_LANGUAGES)] for owner in batch.owners[batch.tags.rows].tolist()]
    words = [
        subject and lexicon.translate(*pair)
        for subject, *pair in zip(is_subject, senses, languages, strict=True)
    ]
    return _reworded(batch, labels, words)


def in_unknown_words(batch: Batch, labels: Labels) -> tuple[Batch, Labels]:
    """A third of the subjects and places, spelled as no dictionary has them. Titles change to match."""
    tags = batch.tags
    numbers = stable_hashes(tags.names)[tags.ids] % 6
    is_changed = (numbers < len(_CIPHERS)) & _are_of(batch, ["subject", "place"])
    words = [
        changed and tag.translate(_CIPHERS[number])
        for tag, number, changed in zip(
            tags.entry_names(), numbers.tolist(), is_changed.tolist(), strict=True
        )
    ]
    details = []
    for own, old, new in zip(batch.details, tags.lists(), tags.split(words), strict=True):
        title = "".join(own.title.lower().split()) if any(new) else own.title
        for tag, word in sorted(zip(old, new, strict=True), key=lambda pair: -len(pair[0])):
            title = title.replace(tag, f" {word} ") if word else title
        details.append(Details(own.owner, title, own.description))
    return _reworded(replace(batch, details=details), labels, words)


def common_tags(batch: Batch, kinds: Collection[str]) -> list[str]:
    """The tags of these kinds that several owners use, once for each owner who does."""
    tags, is_wanted = batch.tags, _are_of(batch, kinds)
    ids = np.unique(np.column_stack([tags.ids, batch.owners[tags.rows]])[is_wanted], axis=0)[:, 0]
    return sorted(tags.names[number] for number in ids[np.bincount(ids)[ids] >= 5])


def concrete(words: list[str]) -> list[str]:
    """Those that name an animal, a plant, a food, or a made or natural object."""
    classes = {
        wordnet.CLASSES.index(f"noun.{name}") for name in ("animal", "plant", "food", "artifact", "object")
    }
    return [tag for tag in words if (base := wordnet.lemma(tag)) and wordnet.word(base).word_class in classes]


def planted(batch: Batch, ids: Collection[str], words: list[str], chance: Random) -> tuple[Batch, Labels]:
    """One of the words on each of these photos."""
    lists, labels = batch.tags.lists(), {}
    for row in batch.rows_of(ids).tolist():
        if (word := chance.choice(words)) not in lists[row]:
            lists[row].append(word)
            labels[batch.ids[row]] = {word: 0}
    return with_tags(batch, lists), labels


def with_rings(
    batch: Batch, spared: Collection[str], words: list[str], rings: int, chance: Random
) -> tuple[Batch, Labels]:
    """Rings of owners, of which each pastes its own few words on most photos. Some of those are labelled."""
    lists, labels = batch.tags.lists(), {}
    albums = _albums(batch, np.isin(batch.owners, batch.owners[batch.rows_of(spared)]))
    chance.shuffle(albums)
    for _ in range(rings):
        pasted, share = (
            chance.choices(words, k=chance.choice([1, 3, 5, 8, 12])),
            chance.choice([0.7, 1, 1, 1]),
        )
        for album in (albums.pop() for _ in range(min(chance.choice([1, 3, 6, 12, 20]), len(albums)))):
            for number, row in enumerate(chance.sample(album, round(share * len(album)))):
                new = [
                    word for word in pasted if word not in lists[row] and chance.random() < (1 + share) / 2
                ]
                lists[row] += new
                if new and number < 3:
                    labels[batch.ids[row]] = dict.fromkeys(new, 0)
    return with_tags(batch, lists), labels


def with_spots(batch: Batch, spared: Collection[str], count: int, chance: Random) -> tuple[Batch, Labels]:
    """Groups of ownerless records, each at one spot and with one made-up word."""
    located = [batch.ids[row] for row in np.flatnonzero(~np.isnan(batch.coordinates[:, 0]))]
    records, labels, words = [], {}, sorted(batch.tags.names)
    for spot, row in enumerate(
        batch.rows_of(chance.sample(sorted(set(located) - set(spared)), count)).tolist()
    ):
        word = "".join(chance.choices([tag for tag in chance.sample(words, 9) if tag.isalpha()] or "z", k=2))[
            :16
        ]
        for number in range(chance.choice([3, 5, 10])):
            tags = [word, *batch.tags.take(np.array([row])).names[: chance.choice([0, 2])]]
            records.append(Photo(id=f"spot{spot}-{number}", tags=tags, location=batch.location(row)))
            labels[records[-1].id] = {word: 0}
    return Batch.stack([batch, Recipe().encode(records)]), labels


def _albums(batch: Batch, spared: Flags) -> list[list[int]]:
    albums = defaultdict(list)
    for row in np.flatnonzero(~spared).tolist():
        albums[int(batch.owners[row])].append(row)
    return [album for album in albums.values() if len(album) >= 4]


def _are_of(batch: Batch, kinds: Collection[str]) -> Flags:
    return np.isin(Lexicon.load().kinds(batch.tags), [KINDS.index(kind) for kind in kinds])


def _reworded(batch: Batch, labels: Labels, words: list) -> tuple[Batch, Labels]:
    """`words` has the new spelling of each entry that changes."""
    old = batch.tags.entry_names()
    lists = batch.tags.split([tag_key(word or tag) for tag, word in zip(old, words, strict=True)])
    renamed = {
        photo: {
            new: labels[photo][tag] for tag, new in zip(before, after, strict=True) if tag in labels[photo]
        }
        for photo, before, after in zip(batch.ids, batch.tags.lists(), lists, strict=True)
        if photo in labels
    }
    return with_tags(batch, lists), renamed


def _rows(rows: SparseRows, kept: Flags) -> SparseRows:
    return rows.where(kept[rows.rows])
