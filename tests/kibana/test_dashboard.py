"""No Kibana runs here, so each panel is checked against the mapping and a real index."""

import json
from functools import reduce
from importlib.resources import files

import pytest

from tagrank_es.index.index import Index
from tagrank_es.kibana.dashboard import saved_objects
from tagrank_es.sample.photos import SAMPLE_PHOTOS, sample_photos
from tests.servers import call

*VIEWS, DASHBOARD = map(json.loads, saved_objects("photos").splitlines())
PANELS = json.loads(DASHBOARD["attributes"]["panelsJSON"])
MAPPING = json.loads((files("tagrank_es.mappings") / "photos-v2.json").read_text())["mappings"]
TYPES = {
    "date_histogram": {"date"},
    "terms": {"keyword"},
    "range": {"float"},
    "average": {"float", "integer"},
    "sum": {"float"},
    "grid": {"geo_point"},
}

each_panel = pytest.mark.parametrize("panel", PANELS, ids=lambda panel: panel["title"])


def columns_of(panel):
    attributes = panel["embeddableConfig"]["attributes"]
    if panel["type"] == "map":
        source = json.loads(attributes["layerListJSON"])[1]["sourceDescriptor"]
        assert source["indexPatternRefName"] == attributes["references"][0]["name"]
        return [{"operationType": "grid", "sourceField": source["geoField"]}]
    ((layer_id, layer),) = attributes["state"]["datasourceStates"]["formBased"]["layers"].items()
    assert attributes["references"][0]["name"] == f"indexpattern-datasource-layer-{layer_id}"
    chart = attributes["state"]["visualization"]
    drawn = chart.get("layers", [chart])[0]
    used = (
        [drawn["metricAccessor"]] if "metricAccessor" in drawn else [drawn["xAccessor"], *drawn["accessors"]]
    )
    assert (drawn["layerId"], used) == (layer_id, layer["columnOrder"])
    return [layer["columns"][name] for name in used]


def aggregation(column):
    """What Kibana asks Elasticsearch for the column."""
    field = column["sourceField"]
    return {
        "count": {"value_count": {"field": "hash" if field == "___records___" else field}},
        "average": {"avg": {"field": field}},
        "sum": {"sum": {"field": field}},
        "terms": {"terms": {"field": field}},
        "range": {"histogram": {"field": field, "interval": 0.05}},
        "date_histogram": {"date_histogram": {"field": field, "fixed_interval": "12h"}},
        "grid": {"geotile_grid": {"field": field}},
    }[column["operationType"]]


@pytest.fixture(scope="module")
def index_url(es_url, new_index_name):
    index = Index(es_url, new_index_name())
    index.ingest(
        [*sample_photos(), {"id": "secret", "owner": "hideout", "tags": ["hideout"], "private": True}]
    )
    index.rerank()
    return f"{es_url}/{json.loads(saved_objects(index.name).splitlines()[0])['attributes']['title']}"


@each_panel
def test_a_panels_fields_are_flat_and_of_the_type_that_it_needs(panel):
    for column in columns_of(panel):
        if column["sourceField"] != "___records___":
            *parents, name = column["sourceField"].split(".")
            parent = reduce(lambda node, part: node["properties"][part], parents, MAPPING)
            field = parent["properties"][name]
            assert "type" not in parent
            assert field["type"] in TYPES.get(column["operationType"], {field["type"]})
            assert field.get("doc_values", True)


@each_panel
def test_a_panels_aggregation_finds_data(panel, index_url):
    column, *lengths = columns_of(panel)
    recent = {"range": {column["sourceField"]: {"gte": DASHBOARD["attributes"]["timeFrom"]}}}
    query = recent if column["operationType"] == "date_histogram" else {"match_all": {}}
    inner = {"aggs": {"length": aggregation(lengths[0])}} if lengths else {}
    body = {"size": 0, "query": query, "aggs": {"it": aggregation(column) | inner}}
    found = call(f"{index_url}/_search", "POST", body)["aggregations"]["it"]
    if column["operationType"] == "count":
        assert found["value"] == SAMPLE_PHOTOS + 1
    elif column["operationType"] == "average":
        assert 0 < found["value"] <= 1
    else:
        assert sum(bucket["doc_count"] for bucket in found["buckets"]) > 20
        assert not lengths or any(bucket["length"]["value"] for bucket in found["buckets"])
        assert "hideout" not in json.dumps(found)


def test_every_panel_refers_to_the_data_view_and_has_a_place_of_its_own():
    expected, cells = [], []
    for panel in PANELS:
        (reference,) = panel["embeddableConfig"]["attributes"]["references"]
        expected.append(reference | {"name": f"{panel['panelIndex']}:{reference['name']}"})
        x, y, width, height = (panel["gridData"][side] for side in "xywh")
        cells += [(column, row) for column in range(x, x + width) for row in range(y, y + height)]
    assert DASHBOARD["references"] == expected
    assert len(cells) == len(set(cells)) == 48 * (max(row for _, row in cells) + 1)


def test_each_index_gets_objects_of_its_own():
    others = {json.loads(line)["id"] for line in saved_objects("others").splitlines()}
    assert len(others | {saved["id"] for saved in (*VIEWS, DASHBOARD)}) == 2 * (len(VIEWS) + 1)
    assert len({view["attributes"]["name"] for view in VIEWS}) == len(VIEWS)


@each_panel
def test_just_a_chart_over_time_has_a_data_view_with_a_time_field(panel):
    attributes, column = panel["embeddableConfig"]["attributes"], columns_of(panel)[0]
    (view,) = (view for view in VIEWS if view["id"] == attributes["references"][0]["id"])
    over_time = column["operationType"] == "date_histogram"
    assert view["attributes"].get("timeFieldName") == (column["sourceField"] if over_time else None)
    assert "title" in attributes
