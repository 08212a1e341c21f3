"""The dashboard and its data view, as Kibana's saved objects."""

import json
from uuid import NAMESPACE_URL, uuid5

from tagrank_es.elastic.schema.rankings import NOISY, RELEVANT
from tagrank_es.elastic.state.definition import check_name
from tagrank_es.kibana.panels import (
    Json,
    Panel,
    average,
    bars,
    count,
    heat_map,
    number,
    over_time,
    spread,
    top_values,
    total,
)

_COLUMNS = 48  # Of Kibana's grid.
_OWNERS = top_values("Owner", "owner")

# Each row's height, and its panels by title.
_ROWS: list[tuple[int, dict[str, Panel]]] = [
    (
        6,
        {
            "Indexed": number(count("Photos")),
            "Ranked": number(count("Photos", "ranking.time")),
            "A photo's best tag": number(average("Mean relevance", "ranking.best_score")),
            "All of a photo's tags": number(average("Mean relevance", "ranking.mean")),
        },
    ),
    (
        11,
        {
            "Photos indexed over time": bars(over_time("Indexed", "ingested")),
            "Photos ranked over time": bars(over_time("Ranked", "ranking.time")),
        },
    ),
    (
        12,
        {
            "Modality coverage": bars(top_values("Modality", "modalities")),
            "Spread of relevance: any tag": bars(spread("Relevance", "ranking.scores")),
            "Spread of relevance: the best tag": bars(spread("Relevance", "ranking.best_score")),
        },
    ),
    (
        18,
        {
            f"Most relevant tags ({RELEVANT} or more)": bars(top_values("Tag", "ranking.relevant")),
            f"Noisiest tags (under {NOISY})": bars(top_values("Tag", "ranking.noisy")),
        },
    ),
    (
        12,
        {
            "Kinds of tag": bars(top_values("Kind", "ranking.kinds")),
            f"Kinds of noisy tag (under {NOISY})": bars(top_values("Kind", "ranking.noisy_kinds")),
        },
    ),
    (
        18,
        {
            f"Commonest {name}": bars(top_values("Tag", f"ranking.by_kind.{kind}"))
            for kind, name in {"subject": "subjects", "place": "places", "gear": "gear"}.items()
        },
    ),
    (
        18,
        {
            "Owners with the most photos": bars(_OWNERS),
            # A sum, since by the mean an owner of one bad photo would come before every spammer.
            "Owners with the most noise": bars(
                _OWNERS, total("Photos' worth of noise", "ranking.noisy_share")
            ),
            "Owners with the most tags a photo": bars(_OWNERS, average("Tags a photo", "ranking.tag_count")),
        },
    ),
    (20, {"Where the photos were taken": heat_map("location")}),
]


def saved_objects(index: str) -> bytes:
    """The data views and the dashboard for the index named `index`, as the JSON Lines that Kibana imports.

    >>> [json.loads(line)["attributes"]["title"] for line in saved_objects("birds").splitlines()]
    ['birds', 'birds', 'birds', 'tagrank: birds']
    """
    # A data view with a time field would hide older photos from every panel. But from Kibana 9.6, the time
    # picker is disabled unless some view has one. So just the charts over time get such views.
    time_fields = dict.fromkeys(panel.time_field for _, row in _ROWS for panel in row.values())
    views = {field: _data_view(check_name(index), field) for field in time_fields}
    panels, references, top = list[Json](), list[Json](), 0
    for height, row in _ROWS:
        width = _COLUMNS // len(row)
        for column, (title, panel) in enumerate(row.items()):
            place = {"i": str(len(panels) + 1), "x": column * width, "y": top, "w": width, "h": height}
            reference = {
                "type": "index-pattern",
                "id": views[panel.time_field]["id"],
                "name": panel.reference,
            }
            config = {"attributes": panel.attributes | {"references": [reference]}, "enhancements": {}}
            placed = {"type": panel.kind, "title": title, "panelIndex": place["i"], "gridData": place}
            panels.append(placed | {"embeddableConfig": config})
            references.append(reference | {"name": f"{place['i']}:{panel.reference}"})
        top += height
    dashboard = _saved("dashboard", index, "8.9.0", _dashboard(index, panels)) | {"references": references}
    return "".join(f"{json.dumps(saved)}\n" for saved in (*views.values(), dashboard)).encode()


def _data_view(index: str, time_field: str | None) -> Json:
    attributes = {"title": index, "name": f"tagrank: {index}"}
    if time_field:
        attributes |= {"name": f"tagrank: {index}, by {time_field}", "timeFieldName": time_field}
    return _saved("index-pattern", f"{index}:{time_field}" if time_field else index, "7.11.0", attributes)


def _dashboard(index: str, panels: list[Json]) -> Json:
    search = {"query": {"language": "kuery", "query": ""}, "filter": []}
    return {
        "title": f"tagrank: {index}",
        "description": "The photos of the index, and how well their tags describe them.",
        "panelsJSON": json.dumps(panels),
        "optionsJSON": json.dumps({"useMargins": True, "hidePanelTitles": False, "syncColors": False}),
        "kibanaSavedObjectMeta": {"searchSourceJSON": json.dumps(search)},
        "timeRestore": True,
        "timeFrom": "now-30d",
        "timeTo": "now",
        "refreshInterval": {"pause": True, "value": 60_000},
        "version": 1,
    }


def _saved(kind: str, key: str, version: str, attributes: Json) -> Json:
    """`version` tells Kibana which of its migrations the object still needs."""
    return {
        "type": kind,
        "id": str(uuid5(NAMESPACE_URL, f"tagrank:{kind}:{key}")),
        "attributes": attributes,
        "references": [],
        "coreMigrationVersion": "8.8.0",
        "typeMigrationVersion": version,
    }
