from tagrank_es import Recipe
from tagrank_es.evaluation import label_free
from tagrank_es.evaluation.label_free import Perturbation
from tagrank_es.records import parse_record
from tagrank_es.results import RankedPhoto, RankedTag

WORDS = ["dog", "cat", "tree", "sea", "sky", "rock", "night", "bridge", "snow", "car", "lake", "horse"]
PHOTOS = [
    parse_record({"id": f"{n}", "owner": f"{n % 10}", "tags": (WORDS * 2)[n % 10 :][:4]}) for n in range(60)
]
ORIGINAL = {photo.id: photo for photo in PHOTOS}


def ranked(photo_id, tags, source="user"):
    return RankedPhoto(photo_id, [RankedTag(tag, 0, source) for tag in tags])


def test_planting_adds_one_foreign_word_whatever_the_order_of_the_input():
    perturbation = label_free.plant(PHOTOS)
    assert len(perturbation.changed) == 60 // 5 and perturbation == label_free.plant(PHOTOS[::-1])
    for photo in perturbation.changed:
        assert [tag for tag in photo.tags if tag not in perturbation.targets[photo.id]] == ORIGINAL[
            photo.id
        ].tags
        assert len(photo.tags) == 5


def test_an_owner_gets_one_word_on_every_photo():
    perturbation = label_free.plant_on_owners(PHOTOS)
    planted = {(photo.owner, *perturbation.targets[photo.id]) for photo in perturbation.changed}
    assert len(perturbation.changed) == 2 * 6
    assert len(planted) == len({word for _, word in planted}) == 2


def test_hidden_tags_leave_the_voters_and_the_text_concepts():
    perturbation = label_free.hide(PHOTOS)
    batch = perturbation.apply(Recipe().encode(PHOTOS), Recipe())
    changed = batch.take(batch.rows_of(perturbation.targets))
    assert len(batch) == 60 and len(changed) == 12
    for photo_id, tags, text in zip(
        changed.ids, changed.tags.lists(), changed.concepts["text"].lists(), strict=True
    ):
        assert (
            len(tags) == 2
            and set(tags) == set(text) == set(ORIGINAL[photo_id].tags) - perturbation.targets[photo_id]
        )


def test_depth_and_recovery():
    perturbation, order = Perturbation([], {"1": {"sea"}}), ["dog", "sea", "cat", "qwxz"]
    assert label_free.depths([ranked("1", order)], perturbation) == [1 / 2]
    assert label_free.recovered([ranked("1", order, "suggested")], perturbation) == [1 / 5]
    assert label_free.recovered([ranked("1", [*"abcde", "sea"], "suggested")], perturbation) == [0]
