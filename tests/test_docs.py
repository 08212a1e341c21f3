"""The manual is true: its commands run, its links lead somewhere, and it covers the command line."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from tagrank_es.cli.main import build_app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh")], ids=lambda page: page.name)
def test_the_commands_run(page, tmp_path, request):
    """Blocks marked `sh` run; those marked `bash` need what a test cannot have."""
    script = "\n".join(blocks(page, "sh"))
    variables = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    if re.search("TAGRANK_ES|--index|tagrank ingest", script):
        variables["TAGRANK_ES"] = request.getfixturevalue("demo_cluster")
    done = subprocess.run(
        ["bash", "-euc", script], cwd=tmp_path, env=os.environ | variables, capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()


@pytest.mark.parametrize("name", ["python.md", "tutorial-application.md"])
def test_the_python_examples_run(name, tmp_path):
    script = "\n".join(blocks(ROOT / "docs" / name, "python"))
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr, bool(done.stdout)) == (0, "", True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_page_command_and_option_is_mentioned():
    manual = "\n".join(page.read_text() for page in PAGES)
    commands = typer.main.get_command(build_app()).commands
    expected = {f"tagrank {name}" for name in commands} | {f"docs/{page.name}" for page in PAGES[1:]}
    expected |= {
        name
        for command in commands.values()
        for p in command.params
        for name in (*p.opts, *p.secondary_opts)
        if name[0] == "-"
    }
    assert {
        name for name in expected if not re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", manual)
    } == set()
