from hypothesis import given
from hypothesis import strategies as st

from tagrank_es import Recipe
from tagrank_es.records import parse_record


def shared_cells(modality, *photos):
    records = [
        {"id": str(n), "location": {"lat": lat, "lon": lon}, "taken": taken}
        for n, (lat, lon, taken) in enumerate(photos)
    ]
    first, second = Recipe().encode(list(map(parse_record, records))).concepts[modality].lists()
    return len(set(first) & set(second))


def test_the_date_line_and_the_poles_are_like_anywhere_else():
    assert shared_cells("place", (-16.8, 179.9999, None), (-16.8, -179.9999, None)) >= 6
    assert shared_cells("place", (89.9999, 0, None), (89.9999, 180, None)) >= 6


@given(st.floats(1, 85), st.floats(-180, 180))
def test_near_photos_share_cells_and_far_ones_none(lat, lon):
    assert shared_cells("place", (lat, lon, None), (lat + 0.0001, lon, None)) >= 4
    assert shared_cells("place", (lat, lon, None), (lat + 2, lon, None)) == 0


def test_an_event_is_the_same_place_and_days():
    noon = (51.5, -0.1, "2012-07-27T12:00")
    assert shared_cells("event", noon, (51.5001, -0.1, "2012-07-27T13:00")) >= 4
    assert shared_cells("event", noon, (51.5, -0.1, "2012-08-27T12:00")) == 0
    assert shared_cells("event", noon, (48.8, 2.3, "2012-07-27T12:00")) == 0
    assert shared_cells("event", noon, (51.5, -0.1, None)) == 0
