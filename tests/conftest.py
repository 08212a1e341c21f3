import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from tagrank_es.vision import installed

pytest_plugins = ["tests.servers"]

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")

# The image-text model needs the vision extra, which CI always has.
collect_ignore = [] if installed() or "CI" in os.environ else ["vision"]

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared_data():
    """The real collections, which may not be redistributed."""
    if not SHARED_DATA.is_dir():
        pytest.skip("the real collections are not in ../shared/data")
    return SHARED_DATA


@pytest.fixture(scope="session")
def tagrank():
    """Runs the installed program, and checks its exit status."""

    def run(*arguments, status=0, stdin=None, env=None, cwd=None):
        program = Path(sys.executable).with_name("tagrank")
        done = subprocess.run(
            [program, *map(str, arguments)],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            env=os.environ | (env or {}),
            cwd=cwd,
            timeout=600,
        )
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run


@pytest.fixture
def demo_cluster(es_url):
    """The URL of a server on which the manual's examples may make indexes named demo*."""
    from tests.servers import call, delete_indexes  # pytest must be the first to import a plugin.

    assert not call(f"{es_url}/demo*?expand_wildcards=all"), "the examples would write to existing indexes"
    yield es_url
    delete_indexes(es_url, "demo")
