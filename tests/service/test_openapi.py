"""Schemathesis makes requests, good and bad, from the service's own description."""

import subprocess
import sys
from pathlib import Path

import pytest

from tagrank_es.records import Record
from tagrank_es.service.operations import OPERATIONS
from tests.service.running import KEY

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


def test_the_description_has_every_operation_and_an_example_that_works(memory):
    description = memory.get("/openapi.json")
    for operation in OPERATIONS:
        assert description["paths"][operation.path][operation.method.lower()]["summary"]
    record = description["components"]["schemas"]["Record"]
    assert tuple(record["properties"]) == Record.__struct_fields__
    assert all(field["description"] for field in record["properties"].values())
    assert {"400", "401"} <= description["paths"]["/v1/rank"]["post"]["responses"].keys()
    assert ">>>" not in str(description)
    assert memory.post("/v1/rank", record["examples"][0])["tags"][0]["tag"] == "bridge"


def test_generated_requests_get_no_server_error_and_replies_as_described(writable, tmp_path):
    pytest.importorskip("schemathesis")
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{writable.url}/openapi.json"]
    command += ["--header", f"Authorization: Bearer {KEY}", "--request-timeout", "120"]
    options = ["--checks", CHECKS, "--phases", "examples,fuzzing", "--max-examples", "10", "--seed", "1"]
    done = subprocess.run(
        [*command, *options, "--suppress-health-check", "all"],
        capture_output=True,
        text=True,
        cwd=tmp_path,
        timeout=600,
    )
    assert done.returncode == 0, done.stdout[-4_000:]
    assert f"Tested: {len(OPERATIONS) + 2}" in done.stdout
