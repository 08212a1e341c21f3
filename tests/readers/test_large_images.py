"""A large image is reduced without ever being whole in memory."""

import io
import subprocess
import sys
import zlib

import numpy as np
import pytest
from PIL import Image

from tagrank_es.errors import RecordError
from tagrank_es.readers.images import pixels
from tests.readers.pictures import png_file

CHANNELS = {0: 1, 2: 3, 4: 2, 6: 4}  # By PNG's colour type.


def noise(depth, colour_type):
    """Rows under every filter."""
    random = np.random.default_rng(0)
    rows = random.integers(0, 256, (50, 1 + 61 * CHANNELS[colour_type] * depth // 8), np.uint8)
    rows[:, 0] %= 5
    return png_file(61, 50, depth, colour_type, zlib.compress(rows.tobytes()))


@pytest.fixture
def all_are_large(monkeypatch):
    def switch():
        monkeypatch.setattr(pixels, "_LARGE", 1_000)
        monkeypatch.setattr(pixels, "_BAND", 500)

    return switch


@pytest.mark.parametrize("depth", [8, 16])
@pytest.mark.parametrize("colour_type", CHANNELS)
def test_bands_give_what_the_whole_image_gives(all_are_large, depth, colour_type):
    whole = pixels.open_image(io.BytesIO(noise(depth, colour_type)), 8).reduce(3)
    all_are_large()
    banded = pixels.open_image(io.BytesIO(noise(depth, colour_type)), 8)
    assert np.abs(np.asarray(banded, int) - np.asarray(whole, int)).max() <= 1


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "WEBP"])
def test_a_large_image_comes_upright(all_are_large, kind):
    all_are_large()
    exif, file = Image.Exif(), io.BytesIO()
    exif[0x0112] = 6
    Image.new("RGB", (96, 48)).save(file, kind, exif=exif.tobytes())
    assert pixels.open_image(file, 8).size == (16, 32)


def test_a_large_png_cut_short_is_an_error(all_are_large):
    all_are_large()
    for file in (noise(8, 6)[:-3_000], png_file(61, 50, 8, 6, zlib.compress(bytes(245 * 20)))):
        with pytest.raises(RecordError, match="cannot be read"):
            pixels.open_image(io.BytesIO(file), 8)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_png_of_256_mb_takes_less_than_its_pixels(tmp_path):
    packer, row = zlib.compressobj(1), bytes(1 + 8_000 * 4)
    rows = b"".join([*(packer.compress(row) for _ in range(8_000)), packer.flush()])
    (tmp_path / "a.png").write_bytes(png_file(8_000, 8_000, 8, 6, rows))
    script = (
        "from pathlib import Path; from tagrank_es.readers.images.pixels import open_image;"
        f"open_image(Path({str(tmp_path / 'a.png')!r}), 224);"
        "print(Path('/proc/self/status').read_text().split('VmHWM:')[1].split()[0])"
    )
    assert int(subprocess.check_output([sys.executable, "-c", script])) < 200_000
