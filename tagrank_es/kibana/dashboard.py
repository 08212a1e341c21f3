"""The dashboard and its data view, as Kibana's saved objects."""

import json
from uuid import NAMESPACE_URL, uuid5

from tagrank_es.elastic.state.definition import check_name
from tagrank_es.index.relevance import NOISY, RELEVANT
from tagrank_es.kibana.panels import (
    Json,
    Panel,
    average,
    bars,
    commonest,
    count,
    heat_map,
    number,
    over_time,
    spread,
)

_COLUMNS = 48  # Of Kibana's grid.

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
            "Modality coverage": bars(commonest("Modality", "modalities")),
            "Spread of relevance: any tag": bars(spread("Relevance", "ranking.scores")),
            "Spread of relevance: the best tag": bars(spread("Relevance", "ranking.best_score")),
        },
    ),
    (
        18,
        {
            f"Most relevant tags ({RELEVANT} or more)": bars(commonest("Tag", "ranking.relevant")),
            f"Noisiest tags (under {NOISY})": bars(commonest("Tag", "ranking.noisy")),
        },
    ),
    (20, {"Where the photos were taken": heat_map("location")}),
]


def saved_objects(index: str) -> bytes:
    """Lines of JSON, as Kibana exports them. Each index gets objects of its own."""
    # The data view has no time field. With one, every panel would leave out the photos indexed earlier.
    view = _saved("index-pattern", check_name(index), "7.11.0", {"title": index, "name": f"tagrank: {index}"})
    panels, references, top = list[Json](), list[Json](), 0
    for height, row in _ROWS:
        width = _COLUMNS // len(row)
        for column, (title, panel) in enumerate(row.items()):
            place = {"i": str(len(panels) + 1), "x": column * width, "y": top, "w": width, "h": height}
            reference = {"type": view["type"], "id": view["id"], "name": panel.reference}
            config = {"attributes": panel.attributes | {"references": [reference]}, "enhancements": {}}
            placed = {"type": panel.kind, "title": title, "panelIndex": place["i"], "gridData": place}
            panels.append(placed | {"embeddableConfig": config})
            references.append(reference | {"name": f"{place['i']}:{panel.reference}"})
        top += height
    dashboard = _saved("dashboard", index, "8.9.0", _dashboard(index, panels)) | {"references": references}
    return "".join(f"{json.dumps(saved)}\n" for saved in (view, dashboard)).encode()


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


def _saved(kind: str, index: str, version: str, attributes: Json) -> Json:
    """`version` tells Kibana which of its migrations the object still needs."""
    return {
        "type": kind,
        "id": str(uuid5(NAMESPACE_URL, f"tagrank:{kind}:{index}")),
        "attributes": attributes,
        "references": [],
        "coreMigrationVersion": "8.8.0",
        "typeMigrationVersion": version,
    }
