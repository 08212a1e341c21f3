"""Numba's cache, in a copy of the package's compiling helper."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tagrank_es.columns import arrays

HEAD = "from tagrank_es.columns.arrays import compiled\n"


@pytest.fixture
def package(tmp_path):
    (folder := tmp_path / "tagrank_es" / "columns").mkdir(parents=True)
    shutil.copy(arrays.__file__, folder)
    for name in (folder, folder.parent):
        (name / "__init__.py").touch()
    outer = "from tagrank_es.columns.inner import inner\n@compiled\ndef outer():\n    return inner()\n"
    (folder / "outer.py").write_text(HEAD + outer)
    return folder


def answer(package: Path, number, **env):
    (package / "inner.py").write_text(f"{HEAD}@compiled\ndef inner():\n    return {number}\n")
    command = [sys.executable, "-B", "-c", "from tagrank_es.columns.outer import outer; print(outer())"]
    return int(subprocess.check_output(command, cwd=package.parents[1], env=os.environ | env))


def test_a_change_in_another_file_is_noticed(package):
    assert [answer(package, 1), answer(package, 22)] == [1, 22]


def test_it_compiles_with_no_folder_to_write_to(package):
    (file := package / "__pycache__").touch()  # Not even root can make a folder inside a file.
    assert answer(package, 3, HOME=str(file), XDG_CACHE_HOME=str(file), NUMBA_CACHE_DIR="") == 3
