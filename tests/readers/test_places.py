import struct

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagrank_es.concepts.geo import HALF_WEIGHT, NEAREST, RADIUS, Places
from tagrank_es.errors import InputError

LAT, LON = [56.0, 56.001, 56.002], [-3.39, -3.39, -3.39]
CSV = "latitude,longitude,category\n56.0,-3.39,Beach\n56.001,-3.39,Art Museum\n56.002,-3.39,beach\n"
METRES_A_DEGREE = 111_195


def table(rows):
    return "lat,lon,category\n" + "".join(f"{lat},{lon},{category}\n" for lat, lon, category in rows)


def near(places, lat, lon):
    return places.concepts(np.atleast_1d(lat), np.atleast_1d(lon)).dicts()


def weight(metres):
    return 1 / (1 + metres / HALF_WEIGHT)


def test_nearer_places_weigh_more_and_add_up(saved):
    step = METRES_A_DEGREE / 1_000
    expected = {"beach": weight(0) + weight(2 * step), "art museum": weight(step)}
    found = near(Places.load(saved(CSV)), [np.nan, 56.0, 57.0], [np.nan, -3.39, -3.39])
    assert found == [{}, pytest.approx(expected, rel=0.02), {}]


def test_no_photos_and_no_locations(saved):
    places = Places.load(saved(CSV))
    assert near(places, [], []) == []
    assert near(places, np.nan, np.nan) == [{}]


def test_the_date_line_is_no_border(saved):
    assert near(Places.load(saved(table([(-16.8, -179.9999, "reef")]))), -16.8, 179.9999)[0]["reef"] > 0.8


def test_agrees_with_the_haversine_formula(saved):
    random = np.random.default_rng(0)
    lat, lon = random.normal(56, 0.02, 400), random.normal(-3, 0.04, 400)
    places = Places.load(
        saved(table((*place, f"c{number}") for number, place in enumerate(zip(lat, lon, strict=True))))
    )
    for here in (56.0, 56.05):
        north, east = np.radians(lat - here), np.radians(lon + 3)
        inner = (
            np.sin(north / 2) ** 2
            + np.cos(np.radians(lat)) * np.cos(np.radians(here)) * np.sin(east / 2) ** 2
        )
        metres = 2 * 6_371_000 * np.arcsin(np.sqrt(inner))
        expected = {f"c{n}": weight(metres[n]) for n in np.argsort(metres)[:NEAREST] if metres[n] < RADIUS}
        assert expected
        assert near(places, here, -3) == [pytest.approx(expected, rel=0.02)]


@given(st.permutations([(1 + n % 3 / 1_000, 1, f"c{n % 50}") for n in range(120)]))
def test_ties_depend_on_neither_file_order_nor_batch(saved, rows):
    shuffled, ordered = Places.load(saved(table(rows))), Places.load(saved(table(sorted(rows))))
    assert shuffled.fingerprint == ordered.fingerprint
    assert near(shuffled, [1.002, 1], [1, 1])[1:] == near(ordered, 1, 1)


def test_the_fingerprint_follows_the_content(saved):
    versions = [CSV, CSV.replace("56.001", "56.003"), CSV.replace("Art", "Toy")]
    assert len({Places.load(saved(version)).fingerprint for version in versions}) == 3


def points(order):
    return [struct.pack(order + "BIdd", order == "<", 1, lon, lat) for lat, lon in zip(LAT, LON, strict=True)]


SNAKE_CASE = ["beach", "art_museum", "beach", "cafe"]
BEACH, MUSEUM = "Landmarks and Outdoors > Beach", "Arts and Entertainment > Museum > Art Museum"
SCHEMAS = {
    "Foursquare": {
        "latitude": [1.0, *LAT, None],
        "longitude": [1.0, *LON, None],
        "fsq_category_labels": [None, [BEACH], [MUSEUM, MUSEUM], [BEACH], ["Cafe"]],
    },
    "Overture": {
        "geometry": [*points(">"), None],
        "taxonomy": [{"primary": "finer"}] * 4,
        "basic_category": SNAKE_CASE,
    },
    "older Overture": {
        "geometry": [*points("<"), None],
        "categories": [{"primary": one} for one in SNAKE_CASE],
    },
}


@pytest.mark.parametrize("schema", SCHEMAS)
def test_publishers_schemas_in_a_file_or_a_folder(saved, tmp_path, schema):
    whole = pa.table(SCHEMAS[schema])
    pq.write_table(whole, tmp_path / "all.parquet")
    (tmp_path / "parts").mkdir()
    for row in range(len(whole)):
        pq.write_table(whole.slice(row, 1), tmp_path / "parts" / f"{row}.zstd.parquet")
    expected = Places.load(saved(CSV)).fingerprint
    assert Places.load(tmp_path / "all.parquet").fingerprint == expected
    assert Places.load(tmp_path / "parts").fingerprint == expected


def test_a_spreadsheets_table(saved):
    other = "\ufeffMy places\r\n\r\n" + CSV.upper().replace(",", ";").replace(".", ",") + "0;0;cafe\n1;1;\n"
    assert Places.load(saved(other)).fingerprint == Places.load(saved(CSV)).fingerprint


def test_geonames(saved):
    line = "\t".join(
        ["1", 'The "Ritz', "Ritz", "", "56.0", "-3.39", "S", "HTL", "GB", *[""] * 9, "2016-02-05"]
    )
    assert list(near(Places.load(saved(line + "\n", "GB.txt")), 56, -3.39)[0]) == ["s.htl"]


def test_real_geonames(shared_data):
    places = Places.load(shared_data / "samples" / "places" / "geonames_SG.zip")
    (downtown,) = near(places, 1.28, 103.85)
    assert max(downtown, key=downtown.get) == "s.htl"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no place"),
        ("lat,lon,name\n1,1,x\n", "need columns latitude, longitude and category"),
        (CSV + "103.8,1.3,hotel\n", r"photos.csv:5: `lat` is not between"),
        (CSV + "56,3,4,hotel\n", r"photos.csv:5: the row has 4 cells"),
    ],
)
def test_a_bad_table_says_why(saved, content, message):
    with pytest.raises(InputError, match=message):
        Places.load(saved(content))


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"lat": [1], "lon": [1]}, "places need"),
        ({"lat": [1, 91], "lon": [1, 1], "category": ["a", "b"]}, r"a.parquet:2: 91, 1 is no latitude"),
        ({"geometry": [struct.pack("<BII4d", 1, 2, 2, 0, 0, 1, 1)], "category": ["a"]}, "other than points"),
    ],
)
def test_bad_parquet_says_why(tmp_path, columns, message):
    pq.write_table(pa.table(columns), tmp_path / "a.parquet")
    with pytest.raises(InputError, match=message):
        Places.load(tmp_path / "a.parquet")
