import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import arrays
from hypothesis.strategies import integers, just, tuples
from PIL import Image

from tagrank_es.vision.descriptor import SIDE, coarseness, correlogram, describe, directionality


def stripes(width):
    """Upright ones."""
    return np.tile(np.arange(SIDE) // width % 2, (SIDE, 1)).astype(np.float32)


@given(arrays(np.uint8, tuples(integers(1, 9), integers(1, 9), just(3))))
def test_any_image_gives_a_unit_vector(pixels):
    vector = describe(Image.fromarray(pixels))
    assert (vector.shape, vector.dtype) == ((226,), np.float32)
    assert np.linalg.norm(vector) == pytest.approx(1, abs=1e-5)


def test_size_matters_little_and_content_much(folder):
    circle, triangle = (Image.open(folder / name) for name in ("red circle.jpg", "blue triangle.png"))
    assert describe(circle) @ describe(circle.resize((900, 700))) > 0.99
    assert describe(circle) @ describe(triangle) < 0.9


def test_the_correlogram_tells_a_patch_from_scattered_pixels():
    def reds(mask):
        return correlogram((mask[..., None] * [255, 0, 0]).astype(np.uint8)).reshape(2, 64)[:, 3 * 16]

    # Stripes of one pixel: at odd distances red meets red only along a stripe, in half of the image.
    assert reds(stripes(1)) == pytest.approx(np.sqrt(1 / 2 * 1 / 2) / np.sqrt(2))
    assert reds(stripes(SIDE // 2)) == pytest.approx(np.sqrt(1 / 2) / np.sqrt(2), abs=0.01)


def test_texture_has_a_scale_and_a_direction():
    assert [coarseness(stripes(width)).argmax() for width in (1, 4, 16)] == [0, 2, 4]
    assert [directionality(luma).argmax() for luma in (stripes(8), stripes(8).T)] == [0, 6]
