"""A team's own index, with its pipeline, and what must hold of it after a sync."""

import json

import pytest

from tagrank_es import Feedback, Settings
from tagrank_es.elastic.bulk import Bulk, action
from tagrank_es.elastic.paging import frozen_pages
from tagrank_es.elastic.schema.rankings import weights_of
from tagrank_es.index.sync.options import SyncOptions
from tagrank_es.index.sync.sync import Sync
from tagrank_es.index.target_fields import names_for
from tagrank_es.photo import tag_key
from tagrank_es.readers import ReadOptions
from tests.strategies import collection

VOTE = Settings(method="vote", k=10)
FIELDS = ReadOptions(fields={"tags": "words", "owner": "seller.name"})
MAPPING = {"properties": {"concepts": {"type": "object", "enabled": False}, "words": {"type": "keyword"}}}


def documents(seed, count):
    return {
        record["id"]: {
            "words": record["tags"] or ["dog"],
            "seller": {"name": record["owner"]},
            "concepts": record["concepts"],
            "private": record["private"],
            "price": number,
        }
        for number, record in enumerate(collection(seed, count, 20))
    }


class Shop:
    FIRST = documents(1, 40)
    PUBLIC = tuple(key for key, document in FIRST.items() if not document["private"])

    def __init__(self, index, name):
        self.index, self.cluster, self.name = index, index.cluster.patient(60), name
        self.documents, self.rejections, self.notices = {}, [], []

    def create(self, name=None, shards=2, mappings=MAPPING, **body):
        settings = {"number_of_shards": shards, "number_of_replicas": 0, "refresh_interval": -1}
        self.cluster.request("PUT", [name or self.name], {"settings": settings, "mappings": mappings} | body)
        return self

    def put(self, documents, name=None, routing=None):
        writes = [action("index", key, json.dumps(d).encode(), None, routing) for key, d in documents.items()]
        assert Bulk(self.cluster, name or self.name).write_all(writes) == len(writes)
        self.documents |= documents

    def change(self, key, **fields):
        """As a partial update, which leaves our fields where they are."""
        self.cluster.request("POST", [self.name, "_update", key], {"doc": fields}, retry_on_conflict=9)
        self.documents[key] = self.documents[key] | fields

    def delete(self, keys, name=None, routing=None):
        Bulk(self.cluster, name or self.name).write_all([action("delete", k, routing=routing) for k in keys])
        self.documents = {key: d for key, d in self.documents.items() if key not in keys}

    def point(self, *actions):
        """Each action is `add` or `remove`, with an index for the alias."""
        body = {"actions": [{verb: {"index": index, "alias": self.name}} for verb, index in actions]}
        self.cluster.request("POST", ["_aliases"], body)

    def job(self, **options):
        feedback = Feedback(lambda rejection: self.rejections.append(str(rejection)), self.notices.append)
        options = SyncOptions(**{"reading": FIELDS} | options)
        return Sync(self.index, self.name, options, settings=VOTE, feedback=feedback)

    def sync(self, **options):
        return self.job(**options).run()

    def hits(self, name=None):
        self.cluster.refresh(name or self.name)
        body = {"seq_no_primary_term": True, "_source": {"exclude_vectors": False}}
        return {
            hit["_id"]: hit for page in frozen_pages(self.cluster, name or self.name, body) for hit in page
        }

    def versions(self):
        return {key: hit["_seq_no"] for key, hit in self.hits().items()}

    def found(self, tag, field="relevance", name=None):
        """Without a refresh of its own."""
        answer = self.cluster.search(name or self.name, {"query": {"term": {field: tag}}, "size": 1_000})
        return {hit["_id"] for hit in answer["hits"]["hits"]}

    def check(self, field="relevance"):
        """Their fields are as they wrote them, each document has its photo, and ours agree with that."""
        theirs, ours, names = self.hits(), self.hits(self.index.name), names_for(field)
        assert theirs.keys() == self.documents.keys() == ours.keys()
        for key, document in self.documents.items():
            stored, photo = theirs[key]["_source"], ours[key]["_source"]
            assert {name: value for name, value in stored.items() if name not in names.values()} == document
            tags = set() if document["private"] else set(map(tag_key, document["words"]))
            assert weights_of(stored, field).keys() == tags
            assert tags or not stored.get(names["search_text"])
            for weights in ("relevance", "search_weights"):
                assert weights_of(stored, names[weights]) == pytest.approx(
                    weights_of(photo, weights), rel=0.005
                )
