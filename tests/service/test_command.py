"""`tagrank serve` itself, as a process."""

import json
import select
import socket
import subprocess
import sys
from http.client import HTTPConnection
from io import BytesIO
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from PIL import Image

from benchmarks.service_process import ServiceProcess
from tagrank_es import read_photos
from tagrank_es.index.index import Index
from tests.servers import free_port
from tests.service.running import KEY, Http, eventually


def is_open(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_http_equals_the_command_line_and_a_shutdown_finishes_its_requests(tagrank, records_file, records):
    options = [records_file, "-k", 30]
    with ServiceProcess(*options, env={"TAGRANK_SERVE_KEY": KEY}) as service:
        expected = list(map(json.loads, tagrank("rank", *options, "--suggest", 2).stdout.splitlines()))
        signed = {"authorization": f"Bearer {KEY}", "x-request-id": "mine"}
        http, body = Http(service.url), json.dumps(records[0]).encode()
        assert http.send("POST", "/v1/rank/batch?suggest=2", json=records, headers=signed).json() == expected
        assert http.send("GET", "/v1/search?q=hideout", headers=signed).headers["x-request-id"] == "mine"

        slow = HTTPConnection(urlsplit(service.url).netloc, timeout=30)
        slow.request("POST", "/v1/rank?suggest=2", body[:10], signed | {"content-length": len(body)})
        http.get("/livez")  # By its answer, the service has read what was sent before.
        service.process.terminate()
        eventually(lambda: not is_open(urlsplit(service.url).port))
        slow.send(body[10:])
        assert json.load(slow.getresponse()) == expected[0]
        assert service.process.wait(30) == 0

        logged = [(line["route"], line["status"], line["request_id"]) for line in service.events("request")]
        assert logged == [(route, 200, "mine") for route in ("/v1/rank/batch", "/v1/search", "/v1/rank")]
        assert service.events("stopped")
        assert KEY not in service.output()
        assert "hideout" not in service.output()


def test_the_port_opens_once_it_can_answer_and_an_unread_log_holds_nothing_up(records_file):
    port = free_port()
    command = [Path(sys.executable).with_name("tagrank"), "serve", "-", "--port", str(port)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            process.stdin.write(records_file.read_bytes() + b"not a record\n")  # More than a pipe holds.
            assert not is_open(port)
            process.stdin.close()
            eventually(lambda: is_open(port), seconds=300)
            http = Http(f"http://127.0.0.1:{port}")
            assert all(http.send("GET", "/nowhere").status == 404 for _ in range(800))
        finally:
            process.terminate()
        assert process.wait(30) == 0
        assert b"600 photos vote; 1 rejected" in process.stderr.read()


def test_what_cannot_be_served_is_refused_at_the_start(tagrank, records_file):
    assert "TAGRANK_SERVE_KEY" in tagrank("serve", records_file, "--host", "0.0.0.0", status=1).stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port}" in tagrank("serve", records_file, "--port", port, status=1).stderr
    assert (
        "image files"
        in tagrank("serve", records_file, "--corpus", records_file, "--port", 0, status=1).stderr
    )


def upload(http, image, record=None, path="/v1/rank/image"):
    fields = {
        "image": ("upload.png", image),
        "record": json.dumps(record or {"id": 1, "tags": ["red", "blue"]}),
    }
    return http.send("POST", path, fields=fields)


def png(colour):
    Image.new("RGB", (64, 64), colour).save(file := BytesIO(), "PNG")
    return file.getvalue()


def test_a_folder_gives_thumbnails_without_metadata_and_ranks_uploads(folder):
    with ServiceProcess(folder, "--method", "nvlv", "--no-vision", "-k", 4) as service:
        http = Http(service.url)
        found = http.get("/v1/search", q="red")
        assert found["total"] == 6
        assert str(folder) not in json.dumps(found)
        thumbnail = http.send("GET", "/" + found["matches"][0]["photo"]["picture"]).data
        image = Image.open(BytesIO(thumbnail))
        assert image.size == (480, 300)
        assert image.getpixel((9, 9))[0] > 250
        assert not any(word in thumbnail for word in (b"secret", b"Exif", b"wall"))
        http.get("/v1/thumbnail", 404, id=str(next(folder.glob("*/*.jpg"))))

        for colour in ("red", "blue"):
            assert upload(http, png(colour)).json()["tags"][0]["tag"] == colour
        assert "`image`" in upload(http, b"not an image").json()["error"]
        assert "`record`" in upload(http, png("red"), {"id": ""}).json()["error"]
        assert "`image`" in http.send("POST", "/v1/rank/image", fields={"record": "{}"}).json()["error"]
        assert "multipart" in http.post("/v1/rank/image", {"id": 1}, 415)["error"]


def test_with_a_model_an_upload_gets_the_answer_of_the_same_file_in_the_collection(folder):
    pytest.importorskip("onnxruntime")
    with ServiceProcess(folder, "--vision") as service:
        http, (photo, *_) = Http(service.url), read_photos(folder)
        record = {"id": photo.id, "owner": photo.owner, "tags": photo.tags}
        ranked = upload(http, Path(photo.file).read_bytes(), record).json()
        expected = http.get("/v1/rank", id=photo.id)["tags"]
        assert ranked["tags"] == [tag | {"score": pytest.approx(tag["score"], abs=0.02)} for tag in expected]
        for colour in ("red", "blue"):
            for path in ("/v1/rank/image", "/v1/rank", "/v1/explain"):
                assert upload(http, png(colour), path=path).json()["tags"][0]["tag"] == colour
            bare = http.send("POST", "/v1/suggest", fields={"image": ("upload.png", png(colour))}).json()
            assert next(tag["tag"] for tag in bare["tags"] if tag["tag"] in ("red", "blue")) == colour


def test_an_upload_needs_a_model_where_the_collection_has_no_vectors(memory):
    refused = upload(memory, png("red"))
    assert (refused.status, "--vision" in refused.json()["error"]) == (400, True)


def test_a_folder_lends_its_images_to_the_public_photos_of_an_index(es_url, index_name, folder):
    shown, private, _, *others = read_photos(folder)
    private.private = True
    named = {"id": "named", "url": Path(shown.file).as_uri(), "image": shown.file}
    Index(es_url, index_name).ingest([shown, private, *others, named])
    with ServiceProcess(folder, "--es", es_url, "--index", index_name) as service:
        http, ids = Http(service.url), (shown.id, private.id, _.id, "named")
        statuses = [http.send("GET", "/v1/thumbnail", fields={"id": photo_id}).status for photo_id in ids]
        assert statuses == [200, 404, 404, 404]
        assert http.get("/v1/about")["engine"] == "elasticsearch"


def test_corrections_over_files_outlast_the_service_and_reach_the_command_line(tagrank, records, tmp_path):
    (file := tmp_path / "photos.jsonl").write_text("\n".join(map(json.dumps, records[:50])))
    tag, variables = records[0]["tags"][0], {"TAGRANK_SERVE_KEY": KEY}
    with ServiceProcess(file, "--allow-writes", env=variables) as service:
        Http(service.url, KEY).call("POST", "/v1/corrections", verdict="reject", id="1", tag=tag)
    with ServiceProcess(file, env=variables) as service:
        ranked = Http(service.url, KEY).get("/v1/rank", id="1")
    assert [removed["tag"] for removed in ranked["removed"]] == [tag]
    printed = tagrank("rank", file, "--corrections", f"{file}.corrections.csv").stdout
    assert json.loads(printed.splitlines()[0]) == ranked


def test_no_request_opens_a_file_or_an_address_that_it_names(folder):
    image, arguments = next(folder.glob("*/*.jpg")), [folder, "--images", folder, "--allow-writes"]
    with (
        ServiceProcess(
            *arguments, "--method", "nvlv", "--no-vision", "-k", 4, env={"TAGRANK_SERVE_KEY": KEY}
        ) as service,
        socket.create_server(("127.0.0.1", 0)) as ours,
    ):
        http, bare = Http(service.url, KEY), {"id": "new", "tags": ["red", "blue"]}
        address = f"http://127.0.0.1:{ours.getsockname()[1]}/red.jpg"
        unseen = http.post("/v1/rank", bare)
        assert upload(http, image.read_bytes(), bare).json() != unseen
        for name in (str(image), str(image.relative_to(folder)), image.as_uri(), address):
            record = bare | {"image": name, "file": name, "url": name}
            assert http.post("/v1/rank", record) == http.post("/v1/rank/batch", [record])[0] == unseen
            http.post("/v1/photos", record)
            assert "picture" not in http.get("/v1/photos", id="new")[0]
            http.get("/v1/thumbnail", 404, id="new")
            http.call("DELETE", "/v1/photos", id="new")
        assert not select.select([ours], [], [], 0)[0]
