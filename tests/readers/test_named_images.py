"""The images that records name, under `images` and from the hosts in `fetch`."""

import json
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tagrank_es.errors import InputError, SettingsError
from tagrank_es.readers import ReadOptions, as_photos, photo_from_json
from tagrank_es.readers.images import fetch
from tests.readers.pictures import picture


def records(*images, field="image"):
    return "\n".join(
        json.dumps({"id": number, "tags": [], field: image}) for number, image in enumerate(images)
    )


def test_an_image_is_opened_only_with_the_folder_given(survey, saved, tmp_path):
    file = picture(tmp_path / "trip" / "a.jpg")
    parquet, image = saved("", "a.parquet"), {"bytes": b"\xff", "path": "trip/a.jpg"}
    pq.write_table(pa.table({"id": [1], "image": [image], "tags": [["sea"]]}), parquet)
    sources = [
        saved(records("trip/a.jpg"), "a.jsonl"),
        saved(records(str(file)), "a.jsonl"),
        saved("id,File Name,tags\n1,trip\\a.jpg,sea\n"),
        saved("image,tags\ntrip/a.jpg,sea\n"),
        parquet,
    ]
    for source in sources:
        assert [photo.file for photo in survey(source).photos] == [None]
        assert [photo.file for photo in survey(source, images=tmp_path).photos] == [str(file)]
    assert next(
        as_photos({"id": 1, "image": "trip/a.jpg"}, options=ReadOptions(images=tmp_path))
    ).file == str(file)
    assert photo_from_json(records(str(file)).encode()).file is None


def test_no_name_leads_out_of_the_folder(survey, saved, tmp_path):
    outside, folder = (
        picture(tmp_path / "pics-private" / "b.jpg"),
        picture(tmp_path / "pics" / "a.jpg").parent,
    )
    (folder / "link.jpg").symlink_to(outside)
    (folder / "door").symlink_to(outside.parent)
    (folder / "inner.jpg").symlink_to("a.jpg")
    out = [
        "../pics-private/b.jpg",
        "..\\pics-private\\b.jpg",
        str(outside),
        "link.jpg",
        "door/b.jpg",
        "../none.jpg",
    ]
    found = survey(
        saved(records("inner.jpg", *out, "none.jpg", ".", "a\0", "a" * 5_000), "a.jsonl"), images=folder
    )
    assert [photo.file for photo in found.photos] == [str(folder / "a.jpg")]
    assert ["leads out" in rejection.cause for rejection in found.rejections] == [True] * 6 + [False] * 4


@pytest.mark.parametrize(
    "options", [{"images": "no such folder"}, {"fetch": ["https://a.example/"]}, {"fetch": "*"}]
)
def test_wrong_options_are_refused(options):
    with pytest.raises(SettingsError):
        ReadOptions(**options)


@pytest.mark.parametrize(
    ("url", "allowed"),
    [
        ("https://A.example/1.jpg", True),
        ("http://img.cdn.example:81/1.jpg", True),
        ("https://b.example/1.jpg", True),
        ("http://b.example/1.jpg", False),
        ("https://a.example.net/1.jpg", False),
        ("https://a.example@c.example/1.jpg", False),
        ("https://c.example\\@a.example/1.jpg", False),
        ("https://xcdn.example/1.jpg", False),
        ("ftp://a.example/1.jpg", False),
        ("a.example/1.jpg", False),
    ],
)
def test_which_urls_a_list_of_hosts_allows(cache, url, allowed):
    assert fetch.Fetcher(["a.example", "b.example:443", "*.cdn.example"], 1).allows(url) == allowed


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TAGRANK_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(fetch, "PAUSES", (0, 0))
    return tmp_path / "cache"


@pytest.fixture
def serve(tmp_path, cache):
    """Starts a server on loopback, whose paths behave as they are named."""
    image, servers = picture(tmp_path / "served.jpg").read_bytes(), []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            path, _, query = self.path.partition("?")
            self.server.asked[path] += 1
            status = {"/gone": 404, "/down": 503, "/to": 302, "/loop": 302}.get(path, 200)
            if path == "/busy" and self.server.asked[path] == 1:
                status = 429
            self.send_response(304 if "If-Modified-Since" in self.headers else status)
            self.send_header("Location", query if path == "/to" else "/loop")
            if sizes := {"/cut": len(image) + 1, "/huge": 10**9}.get(path):
                self.send_header("Content-Length", sizes)
            self.end_headers()
            self.wfile.write({"/page": b"<html>", "/long": image * 9}.get(path, image))

        def log_message(self, *arguments):
            pass

    def start():
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.asked, server.host, server.image = Counter(), f"127.0.0.1:{server.server_port}", image
        server.url = f"http://{server.host}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.mark.parametrize("field", ["url", "image"])
def test_images_are_fetched_on_request_and_kept(survey, saved, serve, monkeypatch, field):
    server = serve()
    source = saved(
        records(*(server.url + path for path in ("/a", "/busy", "/to?/b")), field=field), "a.jsonl"
    )
    assert not any(photo.file for photo in survey(source).photos)
    assert not server.asked
    for _ in range(2):
        files = [Path(photo.file) for photo in survey(source, fetch=[server.host]).photos]
        assert [file.read_bytes() for file in files] == [server.image] * 3
    assert server.asked == {"/a": 1, "/busy": 2, "/to": 1, "/b": 1}
    monkeypatch.setattr(fetch, "FRESH_SECONDS", 0)
    written = files[0].stat().st_mtime_ns
    assert len(survey(source, fetch="127.0.0.1").photos) == 3
    assert (server.asked["/a"], files[0].stat().st_mtime_ns) == (2, written)


def test_an_unlisted_host_is_never_asked(survey, saved, serve):
    listed, other = serve(), serve()
    found = survey(
        saved(records(other.url + "/a", f"{listed.url}/to?{other.url}/a"), "a.jsonl"), fetch=[listed.host]
    )
    assert [photo.file for photo in found.photos] == [None]
    assert "which --fetch does not list" in found.rejections[0].cause
    assert not other.asked


@pytest.mark.parametrize(
    ("path", "cause", "requests"),
    [
        ("/gone", "answers 404", 1),
        ("/down", "answers 503", 3),
        ("/loop", "redirects more than", 6),
        ("/page", "not a readable", 1),
        ("/huge", "larger than the limit", 1),
        ("/long", "larger than the limit", 1),
        ("/cut", "IncompleteRead", 3),
    ],
)
def test_a_failed_download_rejects_its_record(
    survey, saved, serve, cache, monkeypatch, path, cause, requests
):
    server = serve()
    monkeypatch.setattr(fetch, "MAX_BYTES", 2 * len(server.image))
    (rejection,) = survey(
        saved(records(f"{server.url}{path}?key=hunter2"), "a.jsonl"), fetch=[server.host]
    ).rejections
    assert cause in rejection.cause
    assert "hunter2" not in rejection.cause
    assert (server.asked[path], [file for file in cache.rglob("*") if file.is_file()]) == (requests, [])


def test_a_host_that_is_down_stops_the_run(survey, saved, serve):
    server = serve()
    with pytest.raises(InputError, match="Nor could the last 20"):
        survey(saved(records(*(f"{server.url}/down?{n}" for n in range(60))), "a.jsonl"), fetch=[server.host])


def test_extract_looks_at_the_images_that_records_name(tagrank, saved, serve, tmp_path):
    server = serve()
    source = saved(records("served.jpg", server.url + "/a"), "a.jsonl")
    done = tagrank("extract", source, "--images", tmp_path, "--fetch", server.host, "--no-vision")
    local, fetched = (json.loads(line)["vectors"]["visual"] for line in done.stdout.splitlines())
    assert local == fetched
