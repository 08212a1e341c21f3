"""What can be checked of docker/ without a Docker engine."""

import json
import os
import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest

from tagrank_es.service.server import SECONDS_TO_FINISH
from tests.servers import VERSION

ROOT = Path(__file__).parents[2]
DOCKERFILE = (ROOT / "docker/Dockerfile").read_text()


@pytest.fixture(scope="module")
def services():
    if not shutil.which("docker-compose"):
        pytest.skip("install docker-compose to validate docker/compose.yaml")
    command = ["docker-compose", "-f", ROOT / "docker/compose.yaml", "config", "--format", "json"]
    output = subprocess.check_output(command, env=os.environ | {"TAGRANK_SERVE_KEY": "k" * 16})
    return json.loads(output)["services"]


def test_every_service_binds_to_loopback_and_has_a_health_check(services):
    assert {port["host_ip"] for service in services.values() for port in service["ports"]} == {"127.0.0.1"}
    assert all(service["healthcheck"]["test"] for service in services.values())
    assert [services[name]["image"].split(":")[1] for name in ("elasticsearch", "kibana")] == [VERSION] * 2
    assert Path(services["tagrank"]["build"]["context"]) == ROOT


def test_the_link_to_the_dashboard_has_the_port_that_the_host_sees(services):
    (port,) = services["kibana"]["ports"]
    link = services["tagrank"]["environment"]["TAGRANK_KIBANA_PUBLIC"]
    assert link == f"http://{port['host_ip']}:{port['published']}"


def test_the_service_has_time_to_finish_its_requests(services):
    assert int(services["tagrank"]["stop_grace_period"].removesuffix("s")) > SECONDS_TO_FINISH


def test_the_disk_watermarks_are_sizes_and_not_shares(services):
    settings = services["elasticsearch"]["environment"]
    for level in ("low", "high", "flood_stage"):
        assert re.fullmatch(r"\d+[mg]b", settings[f"cluster.routing.allocation.disk.watermark.{level}"])


def test_the_final_image_has_the_library_that_training_needs():
    assert re.search("apt-get install .* libgomp1", DOCKERFILE.rpartition("\nFROM ")[2])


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
