"""Brings an index of format 1 up to the present format, in place.

Every step can be repeated, and the format is raised last, so a run that is killed can simply be run again.
The rankings are then stale, and `rerank` gives them the new fields.
"""

import msgspec

from tagrank_es import mappings
from tagrank_es.elastic.bulk import action
from tagrank_es.elastic.schema.documents import content_of, file_fields
from tagrank_es.elastic.schema.filters import none_of
from tagrank_es.elastic.state.definition import Definition, change_definition
from tagrank_es.elastic.state.store import State
from tagrank_es.index.file_ids import names_a_file
from tagrank_es.index.options import Pace
from tagrank_es.index.scan import scan, writer


def migrated(state: State, definition: Definition, pace: Pace) -> Definition:
    """The definition of the index, once it has the present format."""
    if definition.format == mappings.FORMAT:
        return definition
    fields = mappings.load("photos")["mappings"]["properties"]
    del fields["vectors"]  # Their sizes are the index's own.
    state.cluster.request("PUT", [state.photos, "_mapping"], {"properties": fields})
    _mark_files(state, pace)
    # This also moves the settings, which format 1 kept in the state index.
    return change_definition(state, lambda _: {"format": mappings.FORMAT})


def _mark_files(state: State, pace: Pace) -> None:
    """Lets the photos that came from image files be found by their paths."""
    bulk = writer(state, pace)
    state.cluster.refresh(state.photos)
    for hits in scan(state, none_of({"exists": {"field": "file.key"}}), _source=["url", "hidden.url"]):
        urls = {hit["_id"]: content_of(hit.get("_source", {})).get("url") for hit in hits}
        bulk.write_all(
            [
                action("update", photo_id, msgspec.json.encode({"doc": file_fields(url)}))
                for photo_id, url in urls.items()
                if url and names_a_file(photo_id, url)
            ]
        )
    state.cluster.refresh(state.photos)
