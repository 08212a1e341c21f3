"""The kinds of panel, in the shape in which Kibana 8.11 to 8.13 saves them inside a dashboard."""

import json
from typing import Any, NamedTuple

Json = dict[str, Any]

_LAYER = "layer"
_NO_QUERY = {"language": "kuery", "query": ""}
_BARS = 20


class Panel(NamedTuple):
    """One chart, apart from its title and its place on the dashboard."""

    kind: str
    reference: str  # The name by which it refers to the data view.
    attributes: Json
    time_field: str | None = None  # The field that the time picker limits, if any.


def count(label: str, field: str = "___records___") -> Json:
    """The number of photos, or of those that have `field`."""
    return _column(label, "count", field, "number", "ratio")


def average(label: str, field: str) -> Json:
    """The mean of `field`."""
    return _column(
        label, "average", field, "number", "ratio", format={"id": "number", "params": {"decimals": 2}}
    )


def total(label: str, field: str) -> Json:
    """The sum of `field`."""
    return _column(label, "sum", field, "number", "ratio")


def over_time(label: str, field: str) -> Json:
    """Buckets of time, by the date in `field`."""
    return _column(label, "date_histogram", field, "date", "interval", interval="auto", includeEmptyRows=True)


def spread(label: str, field: str) -> Json:
    """Buckets of equal width, for a `field` that runs from 0 to 1."""
    ranges = [{"from": 0, "to": 1, "label": ""}]
    return _column(
        label, "range", field, "number", "interval", type="histogram", ranges=ranges, maxBars=_BARS
    )


def top_values(label: str, field: str) -> Json:
    """A bucket for each value of `field`, for those with the longest bars."""
    order = {"orderBy": {"type": "column", "columnId": "y"}, "orderDirection": "desc"}
    buckets = {"size": _BARS, "otherBucket": False, "missingBucket": False}
    return _column(label, "terms", field, "string", "ordinal", **order, **buckets)


def number(value: Json) -> Panel:
    """A panel that shows one figure."""
    return _lens("lnsMetric", {"y": value}, {"layerId": _LAYER, "layerType": "data", "metricAccessor": "y"})


def bars(buckets: Json, length: Json | None = None) -> Panel:
    """A bar for each of the `buckets`, as long as its number of photos unless `length` says otherwise."""
    # Bars for words lie flat, so that the words can be read.
    series = "bar_horizontal" if buckets["dataType"] == "string" else "bar"
    layer = {
        "layerId": _LAYER,
        "layerType": "data",
        "seriesType": series,
        "xAccessor": "x",
        "accessors": ["y"],
    }
    chart = {
        "legend": {"isVisible": False, "position": "right"},
        "valueLabels": "hide",
        "preferredSeriesType": series,
        "layers": [layer],
    }
    panel = _lens("lnsXY", {"x": buckets, "y": length or count("Photos")}, chart)
    return panel._replace(time_field=buckets["sourceField"]) if buckets["dataType"] == "date" else panel


def heat_map(field: str) -> Panel:
    """A map of how many photos have their `field` in each area."""
    reference, shown = "layer_1_source_index_pattern", {"minZoom": 0, "maxZoom": 24, "visible": True}
    tiles = {"type": "EMS_TMS", "isAutoSelect": True, "lightModeDefault": "road_map_desaturated"}
    grid = {
        "type": "ES_GEO_GRID",
        "id": "photos-grid",
        "indexPatternRefName": reference,
        "geoField": field,
        "requestType": "heatmap",
        "resolution": "MOST_FINE",
        "metrics": [{"type": "count"}],
        "applyGlobalQuery": True,
        "applyGlobalTime": False,
    }
    base = {"id": "base", "type": "EMS_VECTOR_TILE", "sourceDescriptor": tiles, "style": {"type": "TILE"}}
    style = {"type": "HEATMAP", "colorRampName": "theclassic"}
    photos = {"id": "photos", "type": "HEATMAP", "label": "Photos", "sourceDescriptor": grid, "style": style}
    state = {
        "center": {"lat": 20, "lon": 0},
        "zoom": 1.2,
        "timeFilters": {"from": "now-30d", "to": "now"},
        "refreshConfig": {"interval": 0, "isPaused": True},
        "query": _NO_QUERY,
        "filters": [],
    }
    attributes = {
        "title": "",  # Kibana's schema for a map requires one. The panel's own title is what shows.
        "layerListJSON": json.dumps([base | shown | {"alpha": 1}, photos | shown | {"alpha": 0.75}]),
        "mapStateJSON": json.dumps(state),
        "uiStateJSON": json.dumps({"isLayerTOCOpen": False, "openTOCDetails": []}),
    }
    return Panel("map", reference, attributes)


def _column(label: str, operation: str, field: str, data_type: str, scale: str, **params: Any) -> Json:
    return {
        "label": label,
        "customLabel": True,
        "operationType": operation,
        "sourceField": field,
        "dataType": data_type,
        "scale": scale,
        "isBucketed": scale != "ratio",
        "params": params,
    }


def _lens(kind: str, columns: dict[str, Json], chart: Json) -> Panel:
    layer = {"columns": columns, "columnOrder": list(columns), "incompleteColumns": {}}
    state = {
        "datasourceStates": {"formBased": {"layers": {_LAYER: layer}}},
        "visualization": chart,
        "query": _NO_QUERY,
        "filters": [],
        "internalReferences": [],
        "adHocDataViews": {},
    }
    attributes = {"title": "", "type": "lens", "visualizationType": kind, "state": state}
    return Panel("lens", f"indexpattern-datasource-layer-{_LAYER}", attributes)
