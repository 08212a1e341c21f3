"""What the operator decides about a service."""

import ipaddress
import re
from dataclasses import dataclass, field

from tagrank_es.errors import SettingsError

SHORTEST_KEY = 16


@dataclass(frozen=True, kw_only=True)
class ServiceOptions:
    host: str = "127.0.0.1"
    port: int = 8000  # 0 takes any free one.
    key: str | None = field(default=None, repr=False)
    show_owners: bool = False
    show_locations: bool = False

    def __post_init__(self) -> None:
        if self.key is None and not is_loopback(self.host):
            raise SettingsError(f"other machines can reach {self.host!r}, so set a key in TAGRANK_SERVE_KEY")
        if self.key is not None and not re.fullmatch(rf"[!-~]{{{SHORTEST_KEY},}}", self.key):
            raise SettingsError(
                f"the service's key must be {SHORTEST_KEY} or more ASCII characters, no spaces"
            )


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
