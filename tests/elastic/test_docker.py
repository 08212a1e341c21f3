"""What can be checked of docker/ without a Docker engine."""

import json
import os
import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest

from tests.servers import VERSION

ROOT = Path(__file__).parents[2]
DOCKERFILE = (ROOT / "docker/Dockerfile").read_text()


def test_compose_accepts_the_file_and_binds_to_loopback():
    if not shutil.which("docker-compose"):
        pytest.skip("install docker-compose to validate docker/compose.yaml")
    command = ["docker-compose", "-f", ROOT / "docker/compose.yaml", "config", "--format", "json"]
    output = subprocess.check_output(command, env=os.environ | {"TAGRANK_SERVE_KEY": "k" * 16})
    services = json.loads(output)["services"]
    assert [port["host_ip"] for service in services.values() for port in service["ports"]] == [
        "127.0.0.1"
    ] * 3
    assert [services[name]["image"].split(":")[1] for name in ("elasticsearch", "kibana")] == [VERSION] * 2
    assert Path(services["tagrank"]["build"]["context"]) == ROOT


def test_the_build_gets_every_file_and_extra_that_it_needs():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    needed = [*project["tool"]["setuptools"]["package-dir"].values(), project["project"]["readme"]]
    needed += [*project["project"]["license-files"], "pyproject.toml"]
    let_in = re.findall("^!(.*)", (ROOT / ".dockerignore").read_text(), re.M)
    assert {path.split("/")[0] for path in needed} == set(let_in)
    extras = re.search(r"/source\[(.*)\]", DOCKERFILE)[1].split(",")
    assert set(extras) <= project["project"]["optional-dependencies"].keys()


def test_the_image_does_not_run_as_root():
    assert int(re.findall("^USER (.*)", DOCKERFILE, re.M)[-1]) > 0
