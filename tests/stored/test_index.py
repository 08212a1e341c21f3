from tagrank_es import Index, Settings
from tests.servers import call
from tests.stored.files import frozen, plain


def test_an_index_of_format_1_is_read_ranked_against_and_added_to(es_url, index_name):
    stored = frozen("index-1")
    for suffix, part in stored["indexes"].items():
        url = f"{es_url}/{index_name}{suffix}"
        call(url, "PUT", part["definition"])
        for document_id, document in part["documents"].items():
            call(f"{url}/_doc/{document_id}", "PUT", document)
        call(f"{url}/_refresh", "POST")
    call(f"{es_url}/{index_name}-v1/_alias/{index_name}", "PUT")
    index, records = Index(es_url, index_name), stored["records"]

    assert index.settings() == Settings(method="vote", k=10)
    assert plain(index.ranking(record["id"]) for record in records) == stored["rankings"]
    assert plain(index.ranker().rank_many(records)) == stored["rankings"]
    assert len(index.corpus().statistics().sample) == sum(not record.get("private") for record in records)
    assert (index.ingest(records).unchanged, index.rerank().current) == (len(records), len(records))

    index.ingest([{"id": "new", "tags": ["café"]}])
    assert index.rerank().ranked == len(records) + 1
    assert {match.photo.id for match in index.search("café").matches} == {"new", records[2]["id"]}
