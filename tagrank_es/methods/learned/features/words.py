"""The tag itself: its text, its kind, and how many people use it."""

from typing import NamedTuple

import numpy as np

from tagrank_es.lexicon.wordnet import CLASSES
from tagrank_es.methods.learned.features.declaration import FeatureGroup, Free, Linear
from tagrank_es.methods.learned.features.inputs import Inputs


class WordFeatures(NamedTuple):
    """Each stage of the model fills in the first two, from its own `WordPrior`."""

    letters_prior: Linear
    embedding_prior: Linear
    in_lexicon: Free
    # Those of `Spelling`:
    in_wordnet: Free
    words: Free
    in_words: Free
    length: Free
    digits: Free
    symbols: Free
    non_ascii: Free
    embedded: Free
    uses: Free
    senses: Free
    depth: Free
    physical: Free
    proper: Free
    # WordNet's classes:
    adj_all: Free
    noun_act: Free
    noun_animal: Free
    noun_artifact: Free
    noun_attribute: Free
    noun_communication: Free
    noun_food: Free
    noun_group: Free
    noun_location: Free
    noun_object: Free
    noun_person: Free
    noun_plant: Free
    noun_time: Free
    # The probability of each kind:
    is_subject: Free
    is_place: Free
    is_person: Free
    is_event: Free
    is_time: Free
    is_style: Free
    is_gear: Free
    is_admin: Free
    is_other: Free


_CLASSES = np.array([[n] for n, name in enumerate(CLASSES) if name.replace(".", "_") in WordFeatures._fields])


def _words(inputs: Inputs) -> WordFeatures:
    spelling, unfilled = inputs.words.spelling.T.take(inputs.texts.ids, axis=1), np.zeros(len(inputs.known))
    classes, kinds = spelling[-1] == _CLASSES, inputs.kinds.T
    return WordFeatures(unfilled, unfilled, inputs.known, *spelling[:-1], *classes, *kinds)


def _word_reason(values: WordFeatures, raises: bool) -> str:
    if raises:
        return "Words like this one usually describe a photo."
    if values.is_other > 0.5 and not values.in_lexicon:
        return "It is not a known word, so it needs other evidence."
    return "Words like this one seldom describe a photo."


class UsageFeatures(NamedTuple):
    voices: Free  # The logarithm of the weight of the other voices that use it,
    everyone: Free  # and of the number of all voices.
    chance: Free  # That a photo of another voice carries it.
    habit: Free  # The share of their photos that its other users put it on.


def _usage(inputs: Inputs) -> UsageFeatures:
    usage, everyone = inputs.usage, len(inputs.sample.by_voice.users)
    habit = inputs.owner_usage.habit / (inputs.owner_usage.users + 1)
    return UsageFeatures(np.log1p(usage.weight), np.full(len(habit), np.log1p(everyone)), usage.chance, habit)


def _usage_reason(values: UsageFeatures, raises: bool) -> str | None:
    if not values.voices:
        return None if raises else "Nobody else is known to use it."
    return f"How widely other people use it speaks {'for' if raises else 'against'} it."


GROUPS = (
    FeatureGroup("word", WordFeatures, _words, _word_reason),
    FeatureGroup("usage", UsageFeatures, _usage, _usage_reason),
)
