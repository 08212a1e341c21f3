"""Editing a list in XMP text changes nothing around it."""

from xml.etree.ElementTree import fromstring

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagrank_es.errors import RecordError
from tagrank_es.writers.images.xmp import read_list, with_list

DC, RDF = "http://purl.org/dc/elements/1.1/", "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
SUBJECT = f"{{{DC}}}subject"
PACKET = f"<r:RDF xmlns:r='{RDF}' xmlns:d='{DC}'><!-- é -->{{}}</r:RDF>"
DESCRIBED = PACKET.format("<r:Description r:about='u' d:format='a>b'>{}</r:Description>")
SHAPES = [
    f"<r:RDF xmlns:r='{RDF}'/>",
    PACKET.format("<r:Description r:about='u'/>"),
    PACKET.format("<r:Description><d:subject>old</d:subject></r:Description>" * 2),
    DESCRIBED.format("<d:subject/>"),
    DESCRIBED.format("<d:subject><r:Bag/></d:subject>"),
    DESCRIBED.format("<d:subject>\r\n<r:Seq>\r\n\t<r:li>old</r:li><r:li/>\r\n</r:Seq></d:subject>"),
]
KEYWORD = st.text("a é東<&>\"']\r\n", min_size=1, max_size=5).filter(lambda text: text == text.strip())


@pytest.mark.parametrize("shape", SHAPES)
@given(keywords=st.lists(KEYWORD, min_size=1, max_size=3))
def test_another_parser_finds_just_the_list_that_was_written(shape, keywords):
    written = with_list(shape.encode(), SUBJECT, "dc", keywords)
    (subject,) = fromstring(written).iter(SUBJECT)
    assert [item.text for item in subject.iter(f"{{{RDF}}}li")] == read_list(written, SUBJECT) == keywords
    assert len({description.get(f"{{{RDF}}}about") for description in fromstring(written)}) == 1


def test_a_new_order_moves_the_items_and_no_other_byte():
    one, two = "<r:li xml:lang='de'>B&#228;r</r:li>", "<r:li><![CDATA[R&B]]></r:li>"
    nested = "<d:source><r:Description><d:subject>other</d:subject></r:Description></d:source>"
    listed = nested + "<d:subject>\n <r:Bag>\n  {}\n  {}\n </r:Bag></d:subject>"
    packet = "\n<?xml version='1.0'?>" + DESCRIBED.format(listed) + "\0\0"
    written = with_list(packet.format(one, two).encode(), SUBJECT, "dc", ["R&B", "Bär"])
    assert written == packet.format(two, one).encode()


def test_a_declared_encoding_is_kept():
    packet = "<?xml version='1.0' encoding='ISO-8859-1'?>" + DESCRIBED.format("")
    written = with_list(packet.encode("latin-1"), SUBJECT, "dc", ["é東"])
    assert [item.text for item in fromstring(written).iter(f"{{{RDF}}}li")] == ["é東"]


@pytest.mark.parametrize(
    ("packet", "cause"),
    [
        (DESCRIBED.format("<d:subject>").encode(), "mismatched tag"),
        (b"<notes/>", "no rdf:RDF"),
        (b"<!DOCTYPE a []>" + PACKET.encode(), "document type"),
        (PACKET.encode("utf-16"), "UTF-16"),
        (PACKET.format("<r:Description d:subject='a'/>").encode(), "attribute"),
        (
            DESCRIBED.format("<d:subject><r:Bag><r:li><r:value/></r:li></r:Bag></d:subject>").encode(),
            "plain list",
        ),
    ],
)
def test_what_cannot_be_edited_safely_is_refused(packet, cause):
    with pytest.raises(RecordError, match=cause):
        with_list(packet, SUBJECT, "dc", ["a"])
