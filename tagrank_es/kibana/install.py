"""Sends saved objects to Kibana's import API."""

from base64 import b64encode
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

import msgspec
import urllib3
from msgspec import Struct

from tagrank_es.elastic.connection import Connection
from tagrank_es.errors import SettingsError, TagrankError


class KibanaError(TagrankError):
    """Kibana cannot be reached, or did not take the dashboard."""


class Installed(NamedTuple):
    """The outcome of `install`."""

    url: str  # Of the dashboard.
    changed: bool  # False if it was there already.


class _Cause(Struct, rename="camel"):
    type: str
    message: str = ""
    destination_id: str | None = None  # On a conflict, the id of the object that is in the way.


class _Object(Struct, rename="camel"):
    id: str
    type: str
    destination_id: str | None = None  # Kibana picks a new id if another space has this one.
    error: _Cause | None = None


class _Answer(Struct, rename="camel"):
    success: bool
    success_results: list[_Object] = []
    errors: list[_Object] = []


def install(
    objects: bytes, kibana: Connection, *, overwrite: bool = False, public_url: str | None = None
) -> Installed:
    """Import saved objects into Kibana, and return the link to their dashboard.

    Args:
        objects: What `saved_objects` returns.
        kibana: Kibana's address, which may end in a base path or a space, and the credentials.
        overwrite: Whether to replace a dashboard that is there already.
        public_url: The address for the link, if a browser reaches Kibana by another one.

    >>> install(b"", Connection(url="localhost"))
    Traceback (most recent call last):
    tagrank_es.errors.SettingsError: Kibana's URL must look like http://localhost:5601 or https://HOST/s/SPACE
    """
    base, login = _address(kibana.url or "")
    public = _address(public_url)[0] if public_url else base
    path = f"/api/saved_objects/_import?overwrite={str(overwrite).lower()}"
    answer = _read(_post(base, path, objects, _authorization(kibana, login), kibana))
    only_conflicts = all(failed.error and failed.error.type == "conflict" for failed in answer.errors)
    for found in answer.success_results if answer.success else answer.errors if only_conflicts else []:
        if found.type == "dashboard":
            link = f"{public}/app/dashboards#/view/{quote((found.error or found).destination_id or found.id)}"
            return Installed(link, changed=answer.success)
    causes = [f"{it.type}: {it.error.message or it.error.type}" for it in answer.errors if it.error]
    advice = "; --overwrite replaces what is there" if causes and only_conflicts else ""
    raise KibanaError(
        f"Kibana did not import the dashboard: {', '.join(causes) or 'it gave no cause'}{advice}"
    )


def _address(url: str) -> tuple[str, str]:
    """The URL without its user and password, which no message may repeat; and those."""
    try:
        parts = urlsplit(url)
        login, _, host = parts.netloc.rpartition("@")
        plain = not (parts.query or parts.fragment or "@" in parts.path)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and plain:
            return f"{parts.scheme}://{host}{parts.path.rstrip('/')}", unquote(login)
    except ValueError:
        pass
    raise SettingsError("Kibana's URL must look like http://localhost:5601 or https://HOST/s/SPACE")


def _authorization(kibana: Connection, login: str) -> dict[str, str]:
    if bool(kibana.user) != bool(kibana.password) or (kibana.user and kibana.api_key):
        raise SettingsError("give an API key, or else a user and a password")
    if key := (kibana.api_key or "").strip():
        if not (key.isascii() and key.isprintable()):  # The HTTP library would quote it in its error.
            raise SettingsError("the API key holds characters that no key has")
        return {"authorization": f"ApiKey {b64encode(key.encode()).decode() if ':' in key else key}"}
    login = f"{kibana.user}:{kibana.password}" if kibana.user else login
    return urllib3.make_headers(basic_auth=login, basic_auth_encoding="utf-8") if login else {}


def _post(
    base: str, path: str, objects: bytes, headers: dict[str, str], kibana: Connection
) -> urllib3.BaseHTTPResponse:
    """Follows no redirect, so the credentials go to the named host alone."""
    file = {"file": ("tagrank.ndjson", objects, "application/ndjson")}
    try:
        with urllib3.PoolManager(ca_certs=kibana.ca_file, timeout=kibana.timeout, retries=False) as pool:
            return pool.request("POST", base + path, fields=file, headers=headers | {"kbn-xsrf": "true"})
    except urllib3.exceptions.SSLError as error:
        raise KibanaError(f"TLS with {base} failed: {error}; name its authority with --ca-file") from None
    except urllib3.exceptions.HTTPError:
        raise KibanaError(f"no answer from Kibana at {base}") from None


def _read(response: urllib3.BaseHTTPResponse) -> _Answer:
    try:
        if response.status == 200:
            return msgspec.json.decode(response.data, type=_Answer)
        message = msgspec.json.decode(response.data, type=dict).get("message", "")
    except (msgspec.DecodeError, UnicodeDecodeError):
        message = "not a reply of its import API; check the URL"
        if response.status == 503:  # While it starts, Kibana answers every request in plain text.
            message = "it is not ready yet; try again once it has started"
    if response.status == 401:
        raise KibanaError("Kibana needs credentials, or did not accept those given")
    raise KibanaError(f"Kibana answered {response.status}: {' '.join(str(message).split())[:400]}")
