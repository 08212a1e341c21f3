"""An existing index as the source."""

from datetime import datetime

import pytest

from tagrank_es.elastic import paging
from tagrank_es.errors import InputError, SettingsError
from tagrank_es.photo import Location, Photo
from tagrank_es.readers.index_url import locate
from tests.servers import call, free_port

MAPPING = {"pin": {"type": "geo_point"}, "embedding": {"type": "dense_vector", "dims": 2}}


@pytest.fixture
def index(es_url, index_name):
    def fill(documents):
        url = f"{es_url}/{index_name}"
        call(url, "PUT", {"settings": {"number_of_shards": 2}, "mappings": {"properties": MAPPING}})
        for name, document in documents.items():
            call(f"{url}/_doc/{name}", "PUT", document)
        call(f"{url}/_refresh", "POST")
        return url

    return fill


def test_every_document_is_read_and_mapped(survey, index, monkeypatch):
    monkeypatch.setattr(paging, "PAGE_SIZE", 2)
    first = {"meta": {"words": ["sea", "Doe, Jane"]}, "pin": [-3.25, 56.5], "date": 1377871500000}
    url = index(
        {
            "a": first | {"embedding": [0.5, 0.25]},
            "b": {"meta.words": "border collie", "pin": "56.5,-3.25", "user": "ben"},
            "c": {"is_private": "perhaps"},
            **{f"empty{number}": {} for number in range(4)},
        }
    )
    found = survey(url, fields={"tags": "meta.words", "location": "pin", "vectors.visual": "embedding"})
    a, b, *others = sorted(found.photos, key=lambda photo: photo.id)
    assert a.vectors.pop("visual").tolist() == [0.5, 0.25]
    where = Location(56.5, -3.25)
    assert a == Photo(id="a", tags=["sea", "Doe, Jane"], location=where, taken=datetime(2013, 8, 30, 14, 5))
    assert b == Photo(id="b", owner="ben", tags=["border collie"], location=where)
    assert len(others) == 4
    assert list(map(str, found.rejections)) == [
        f"{url}: document 'c': `private` says neither public nor private: 'perhaps'"
    ]
    indexes = call(f"{url}/_stats/search")["_all"]["total"]["search"]
    assert indexes["open_contexts"] == 0


def test_another_field_may_be_the_id(survey, index):
    url = index({"a": {"id": 7, "tags": ["sea"]}})
    assert [survey(url, fields=fields).photos[0].id for fields in ({}, {"id": "id"})] == ["a", "7"]


def test_an_index_of_our_own_gives_back_its_records(survey, saved, tagrank, es_url, index_name):
    records = saved(
        '{"id": "1", "owner": "u", "tags": ["Sea"], "concepts": {"visual": {"sea": 0.9}}}\n'
        '{"id": "2", "taken": "2013-08-30", "location": {"lat": 1, "lon": 2}, "private": true}\n',
        "a.jsonl",
    )
    tagrank("ingest", records, "--es", es_url, "--index", index_name)
    found = survey(f"{es_url}/{index_name}")
    assert sorted(found.photos, key=lambda photo: photo.id) == survey(records).photos


def test_a_missing_index_is_named(survey, es_url, index_name):
    with pytest.raises(InputError, match=f"there is no index named '{index_name}'"):
        survey(f"{es_url}/{index_name}")


@pytest.mark.parametrize("ending", ["/photos", "", "/photos.jsonl", "/photos?key=hunter2"])
def test_no_message_holds_a_password(survey, ending):
    with pytest.raises(
        (InputError, SettingsError), match=r"cannot reach|names an Elasticsearch index"
    ) as raised:
        survey(f"http://anna:hunter2@127.0.0.1:{free_port()}{ending}")
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    ("variables", "sent"),
    [
        ({}, None),
        ({"TAGRANK_ES": "https://b.example, https://a.example:443"}, "usual"),
        ({"TAGRANK_ES": "https://b.example"}, None),
        ({"TAGRANK_CLOUD_ID": "name:abcd"}, None),
        ({"TAGRANK_SOURCE_API_KEY": "own"}, "own"),
    ],
)
def test_credentials_go_only_to_their_cluster(monkeypatch, variables, sent):
    monkeypatch.setattr("os.environ", {"TAGRANK_API_KEY": "usual"} | variables)
    connection, index = locate("https://a.example/photos-*")
    assert (connection.url, index, connection.api_key) == ("https://a.example", "photos-*", sent)
