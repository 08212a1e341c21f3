"""Where a cluster is and how to sign in, and the official client made from that."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import msgspec

from tagrank_es.errors import SettingsError

if TYPE_CHECKING:
    from elasticsearch import Elasticsearch

_CONNECTIONS = 64  # To each node. Threads beyond this wait their turn.


@dataclass(frozen=True, kw_only=True)
class Connection:
    """Where a cluster is, and how to sign in.

    Args:
        url: That of a node, or those of several with commas between.
        cloud_id: An Elastic Cloud deployment, in place of a URL.
        api_key: The encoded key, or `id:secret`.
        user: The name for basic authentication.
        password: That user's.
        ca_file: The certificate of a private authority. TLS is always verified.
        timeout: Seconds to wait for one answer.

    >>> connection = Connection(url="https://search.example.org:9200", api_key="id:secret")
    """

    url: str | None = field(default=None, repr=False)
    cloud_id: str | None = None
    api_key: str | None = field(default=None, repr=False)
    user: str | None = None
    password: str | None = field(default=None, repr=False)
    ca_file: Path | None = None
    timeout: float = 30

    def client(self) -> "Elasticsearch":
        """The official client, which has not yet contacted the cluster."""
        from elasticsearch import Elasticsearch, JsonSerializer  # Slow to import.

        class QuickJson(JsonSerializer):
            def json_loads(self, data: bytes) -> Any:
                return msgspec.json.decode(data)

        options = self._address() | self._credentials()
        if self.ca_file:
            if not self.ca_file.exists():
                raise SettingsError(f"{self.ca_file}: there is no such CA file")
            options["ca_certs"] = str(self.ca_file)
        try:
            return Elasticsearch(
                request_timeout=self.timeout,
                connections_per_node=_CONNECTIONS,
                serializers={"application/json": QuickJson()},
                **options,
            )
        except (ValueError, OSError) as error:
            raise SettingsError(f"cannot connect with these options: {error}") from None

    def _address(self) -> dict[str, Any]:
        if not (self.url or self.cloud_id):
            raise SettingsError("name the cluster with --es URL or TAGRANK_ES, as in http://localhost:9200")
        if self.url and self.cloud_id:
            raise SettingsError("name the cluster in one way: --es URL, or --cloud-id ID")
        if self.url:
            return {"hosts": [_with_port(url.strip()) for url in self.url.split(",")]}
        return {"cloud_id": self.cloud_id}

    def _credentials(self) -> dict[str, Any]:
        if self.api_key and self.user:
            raise SettingsError("give an API key or a user, not both")
        if bool(self.user) != bool(self.password):
            raise SettingsError("a user and a password go together: set TAGRANK_USER and TAGRANK_PASSWORD")
        if self.api_key:
            key = self.api_key.strip()
            if not (key.isascii() and key.isprintable()):  # The HTTP library would quote it in its error.
                raise SettingsError("the API key holds characters that no key has")
            return {"api_key": tuple(key.split(":", 1)) if ":" in key else key}
        return {"basic_auth": (self.user, self.password)} if self.user else {}


def _with_port(url: str) -> str:
    """The client insists on a port. The URL may hold a password, so no error repeats it."""
    try:
        parts = urlsplit(url)
        port = {"http": 80, "https": 443}[parts.scheme]
        if parts.hostname and "@" not in parts.path + parts.query + parts.fragment:
            return url if parts.port else parts._replace(netloc=f"{parts.netloc}:{port}").geturl()
    except (KeyError, ValueError):
        pass
    raise SettingsError("the cluster's URL must look like http://localhost:9200 or https://HOST:PORT")
