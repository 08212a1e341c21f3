"""Downloads of the images that records name by URL, from the hosts that the user lists and no others."""

import time
from collections import Counter
from collections.abc import Iterable
from contextlib import closing, suppress
from email.utils import formatdate
from fnmatch import fnmatchcase
from hashlib import sha256
from http import HTTPStatus
from pathlib import Path
from urllib.parse import urljoin

import urllib3
from urllib3.exceptions import HTTPError, LocationParseError
from urllib3.util import parse_url

from tagrank_es.errors import InputError, RecordError
from tagrank_es.readers.images.pixels import opened
from tagrank_es.readers.index_url import without_secrets
from tagrank_es.readers.options import host_and_port
from tagrank_es.runtime.files import cache_folder, replacing

MAX_BYTES = 50_000_000
MAX_SECONDS = 60  # For one try at one image.
MAX_REDIRECTS = 5
PAUSES = (0.5, 2, 6)  # Seconds before each further try.
FRESH_SECONDS = 7 * 86_400  # After this, the server is asked whether a cached image has changed.

_SILENT_SECONDS = 15
_LONGEST_PAUSE = 30  # Whatever Retry-After asks for.
_MAX_FAILURES = 20  # Images in a row that a host fails to give, after which it counts as down.
_TRANSIENT = {408, 429, 500, 502, 503, 504}
_PORTS = {"http": 80, "https": 443}


class _TransientError(Exception):
    def __init__(self, cause: str, pause: float = 0) -> None:
        super().__init__(cause)
        self.pause = pause


class Fetcher:
    """Thread-safe. `hosts` are as in `ReadOptions.fetch`, and `connections` are kept open to each."""

    def __init__(self, hosts: Iterable[str], connections: int) -> None:
        self._hosts = list(map(host_and_port, hosts))
        self._pool = urllib3.PoolManager(maxsize=connections, timeout=_SILENT_SECONDS, retries=False)
        self._failures: Counter[str | None] = Counter()
        self._folder = cache_folder() / "downloads"
        self._folder.mkdir(0o700, parents=True, exist_ok=True)  # The photos may be private.

    def allows(self, url: str) -> bool:
        """Judged by the parser that makes the connection, so that the two cannot disagree."""
        try:
            parts = parse_url(url)
        except LocationParseError:
            return False
        return parts.scheme in _PORTS and any(
            (parts.host == host or (host[0] == "*" and fnmatchcase(parts.host or "", host)))
            and port in (None, parts.port or _PORTS[parts.scheme])
            for host, port in self._hosts
        )

    def fetch(self, url: str) -> Path:
        """The image's file in the cache. Raises `RecordError`, or `InputError` once a host seems down."""
        name, host = sha256(url.encode()).hexdigest(), parse_url(url).netloc
        file = self._folder / name[:2] / name
        checked = file.with_suffix(".checked")  # The file's own time must stay, as its vector goes by that.
        with suppress(FileNotFoundError):
            if time.time() - checked.stat().st_mtime < FRESH_SECONDS and file.exists():
                return file
        try:
            self._download_with_retries(url, file)
        except (_TransientError, RecordError) as error:
            cause = f"the image at {without_secrets(url)[:200]} cannot be fetched: {error}"
            self._failures[host] = self._failures[host] + 1 if isinstance(error, _TransientError) else 0
            if self._failures[host] >= _MAX_FAILURES:
                raise InputError(f"{cause}. Nor could the last {_MAX_FAILURES} from that host") from None
            raise RecordError(cause) from None
        self._failures[host] = 0
        checked.touch()
        return file

    def _download_with_retries(self, url: str, file: Path) -> None:
        for pause in PAUSES:
            try:
                return self._download(url, file)
            except _TransientError as error:
                time.sleep(max(pause, min(error.pause, _LONGEST_PAUSE)))
        return self._download(url, file)

    def _download(self, url: str, file: Path) -> None:
        headers = {"User-Agent": "tagrank", "Accept": "image/*"}
        if file.exists():
            headers["If-Modified-Since"] = formatdate(file.stat().st_mtime, usegmt=True)
        deadline = time.monotonic() + MAX_SECONDS
        for _ in range(MAX_REDIRECTS + 1):
            if not self.allows(url):
                raise RecordError(
                    f"it redirects to {without_secrets(url)[:200]}, which --fetch does not list"
                )
            try:
                response = self._pool.request(
                    "GET", url, headers=headers, redirect=False, preload_content=False
                )
                with closing(response):
                    if not (location := response.get_redirect_location()):
                        return _save(response, file, deadline)
                url = urljoin(url, location)
            except RecordError:
                raise
            except ValueError:
                raise RecordError("it redirects to something that is no URL") from None
            except HTTPError as error:  # Its own message would repeat the URL, with any secret in it.
                raise _TransientError(
                    str(error.__cause__ or error.__context__ or type(error).__name__)
                ) from None
        raise RecordError(f"it redirects more than {MAX_REDIRECTS} times")


def _save(response: urllib3.BaseHTTPResponse, file: Path, deadline: float) -> None:
    """The file appears whole, and only if it is an image."""
    if response.status == HTTPStatus.NOT_MODIFIED and file.exists():
        return
    if response.status in _TRANSIENT:
        pause = response.headers.get("Retry-After", "")
        raise _TransientError(f"the server answers {response.status}", int(pause) if pause.isdecimal() else 0)
    if response.status != HTTPStatus.OK:
        raise RecordError(f"the server answers {response.status}")
    file.parent.mkdir(exist_ok=True)
    with replacing(file) as draft:
        while True:
            if draft.tell() + (response.length_remaining or 0) > MAX_BYTES:
                raise RecordError(f"it is larger than the limit of {MAX_BYTES:,} bytes")
            if time.monotonic() > deadline:
                raise RecordError(f"it takes longer than the limit of {MAX_SECONDS} seconds")
            if not draft.write(response.read1(1 << 16, decode_content=False)):
                break
        draft.flush()
        with opened(Path(draft.name)):
            pass
