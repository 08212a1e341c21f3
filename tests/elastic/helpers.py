import json
import time
from base64 import b64decode

from tagrank_es import Settings
from tagrank_es.elastic.paging import frozen_pages
from tests.strategies import collection

RECORDS = collection(1, 120, 40)
PUBLIC = [record for record in RECORDS if not record["private"]]
PRIVATE = [record for record in RECORDS if record["private"]]
VOTE = Settings(method="vote", k=10)


def hits(index, name=None):
    index.cluster.refresh(name or index.name)
    pages = frozen_pages(index.cluster, name or index.name, {"seq_no_primary_term": True})
    return {hit["_id"]: hit for page in pages for hit in page}


def contents(index):
    """Every document, without the times at which it was written."""
    documents = {photo_id: hit["_source"] for photo_id, hit in hits(index).items()}
    for document in documents.values():
        document.pop("ingested", None)
        document.get("ranking", {}).pop("time", None)
    return documents


def versions(index, name=None):
    return {photo_id: hit["_seq_no"] for photo_id, hit in hits(index, name).items()}


def rankings(index, records=RECORDS):
    return [card.ranking for card in index.cards([record["id"] for record in records])]


def write_records(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def lose_state(index):
    index.cluster.request("DELETE", [index.state.index])


def state_text(index):
    """All that the state index holds, with its blobs unpacked."""
    sources = [hit["_source"] for hit in hits(index, index.state.index).values()]
    return json.dumps(sources) + b"".join(b64decode(s.get("data", "")) for s in sources).decode("latin-1")
