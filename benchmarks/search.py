"""How well search finds what people labelled in MIRFLICKR, beside stemmed BM25 and an image-text model.

    python -m benchmarks.search DATA [--es URL] [--views concepts vectors tags] [--steps ...]

DATA holds mirflickr/. Without --es it searches in memory, and leaves out the steps for a team's own index.
All photos are indexed, and the odd-numbered ones are judged. The model needs the vision extra.

    words       the 19 labelled queries
    pairs       two of them at once, judged by the photos that have both labels
    languages   the 19 in the six languages of benchmarks/translations.tsv
    own-index   the 19 and the pairs through the text field and the clause, in a team's own index
    hidden      other words and phrases, which are taken off the judged photos and must be found again
"""

import argparse
import csv
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import combinations
from pathlib import Path

import msgspec
import numpy as np
from msgspec.structs import replace

from benchmarks.search_cost import remove
from tagrank_es import Index, Photo, Ranker, read_photos
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.concepts.precision import unit_rows
from tagrank_es.elastic.bulk import Bulk, action
from tagrank_es.elastic.client import Cluster, Json, hits_of
from tagrank_es.engines.store import Card
from tagrank_es.evaluation.search.bm25 import Bm25
from tagrank_es.index.options import RerankOptions, Target
from tagrank_es.lexicon.lexicon import Lexicon
from tagrank_es.methods.inference.vocabulary import SUBJECT
from tagrank_es.photo import tag_key
from tagrank_es.search.clause import query_clause

VIEWS = ("concepts", "vectors", "tags")
STEPS = ("words", "pairs", "languages", "own-index", "hidden")
INDEX, OWN_INDEX = "benchmark-quality", "benchmark-quality-own"
DEPTH = 1_000
SIZE = 2_300  # Enough results to hold DEPTH judged ones.
HIDDEN_WORDS = 60

Search = Callable[[str], list[str]]
Queries = dict[str, set[str]]


def is_judged(photo_id: str) -> bool:
    return int(photo_id) % 2 == 1


def labelled_queries(data: Path) -> Queries:
    rows = (line.split("\t") for line in (data / "mirflickr" / "queries.tsv").read_text().splitlines()[1:])
    return {text: set(ids.split()) for text, ids in rows}


def pairs_of(queries: Queries) -> Queries:
    """Those that 20 photos satisfy, and where neither word nearly implies the other."""
    both = {(one, other): queries[one] & queries[other] for one, other in combinations(queries, 2)}
    return {
        " ".join(words): ids
        for words, ids in both.items()
        if 20 <= len(ids) <= min(len(queries[word]) for word in words) / 2
    }


def translations_of(queries: Queries) -> dict[str, Queries]:
    """For each language, English included, the queries that the table has in the singular or the plural."""
    with Path(__file__).with_name("translations.tsv").open(encoding="utf-8") as file:
        table = {row["en"]: row for row in csv.DictReader(file, delimiter="\t")}
    rows = [(table[text], ids) for text, ids in queries.items() if text in table]
    return {language: {row[language]: ids for row, ids in rows} for language in rows[0][0]}


def report(label: str, search: Search, queries: Queries) -> None:
    measures = []
    for text, relevant in queries.items():
        hits = np.array([found in relevant for found in search(text) if is_judged(found)][:DEPTH], np.bool_)
        precisions = hits.cumsum() / np.arange(1, len(hits) + 1)
        measures.append((precisions[hits].sum() / min(len(relevant), DEPTH), hits[:20].sum() / 20))
    average, first = np.mean(measures, axis=0)
    print(f"  {label:36} MAP@1000 {average:.3f}  P@20 {first:.3f}  ({len(queries)} queries)", flush=True)


def in_view(photos: Iterable[Photo], view: str) -> list[Photo]:
    """The vectors' view keeps the concepts, as `tagrank extract` gives both."""
    left_out = {"vectors": {}, "concepts": {"vectors": {}}, "tags": {"vectors": {}, "concepts": {}}}
    return [replace(photo, **left_out[view]) for photo in photos]


def with_hidden_tags(photos: list[Photo], spared: Iterable[str]) -> tuple[list[Photo], Queries]:
    """Subjects of 30 photos or more, evenly from common to rare. Every form of each is hidden."""
    lexicon, keys = Lexicon.load(), SparseRows.of([photo.tags for photo in photos]).renamed(tag_key)
    senses = lexicon.senses(keys)
    counts = Counter(senses.where(lexicon.kinds(keys) == SUBJECT).entry_names())
    others = counts.keys() - {lexicon.phrases(text)[0].sense for text in spared}
    common = sorted((sense for sense in others if counts[sense] >= 30), key=lambda s: (-counts[s], s))
    carriers: Queries = {sense: set() for sense in common[:: len(common) // HIDDEN_WORDS][:HIDDEN_WORDS]}
    changed = []
    for photo, own in zip(photos, senses.lists(), strict=True):
        hidden = carriers.keys() & own if is_judged(photo.id) else set()
        for sense in hidden:
            carriers[sense].add(photo.id)
        changed.append(
            replace(photo, tags=[t for t, s in zip(photo.tags, own, strict=True) if s not in hidden])
        )
    return changed, {" ".join(lexicon.words(sense)): ids for sense, ids in carriers.items() if ids}


def tagrank_over(photos: list[Photo], url: str | None, own_index: bool = False) -> Search:
    if url is None:
        engine: Index | Ranker = Ranker(photos)
    else:
        remove(Cluster.of(url), INDEX)
        engine = Index(url, INDEX)
        engine.ingest(photos)
        engine.rerank(options=RerankOptions(into=_own_index(engine.cluster, photos) if own_index else None))
    return lambda text: [match.photo.id for match in engine.search(text, size=SIZE).matches]


def bm25_over(photos: list[Photo], queries: Iterable[str]) -> Search:
    bm25 = Bm25((Card(p.id, False, None, "", None, None, p.tags, None) for p in photos), queries)
    return lambda text: bm25.search(text, SIZE)


def model_over(photos: list[Photo]) -> Search:
    from tagrank_es.vision.tags import TagEmbedder

    vectors, embedder = unit_rows(np.array([photo.vectors["visual"] for photo in photos])), TagEmbedder()
    return lambda text: [photos[row].id for row in np.argsort(-vectors @ embedder.embed([text])[0])[:SIZE]]


def own_searches(cluster: Cluster) -> dict[str, Search]:
    def by(query: Callable[[str], Json]) -> Search:
        def search(text: str) -> list[str]:
            body = {"query": query(text), "size": SIZE, "_source": False}
            return [hit["_id"] for hit in hits_of(cluster.search(OWN_INDEX, body))]

        return search

    def matching(*fields: str) -> Search:
        return by(lambda text: {"multi_match": {"query": text, "fields": fields}})

    cluster.refresh(OWN_INDEX)
    return {
        "tags": matching("tags"),
        "tags, search_text": matching("tags", "search_text"),
        "tags, search_text^5": matching("tags", "search_text^5"),
        "clause": by(query_clause),
    }


def _own_index(cluster: Cluster, photos: list[Photo]) -> Target:
    cluster.request("PUT", [OWN_INDEX], {"mappings": {"properties": {"tags": {"type": "text"}}}})
    writes = [action("index", photo.id, msgspec.json.encode({"tags": photo.tags})) for photo in photos]
    Bulk(cluster, OWN_INDEX).write_all(writes)
    return Target(OWN_INDEX)


def main(data: Path, es: str | None, views: list[str], steps: list[str]) -> None:
    photos, words = list(read_photos(data / "mirflickr" / "photos.parquet")), labelled_queries(data)
    both = {"words": words, "pairs": pairs_of(words)}
    sets = {step: queries for step, queries in both.items() if step in steps}
    sets |= translations_of(words) if "languages" in steps else {}
    hidden_photos, hidden = with_hidden_tags(photos, words)
    for label, search in {"BM25": bm25_over(photos, words), "SigLIP": model_over(photos)}.items():
        print(label)
        for name, queries in (both if label == "BM25" else sets).items():
            report(name, search, queries)
    if "hidden" in steps:
        report("hidden", model_over(photos), hidden)
    for view in views:
        print(f"tagrank from {view}")
        own_index = bool(es) and "own-index" in steps
        search = tagrank_over(in_view(photos, view), es, own_index) if sets or own_index else None
        for name, queries in sets.items():
            report(name, search, queries)
        for label, own in own_searches(Cluster.of(es)).items() if own_index else ():
            for name, queries in both.items():
                report(f"{name}, by {label}", own, queries)
        if "hidden" in steps:
            report("hidden", tagrank_over(in_view(hidden_photos, view), None), hidden)
    if es:
        remove(Cluster.of(es), INDEX)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--es")
    parser.add_argument("--views", nargs="+", choices=VIEWS, default=VIEWS)
    parser.add_argument("--steps", nargs="+", choices=STEPS, default=STEPS)
    main(**vars(parser.parse_args()))
