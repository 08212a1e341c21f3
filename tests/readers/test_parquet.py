from datetime import UTC, date, datetime
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tagrank_es.errors import InputError
from tagrank_es.photo import Location, Photo
from tagrank_es.readers.tables.rows import LOOK_AHEAD


@pytest.fixture
def parquet(tmp_path):
    def save(**columns):
        pq.write_table(pa.table(columns), tmp_path / "a.parquet")
        return tmp_path / "a.parquet"

    return save


def test_a_data_frame_with_its_own_names_and_types(survey, parquet):
    found = survey(
        parquet(
            photo_id=[1, 2],
            User=[7.0, float("nan")],
            Title=pa.array([b"Caf\xc3\xa9", None]),
            Keywords=pa.array(["sea|sky", None]).dictionary_encode(),
            latitude=[Decimal("56.5"), None],
            longitude=[-3.25, float("nan")],
            taken=pa.array([datetime(2013, 8, 30, 14, 5, tzinfo=UTC), None], pa.timestamp("ns", "UTC")),
            pixels=[b"\xff", b"\xfe"],
        )
    )
    first = {"title": "Café", "location": Location(56.5, -3.25), "taken": datetime(2013, 8, 30, 14, 5)}
    assert found.photos == [Photo(id="1", owner="7", tags=["sea", "sky"], **first), Photo(id="2")]


def test_numeric_tags_and_plain_dates(survey, parquet):
    found = survey(parquet(id=["a"], tags=[[2012, 2013]], date=[date(2013, 8, 30)]))
    assert found.photos == [Photo(id="a", tags=["2012", "2013"], taken=datetime(2013, 8, 30))]


@pytest.mark.parametrize(
    "kind", [pa.list_(pa.int8()), pa.large_list(pa.float64()), pa.list_(pa.float32(), 2)], ids=str
)
def test_each_row_keeps_its_own_vector_and_concepts(survey, parquet, kind):
    numbers = range(LOOK_AHEAD + 50)
    concepts = [{f"c{n}": 0.5} if n % 3 else None for n in numbers]
    path = parquet(
        id=numbers,
        embedding=pa.array([[n % 100, 1] for n in numbers], kind),
        seen=pa.array(concepts, pa.map_(pa.string(), pa.float64())),
    )
    photos = survey(path, fields={"vectors.visual": "embedding", "concepts.visual": "seen"}).photos
    assert [photo.vectors["visual"].tolist() for photo in photos] == [[n % 100, 1] for n in numbers]
    assert photos[0].vectors["visual"].dtype == np.float32
    assert [photo.concepts.get("visual") for photo in photos] == concepts


def test_bad_vectors_are_rejected_by_row(survey, parquet):
    vectors = [[1.0, 2], None, [0, 0], [1, None], [1e300, 1], [1, 2, 3], [1] * 4_097]
    found = survey(parquet(id=range(7), vectors=[{"visual": vector} for vector in vectors]))
    assert [bool(photo.vectors) for photo in found.photos] == [True, False, False]
    assert [rejection.line for rejection in found.rejections] == [4, 5, 6, 7]


def test_a_file_cut_short_or_misnamed_gives_one_error(survey, parquet, saved):
    whole = parquet(id=[1]).read_bytes()
    for content in (whole[:-20], b"id\n1\n"):
        with pytest.raises(InputError, match=r"b\.parquet: .*Parquet"):
            survey(saved(content, "b.parquet"))


def test_real_parquet_and_json_lines_agree(survey, shared_data):
    folder = shared_data / "mirflickr"
    lines, table = survey(folder / "photos.jsonl.gz").photos, survey(folder / "photos.parquet").photos
    assert {len(photo.vectors.pop("visual")) for photo in table} == {768}
    assert table == lines
