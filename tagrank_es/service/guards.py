"""Who may ask, and what a browser may do with the answer."""

import re
from hmac import compare_digest

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException

from tagrank_es.service.options import is_loopback

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
BROWSER_RULES = [
    (b"content-security-policy", _POLICY.encode()),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"referrer-policy", b"no-referrer"),
    (b"x-content-type-options", b"nosniff"),
]


def check_host(headers: Headers) -> None:
    """Any site can point a name of its own at 127.0.0.1, and its pages would then read a keyless service."""
    host = re.sub(r":\d+$", "", headers.get("host", ""))
    if not is_loopback(host.strip("[]")):
        raise HTTPException(403, "with no key set, the `Host` header must be localhost or a loopback address")


def check_key(headers: Headers, key: str | None) -> None:
    if key is None:
        return
    scheme, _, given = headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not compare_digest(given.strip().encode(), key.encode()):
        message = "send the service's key in the header `Authorization: Bearer KEY`"
        raise HTTPException(401, message, {"www-authenticate": "Bearer"})
