"""Guards the shipped model against a change to its features or the lexicon that calls for a refit.

It was fitted to the grades and to the landmarks, so those floors are no measure of its quality.
"""

from random import Random

import numpy as np
import pytest
from msgspec.structs import replace

from tagrank_es import Ranker, read_photos
from tagrank_es.evaluation.measures import LabelledRanking, average_precisions, ndcg
from tagrank_es.readers.labels import read_labels


def ranking(ranker, path):
    labels = read_labels(path)
    return LabelledRanking.of(ranker.rank_many(ranker.corpus.photos(list(labels))), labels)


@pytest.fixture(scope="module")
def mirflickr(shared_data):
    return list(read_photos(shared_data / "mirflickr" / "photos.jsonl.gz"))


@pytest.fixture(scope="module")
def ranker(mirflickr):
    return Ranker(mirflickr)


def test_graded_tags_are_ordered_well_and_relevant_ones_are_kept(ranker, shared_data):
    graded = ranking(ranker, shared_data / "mirflickr" / "grades.tsv")
    assert ndcg(graded).mean() > 0.93
    assert np.mean(graded.scores[graded.tags.weights >= 4] < 0.2) < 0.1


def test_photos_are_ordered_as_people_judged_them(ranker, shared_data):
    assert average_precisions(ranking(ranker, shared_data / "mirflickr" / "judged.tsv")).mean() > 0.85


def test_a_noun_that_is_not_in_the_photo_sinks(ranker, mirflickr):
    chance, nouns = Random(0), ["horse", "train", "cake", "dog", "bridge", "boat", "guitar", "snow"]
    photos = [replace(p, tags=[*p.tags, chance.choice(nouns)]) for p in chance.sample(mirflickr, 400)]
    ranked = zip(photos, ranker.rank_many(photos), strict=True)
    assert (
        np.mean([tag.score < 0.2 for p, found in ranked for tag in found.tags if tag.tag == p.tags[-1]]) > 0.5
    )


def test_photos_of_landmarks_are_ordered_as_people_judged_them(shared_data):
    folder = shared_data / "landmarks"
    assert average_precisions(ranking(Ranker(folder / "photos.parquet"), folder / "judged.tsv")).mean() > 0.82
