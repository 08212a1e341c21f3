import json

import pytest
from PIL import Image

from tagrank_es.index.index import Index
from tagrank_es.sample.photos import sample_photos
from tagrank_es.writers import write_records
from tests.service.running import PRIVATE, in_memory, over_index, serving

_XMP = (
    '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    '<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:subject><rdf:Bag><rdf:li>{}</rdf:li>'
    "<rdf:li>wall</rdf:li></rdf:Bag></dc:subject></rdf:Description></rdf:RDF></x:xmpmeta>"
)


@pytest.fixture(scope="package")
def records_file(tmp_path_factory):
    """The sample, and one private photo."""
    path = tmp_path_factory.mktemp("service") / "photos.jsonl"
    write_records(sample_photos(), path)
    path.write_text(path.read_text() + json.dumps(PRIVATE) + "\n")
    return path


@pytest.fixture(scope="package")
def records(records_file):
    return list(map(json.loads, records_file.read_text().splitlines()))


@pytest.fixture(scope="package")
def memory(records):
    with serving(in_memory(records)) as http:
        yield http


@pytest.fixture(scope="package")
def indexed(es_url, new_index_name, records):
    index = Index(es_url, new_index_name())
    index.ingest(records)
    index.rerank()
    with serving(over_index(index)) as http:
        yield http


@pytest.fixture(params=["memory", pytest.param("indexed", marks=pytest.mark.elasticsearch)])
def either(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="package")
def folder(tmp_path_factory):
    """Plain colours, each tagged with its name, and with metadata that must not get out."""
    folder = tmp_path_factory.mktemp("images")
    (folder / "a b").mkdir()
    exif = Image.Exif()
    exif[0x010F] = "secret camera"
    for number, colour in enumerate(["red", "blue"] * 6):
        Image.new("RGB", (960, 600), colour).save(
            folder / "a b" / f"{number}&#.jpg", exif=exif, comment="secret", xmp=_XMP.format(colour).encode()
        )
    return folder
