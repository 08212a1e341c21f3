"""An index named by a URL, such as https://host:9200/photos, and the credentials that may go to it."""

import os
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

from tagrank_es.elastic.connection import Connection
from tagrank_es.errors import SettingsError

_FILE_ENDING = re.compile(r"(?i)\.(jsonl?|ndjson|[ct]sv|parquet|gz|bz2|xz|zip|jpe?g|png|webp|tiff?|heic)$")
_SECRETS = ("API_KEY", "USER", "PASSWORD")


def is_url(source: str) -> bool:
    """Whether the text is an HTTP or HTTPS address."""
    return source.lower().startswith(("http://", "https://"))


def without_secrets(url: str) -> str:
    """The URL for a message: without a user name, a password or a query."""
    return re.sub(r"(?s)(?<=://).*@", "", url).partition("?")[0]


def locate(url: str) -> tuple[Connection, str]:
    """The cluster, and the index, alias or pattern on it."""
    found = re.fullmatch(r"(\w+://[^?#]+?)/([^/?#@]+)/?", url)
    if not found or _FILE_ENDING.search(found[2]):
        raise SettingsError(
            f"{without_secrets(url)}: a URL as INPUT names an Elasticsearch index, as in "
            "https://HOST:9200/INDEX; a file has to be downloaded first"
        )
    prefix = _variable_prefix(found[1])
    api_key, user, password = (os.environ.get(prefix + name) or None for name in _SECRETS)
    ca_file = os.environ.get(prefix + "CA_FILE") if url.lower().startswith("https") else None
    signed = Connection(
        url=found[1],
        api_key=api_key,
        user=user,
        password=password,
        ca_file=Path(ca_file) if ca_file else None,
    )
    return signed, unquote(found[2])


def _variable_prefix(cluster: str) -> str:
    """The usual credentials are for the usual cluster. Another one must not be sent them."""
    has_own = "@" in cluster or any(
        os.environ.get(f"TAGRANK_SOURCE_{name}") for name in (*_SECRETS, "CA_FILE")
    )
    is_usual = _origin(cluster) in map(_origin, filter(None, os.environ.get("TAGRANK_ES", "").split(",")))
    return "TAGRANK_" if is_usual and not has_own else "TAGRANK_SOURCE_"


def _origin(url: str) -> tuple[str, str | None, int | None] | None:
    try:
        parts = urlsplit(url.strip())
        return parts.scheme, parts.hostname, parts.port or {"http": 80, "https": 443}.get(parts.scheme)
    except ValueError:
        return None
