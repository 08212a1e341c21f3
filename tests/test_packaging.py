"""The built package works away from the checkout. Its dependencies are borrowed from this environment."""

import json
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def run(*command, cwd=None):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a repository of its own, so that builds leave nothing in the real one."""
    folder = tmp_path_factory.mktemp("repository")
    for name in ("tagrank_es", "cli", "mappings"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    run("git", "init", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run(
        "git", "-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-m", "Test", cwd=folder
    )
    return folder


def install(requirement, folder):
    venv.create(folder)
    python = folder / "bin" / "python"
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", requirement)
    (packages,) = folder.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    assert run(python, "-c", "import tagrank_es; print(tagrank_es.__file__)", cwd=folder).startswith(
        str(packages)
    )
    return folder / "bin" / "tagrank", packages / "tagrank_es"


def test_the_wheel_has_every_file_and_ranks(repository, tmp_path):
    run(sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, repository)
    program, installed = install(next(tmp_path.glob("*.whl")), tmp_path / "venv")
    shipped = run("git", "ls-files", "tagrank_es", "cli", "mappings", cwd=repository).split()
    assert [name for name in shipped if not (installed / name.removeprefix("tagrank_es/")).exists()] == []

    run(program, "sample", "-o", "sample.jsonl", cwd=tmp_path)
    ranked = [json.loads(line) for line in run(program, "rank", "sample.jsonl", cwd=tmp_path).splitlines()]
    assert len(ranked) == 600
    assert not any(photo["tags"][0]["tag"] in ("nikon", "geotagged") for photo in ranked[:20])


def test_it_installs_from_a_git_url(repository, tmp_path):
    program, _ = install(f"git+{repository.as_uri()}", tmp_path / "venv")
    assert "rerank" in run(program, "--help", cwd=tmp_path)


def test_the_plain_install_needs_no_extra(tmp_path):
    extras = {"PIL", "defusedxml", "torch", "transformers", "starlette", "uvicorn", "prometheus_client"}
    script = f"""
import sys
sys.modules.update(dict.fromkeys({extras}))
from tagrank_es.cli.main import main
main()
"""
    (tmp_path / "in.jsonl").write_text('{"id": "a", "tags": ["dog"]}')
    assert '"dog"' in run(sys.executable, "-c", script, "rank", "in.jsonl", cwd=tmp_path)
    serve = subprocess.run(
        [sys.executable, "-c", script, "serve", "in.jsonl"], capture_output=True, cwd=tmp_path
    )
    assert b'pip install ".[serve]"' in serve.stderr
