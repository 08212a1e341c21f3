"""Whether a photo is private, from columns such as `private`, `is_public`, `privacy` and `visibility`."""

import re
from typing import Any

from tagrank_es.errors import RecordError
from tagrank_es.readers.names import PRIVACY_FIELDS, plain_name
from tagrank_es.readers.tables.coordinates import BLANKS

_YES = frozenset({"1", "1.0", "true", "t", "yes", "y"})
_NO = frozenset({"0", "0.0", "false", "f", "no", "n"})
_EVERYONE = re.compile(r"public|publicread|every(one|body)|any(one|body)|all|open|visible|published|timeline")
_NOT_EVERYONE = re.compile(
    r"private|friend|famil|contact|follower|member|only|hidden|unlisted|protected|restricted|internal"
    r"|confidential|secret|locked|draft|archive|nobody|notpublic|nonpublic"
)
_FLICKR_LEVELS = frozenset("2345")  # Friends, family, both, and nobody.


def is_private(fields: dict[str, Any]) -> bool:
    """Each privacy field of the row lists the values of its columns. One that says private decides."""
    return any(
        _says_private(name, value) for name in sorted(PRIVACY_FIELDS) for value in fields.get(name, ())
    )


def _says_private(field: str, value: Any) -> bool:
    if isinstance(value, dict) and "ispublic" in value:  # As Flickr's API gives it.
        field, value = "public", value["ispublic"]
    text = str(value).strip().lower()
    if text in BLANKS or _EVERYONE.fullmatch(plain_name(text)):
        return False
    if (level := text.removesuffix(".0")) in _FLICKR_LEVELS:
        return True
    if field == "privacy" and level == "1":
        raise RecordError(
            "a `privacy` of 1 means public to some programs and private to others; "
            "say which with --field private=COLUMN or --field public=COLUMN"
        )
    if text in _YES or text in _NO:
        return (text in _YES) != (field == "public")
    if isinstance(value, str) and _NOT_EVERYONE.search(plain_name(text)) and not text.startswith("not priv"):
        return True
    raise RecordError(f"`{field}` says neither public nor private: {text[:40]!r}")
