"""What the operator decides about a service."""

import ipaddress
import re
from dataclasses import dataclass, field

from tagrank_es.errors import SettingsError

SHORTEST_KEY = 16


@dataclass(frozen=True, kw_only=True)
class ServiceOptions:
    """Where a service listens, and what its clients may see and do.

    Args:
        host: The address to listen on. Any but loopback needs a key.
        port: 0 takes any free one.
        key: Clients must send it as a bearer token.
        show_owners: Put owners' ids in replies.
        show_locations: Put locations in replies.
        allow_writes: Let clients add, delete and correct photos. It needs a key.

    >>> ServiceOptions(port=8080).host
    '127.0.0.1'
    """

    host: str = "127.0.0.1"
    port: int = 8000
    key: str | None = field(default=None, repr=False)
    show_owners: bool = False
    show_locations: bool = False
    allow_writes: bool = False

    def __post_init__(self) -> None:
        if self.key is None and not is_loopback(self.host):
            raise SettingsError(f"other machines can reach {self.host!r}, so set a key in TAGRANK_SERVE_KEY")
        if self.key is None and self.allow_writes:
            raise SettingsError("--allow-writes needs a key, so set one in TAGRANK_SERVE_KEY")
        if self.key is not None and not re.fullmatch(rf"[!-~]{{{SHORTEST_KEY},}}", self.key):
            raise SettingsError(
                f"the service's key must be {SHORTEST_KEY} or more ASCII characters, no spaces"
            )


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
