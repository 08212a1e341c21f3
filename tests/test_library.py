"""Every public name is documented, and the examples in docstrings run."""

import doctest
import inspect
import subprocess
import sys
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

import pytest

import tagrank_es
from tagrank_es.vision import installed

PACKAGE = Path(tagrank_es.__file__).parent
WITH_EXAMPLES = [
    ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")
    for file in sorted(PACKAGE.rglob("*.py"))
    if ">>> " in file.read_text()
]


@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_the_examples_run(name, tmp_path, monkeypatch, request):
    if ".vision" in name and not installed():
        pytest.skip("the vision extra is not installed")
    module = import_module(name)
    if "TAGRANK_ES" in "".join(e.source for t in doctest.DocTestFinder().find(module) for e in t.examples):
        monkeypatch.setenv("TAGRANK_ES", request.getfixturevalue("demo_cluster"))
    monkeypatch.chdir(tmp_path)
    failed, tried = doctest.testmod(module, optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    assert tried
    assert not failed


@pytest.mark.parametrize("name", tagrank_es.__all__)
def test_a_public_name_has_its_arguments_and_an_example(name):
    public = getattr(tagrank_es, name)
    assert public.__doc__
    if inspect.isclass(public) and issubclass(public, Exception):
        return
    assert ">>> " in public.__doc__
    assert [
        argument for argument in inspect.signature(public).parameters if argument not in public.__doc__
    ] == []
    methods = [member for key, member in vars(public).items() if inspect.isfunction(member) and key[0] != "_"]
    assert [method.__name__ for method in methods if not method.__doc__] == []


def test_importing_the_package_loads_nothing():
    script = "import sys, tagrank_es; print(tagrank_es.__version__, 'numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == [
        version("tagrank-es"),
        "False",
    ]
