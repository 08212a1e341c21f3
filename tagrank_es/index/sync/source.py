"""Which index to follow and which to write to, from what is given now and what is remembered."""

import os
from urllib.parse import urlsplit

import msgspec

from tagrank_es.elastic.client import Cluster
from tagrank_es.elastic.state.definition import check_name
from tagrank_es.errors import SettingsError
from tagrank_es.index.options import Target
from tagrank_es.index.sync.options import SyncOptions
from tagrank_es.index.target_link import Link, Source
from tagrank_es.readers.index_url import is_url, locate, without_secrets


def connect(named: str | None, remembered: Source | None, ours: Cluster) -> tuple[Cluster, str, str | None]:
    """The source's cluster, its name, and the cluster's URL unless it is reached as `ours` is."""
    if named is None:
        if remembered is None:
            raise SettingsError("name the index to follow, as in 'tagrank sync https://HOST:9200/INDEX'")
        named = f"{remembered.url}/{remembered.index}" if remembered.url else remembered.index
    if not is_url(named):
        return ours, check_name(without_secrets(named)), None
    connection, name = locate(named)
    url = str(connection.url)
    signs_in_itself = "@" in url or any(
        value for key, value in os.environ.items() if key.startswith("TAGRANK_SOURCE_")
    )
    nodes = {_address(node.base_url) for node in ours.client.transport.node_pool.all()}
    if not signs_in_itself and _address(url) in nodes:
        return ours, check_name(name), None
    return Cluster.of(connection), check_name(name), without_secrets(url)


def plan(remembered: Link, name: str, url: str | None, options: SyncOptions) -> tuple[Source, Target]:
    """An option that is given takes the place of the remembered one."""
    old, reading = remembered.source or Source(name), options.reading
    kept = Source(name) if options.reset else old
    if kept.images and not (reading.images or reading.fetch):
        # What an index stores must not make us open a folder or a host, so only this much is remembered.
        raise SettingsError("the photos' vectors came from their images, so give --images or --fetch again")
    source = Source(
        name,
        url,
        kept.fields | dict(reading.fields),
        kept.tag_separator if reading.tag_separator is None else reading.tag_separator,
        reading.date_order or kept.date_order,
        bool(reading.images or reading.fetch),
        old.revision,
    )
    if options.reread or msgspec.structs.replace(source, index=old.index, url=old.url) != old:
        source = msgspec.structs.replace(source, revision=old.revision + 1)
    # An earlier `rerank --into` named an index on our own cluster.
    forgotten = options.reset or (url is not None and remembered.source is None)
    target = Target(name) if forgotten else remembered.target or Target(name)
    follows_source = remembered.source is not None and target.index == old.index
    return source, Target(
        options.into or (name if follows_source else target.index), options.into_field or target.field
    )


def _address(url: str) -> tuple[str, str | None, int, str]:
    try:
        parts = urlsplit(url.lower())
        return (
            parts.scheme,
            parts.hostname,
            parts.port or (443 if parts.scheme == "https" else 80),
            parts.path,
        )
    except ValueError:
        raise SettingsError("the source's URL must look like https://HOST:9200/INDEX") from None
