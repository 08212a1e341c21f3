"""A team's own Elasticsearch query, with a place in it for what is typed."""

import json
import re
from collections.abc import Callable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from tagrank_es.elastic.client import Cluster, ClusterLike, Json, hits_of
from tagrank_es.errors import InputError, SettingsError
from tagrank_es.readers.index_url import is_url, locate

PLACEHOLDER = "{{query}}"

_VARIABLE = re.compile(r"\{\{\s*(\w+)\s*\}\}")
_BODY_KEYS = {"query", "knn", "retriever"}
_NOT_RANKING = {"from", "size", "_source", "fields", "aggs", "aggregations", "highlight", "suggest"}


def _escaped(special: str) -> Callable[[str], str]:
    return lambda text: re.sub(special, r"\\\g<0>", text)


def _for_query_string(text: str) -> str:
    """The parser has no escape for < and >."""
    return _escaped(r'[-+=&|!(){}\[\]^"~*?:\\/]|\b(?:AND|OR|NOT)\b')(re.sub("[<>]", " ", text))


# How text is made harmless in each kind of query. Scripts, regular expressions and the like cannot take it.
_QUOTING: dict[str, Callable[[str], str] | None] = {
    **dict.fromkeys(
        ["match", "match_phrase", "match_phrase_prefix", "match_bool_prefix", "multi_match"], str
    ),
    **dict.fromkeys(
        ["combined_fields", "term", "terms", "span_term", "prefix", "fuzzy", "more_like_this"], str
    ),
    **dict.fromkeys(["semantic", "sparse_vector", "text_embedding", "text_similarity_reranker"], str),
    "query_string": _for_query_string,
    "simple_query_string": _escaped(r'[-+|()"~*\\]'),
    "wildcard": _escaped(r"[*?\\]"),
    **dict.fromkeys(["regexp", "script", "wrapper", "kql"]),
}
_NAMING_FIELDS = {
    "field",
    "fields",
    "default_field",
    "analyzer",
    "index",
    "path",
    "routing",
    "model_id",
    "inference_id",
}


class QueryTemplate:
    r"""Your own search, for `evaluate_search` to compare with. It only reads the index.

    Args:
        body: A search request or just its query, as a dictionary or a JSON file. `{{query}}` stands in
            its strings for the typed text, which is never read as JSON or as query syntax.
        index: The index to search: its URL, or its name on `cluster`.
        cluster: A URL, a `Connection` or a client.
        id_field: The field that holds a photo's id, if that is not the document's `_id`.

    >>> template = QueryTemplate({"query_string": {"query": "tags:({{query}})"}}, "http://localhost:9200/ours")
    >>> print(template.request("cat) OR owner:*")["query"]["query_string"]["query"])
    tags:(cat\) \OR owner\:\*)
    """

    def __init__(
        self,
        body: Mapping[str, Any] | str | PathLike[str],
        index: str,
        cluster: "ClusterLike | None" = None,
        id_field: str | None = None,
    ) -> None:
        self._name = "the template" if isinstance(body, Mapping) else str(body)
        given = body if isinstance(body, Mapping) else _read(Path(body))
        whole = {"query": given} if _BODY_KEYS.isdisjoint(given) else given
        self._body, self._id_field = {key: whole[key] for key in whole if key not in _NOT_RANKING}, id_field
        if self.request("a") == self.request("b"):
            raise InputError(
                f"{self._name}: no query in it has {PLACEHOLDER}, which stands for the typed text"
            )
        cluster, self._index = locate(index) if is_url(index) else (cluster, index)
        if cluster is None:
            raise SettingsError("name the template's index by its URL, as in https://HOST:9200/INDEX")
        self._cluster = Cluster.of(cluster)

    def request(self, text: str) -> Json:
        """The body of the search for this text."""
        return self._filled(self._body, (), text)

    def search(self, text: str, size: int) -> list[str]:
        """The ids of the first results."""
        wanted = {"size": size, "_source": False, "fields": [self._id_field] if self._id_field else []}
        hits = hits_of(self._cluster.search(self._index, self.request(text) | wanted))
        if self._id_field is None:
            return [hit["_id"] for hit in hits]
        if not all(self._id_field in hit.get("fields", ()) for hit in hits):
            raise InputError(f"some documents of {self._index!r} have no field {self._id_field!r}")
        return [str(hit["fields"][self._id_field][0]) for hit in hits]

    def _filled(self, part: Any, path: tuple[str, ...], text: str) -> Any:
        if isinstance(part, Mapping):
            if any(map(_VARIABLE.search, part)):
                raise InputError(f"{self._name}: {PLACEHOLDER} can stand in a value, and not in a key")
            return {key: self._filled(value, (*path, key), text) for key, value in part.items()}
        if isinstance(part, list | tuple):
            return [self._filled(item, path, text) for item in part]
        if isinstance(part, str):
            return _VARIABLE.sub(lambda found: self._quoting(found[1], path)(text), part)
        return part

    def _quoting(self, variable: str, path: tuple[str, ...]) -> Callable[[str], str]:
        if variable != "query":
            raise InputError(
                f"{self._name}: {PLACEHOLDER} is its one variable; put a value in place of {variable!r}"
            )
        if path[-3:-1] == ("script", "params"):
            return str
        # The outermost, since a field may be named like a kind of query.
        quoting = next((_QUOTING[key] for key in path[-3:] if key in _QUOTING), None)
        if quoting is None or path[-1] in _NAMING_FIELDS or path[-3::2] == ("terms", "id"):
            raise InputError(
                f"{self._name}: typed text could be read as syntax at {'.'.join(path)}; "
                f"put {PLACEHOLDER} in a text query such as multi_match, or in a script's params"
            )
        return quoting


def _read(path: Path) -> Json:
    try:
        body = json.loads(path.read_bytes())
    except json.JSONDecodeError as error:
        hint = (
            f"; {PLACEHOLDER} must stand inside quotes"
            if error.doc[max(error.pos - 1, 0) :].startswith("{{")
            else ""
        )
        raise InputError(f"{path}:{error.lineno}: not JSON: {error.msg}{hint}") from None
    except (UnicodeDecodeError, RecursionError):
        raise InputError(f"{path}: not JSON in UTF-8") from None
    if not isinstance(body, dict):
        raise InputError(f"{path}: a template is a JSON object, with a search request or a query")
    return body
