"""A real server with TLS, and a user whose role covers just the team's own indexes."""

import json
import ssl
import subprocess
from dataclasses import replace

import pytest

from tagrank_es import Correction, Sync
from tagrank_es.elastic.connection import Connection
from tagrank_es.elastic.errors import AccessError, ClusterError
from tagrank_es.index.index import Index
from tagrank_es.index.options import IngestOptions, RerankOptions, Slice, Target
from tests.elastic.helpers import RECORDS, VOTE
from tests.servers import Server, require
from tests.stored.test_index import restore

PASSWORD = "correct-horse"
ROLES = {
    "writer": {"indices": [{"names": ["photos", "photos-*"], "privileges": ["read", "write", "manage"]}]},
    "reader": {"indices": [{"names": ["photos", "photos-*"], "privileges": ["read", "view_index_metadata"]}]},
}
SETTINGS = {
    "xpack.security.enabled": "true",
    "xpack.security.http.ssl.enabled": "true",
    "xpack.security.http.ssl.key": "key.pem",
    "xpack.security.http.ssl.certificate": "certificate.pem",
}


@pytest.fixture(scope="module")
def connection():
    require("openssl", "OpenSSL (openssl)")
    with Server(SETTINGS) as server:
        config = server.home / "config"
        command = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out certificate.pem -days 2"
        names = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
        subprocess.run([*command.split(), *names], cwd=config, check=True, capture_output=True)
        (config / "roles.yml").write_text(
            "".join(f"{name}: {json.dumps(role)}\n" for name, role in ROLES.items())
        )
        assert not server.launch(
            "elasticsearch-users", "useradd", "writer", "-p", PASSWORD, "-r", "writer"
        ).wait()
        users = (config / "users").read_text()
        (config / "users").write_text(users + users.replace("writer:", "reader:"))
        (config / "users_roles").write_text("writer:writer\nreader:reader\n")
        url = server.url.replace("http", "https")
        connection = Connection(url=url, user="writer", password=PASSWORD, ca_file=config / "certificate.pem")
        server.start(ready=lambda: ssl.get_server_certificate(("127.0.0.1", server.settings["http.port"])))
        index = Index(connection)
        index.cluster.patient(60).request("PUT", ["photos-shop"], {})
        index.ingest(RECORDS)
        yield connection


def test_every_job_works_with_the_teams_role(connection):
    index = Index(connection)
    with pytest.raises(AccessError):
        index.cluster.request("GET", ["_cluster", "health"])
    index.cluster.request("PUT", ["photos-shop", "_doc", RECORDS[0]["id"]], {})
    assert index.ingest(RECORDS[1:], IngestOptions(prune=True)).pruned == 1
    assert index.ingest(RECORDS).added == 1
    assert index.rerank(VOTE, RerankOptions(into=Target("photos-shop"))).copied.absent == 119
    assert index.ingest([{"id": "new", "tags": ["dog"]}], IngestOptions(rank=True, shards=1)).ranked == 1
    assert index.add({"id": "newer", "tags": ["dog"]}).tags
    index.correct([Correction("reject", "new", "dog"), Correction("mute", owner="owner4")])
    assert index.rerank(options=RerankOptions(slice=Slice(1, 2))).ranked
    assert index.delete([RECORDS[1]["id"]], owner="owner3").photos > 1

    reader = Index(replace(connection, user="reader"))
    assert reader.status().stale
    assert reader.search("dog").total
    assert len(reader.corrections()) == 2
    assert reader.ranker().explain(RECORDS[0]["id"]).modalities
    assert len(reader.corpus().statistics().sample)
    for job in (lambda: reader.delete([RECORDS[0]["id"]]), reader.rerank, Index(connection, "theirs").status):
        with pytest.raises(AccessError, match="does not allow"):
            job()

    index.cluster.request("PUT", ["photos-shop", "_doc", "theirs"], {"tags": ["dog"]})
    assert Sync(index, "photos-shop").run().written == 1
    index.cluster.request("DELETE", ["photos-shop", "_doc", "theirs"])
    assert Sync(index).run().deleted == 1


def test_a_migration_works_with_the_teams_role(connection):
    index = restore(connection, "photos-old")
    assert Index(replace(connection, user="reader"), index.name).status().format == 1
    assert (index.rerank().ranked, index.status().format) == (60, 2)


def test_tls_is_verified(connection):
    with pytest.raises(ClusterError, match="--ca-file"):
        Index(replace(connection, ca_file=None)).status()


def test_credentials_come_from_variables_or_the_url_and_are_never_shown(connection, tagrank):
    variables = {"TAGRANK_ES": connection.url, "TAGRANK_CA_FILE": str(connection.ca_file)}
    variables |= {"TAGRANK_USER": "reader", "TAGRANK_PASSWORD": PASSWORD}
    assert "photos" in tagrank("status", env=variables).stdout
    assert PASSWORD not in tagrank("status", "--help", env=variables).stdout
    done = tagrank("status", env=variables | {"TAGRANK_PASSWORD": "wrong-horse"}, status=1)
    assert done.stderr == "error: Elasticsearch needs credentials, or did not accept those given\n"
    url = connection.url.replace("//", f"//reader:{PASSWORD}@")
    assert Index(Connection(url=url, ca_file=connection.ca_file)).status().photos
