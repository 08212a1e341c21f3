import json

import pytest
from PIL import Image

from tagrank_es import vision
from tagrank_es.index.index import Index
from tagrank_es.sample.photos import sample_photos
from tagrank_es.writers import write_records
from tests.service.relay import relay_to
from tests.service.running import KEY, PRIVATE, Http, in_memory, over_index, serving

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
def sample_index(es_url, new_index_name, records):
    index = Index(es_url, new_index_name())
    index.ingest(records)
    index.rerank()
    return index


@pytest.fixture(scope="package")
def indexed(sample_index):
    with serving(over_index(sample_index)) as http:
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
        exif[0x013B] = f"secret owner {number}"  # A tag is suggested only once several owners use it.
        Image.new("RGB", (960, 600), colour).save(
            folder / "a b" / f"{number}&#.jpg", exif=exif, comment="secret", xmp=_XMP.format(colour).encode()
        )
    return folder


@pytest.fixture
def relay(es_url):
    with relay_to(es_url) as relay:
        yield relay


@pytest.fixture(params=["memory", pytest.param("index", marks=pytest.mark.elasticsearch)])
def writable(request, records):
    """A service of the test's own, with a key, on part of the sample and the private photo."""
    some, options = [*records[:200], records[-1]], {"key": KEY, "allow_writes": True}
    if request.param == "memory":
        api = in_memory(some, **options)
    else:
        index = Index(request.getfixturevalue("es_url"), request.getfixturevalue("index_name"))
        index.ingest(some)
        index.rerank()
        api = over_index(index, **options)
    with serving(api) as http:
        yield Http(http.url, KEY)


@pytest.fixture(scope="package")
def red_squares(tmp_path_factory):
    """Images for the image-text model: a red square at the left, which is no giraffe."""
    if not vision.installed():
        pytest.skip("install the vision extra for this test")
    folder = tmp_path_factory.mktemp("squares")
    for number in range(2):
        image = Image.new("RGB", (400, 300), "white")
        image.paste("red", (40, 60 + 40 * number, 160, 180 + 40 * number))
        image.save(folder / f"{number}.jpg", xmp=_XMP.format("giraffe</rdf:li><rdf:li>red square").encode())
    return folder
