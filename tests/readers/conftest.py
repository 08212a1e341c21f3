import os
import shutil
import subprocess
from collections import Counter
from types import SimpleNamespace

import pytest

from tagrank_es.readers import ReadOptions, read_photos


@pytest.fixture(scope="session")
def survey():
    """Reads sources, and gives all that came of it."""

    def run(*sources, **options):
        rejections, notices, skipped = [], [], Counter()
        photos = read_photos(
            *sources,
            options=ReadOptions(**options),
            on_reject=rejections.append,
            on_notice=notices.append,
            skipped=skipped,
        )
        return SimpleNamespace(photos=list(photos), rejections=rejections, notices=notices, skipped=+skipped)

    return run


@pytest.fixture(scope="session")
def saved(tmp_path_factory):
    def save(content, name="photos.csv"):
        path = tmp_path_factory.mktemp("input") / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture(scope="session")
def read(saved):
    """The photos in a file of this content, of which none may be rejected."""

    def run(content, name="photos.csv", **options):
        return list(read_photos(saved(content, name), options=ReadOptions(**options)))

    return run


@pytest.fixture(scope="session")
def exiftool():
    if not shutil.which("exiftool") and not os.environ.get("CI"):
        pytest.skip("exiftool is not installed")
    return lambda *arguments: subprocess.run(["exiftool", *arguments], check=True, capture_output=True).stdout
