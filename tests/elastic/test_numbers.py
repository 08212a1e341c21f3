import numpy as np

from tagrank_es.concepts.precision import nine_bits
from tagrank_es.elastic.schema.numbers import as_short


def test_every_weight_survives_its_short_form():
    weights = np.ldexp(np.arange(256, 513), np.arange(-68, -8)[:, None]).astype(np.float32).ravel()
    short = as_short(weights)
    assert (weights.min(), weights.max()) == (2.0**-60, 1)
    assert (nine_bits(short) == weights).all()
    assert max(len(repr(weight)) for weight in short[weights > 0.01].tolist()) == len("0.01234")
