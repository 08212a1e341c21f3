"""Lists of keywords in the text of an XMP side-car. An edit leaves every other byte as it was."""

import re
from dataclasses import dataclass, field
from xml.parsers import expat
from xml.sax.saxutils import escape, quoteattr

from tagrank_es.errors import RecordError

_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_TAG = re.compile(rb"""<([^\s/>]+)(?:[^>"']|"[^"]*"|'[^']*')*+>""")
_EMPTY = b"""<?xpacket begin="\xef\xbb\xbf" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/">
 <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
 </rdf:RDF>
</x:xmpmeta>
<?xpacket end="w"?>
"""


@dataclass
class _Element:
    name: str  # As {namespace}name.
    attributes: dict[str, str]
    start: int  # Of its start tag, in bytes.
    close: int = 0  # The start of its end tag.
    text: str = ""
    children: list["_Element"] = field(default_factory=list)


def read_list(packet: bytes, name: str) -> list[str]:
    """The items of the property `name`, given as {namespace}name, in the XMP `packet`."""
    found = _properties(_parse(packet or _EMPTY), name)
    return [text for element in found for item in _items(element) if (text := item.text.strip())]


def with_list(packet: bytes, name: str, prefix: str, items: list[str]) -> bytes:
    """The XMP `packet` with `items` as its property `name`, which gets `prefix` if it is new.

    >>> name = "{http://purl.org/dc/elements/1.1/}subject"
    >>> read_list(with_list(b"", name, "dc", ["R&B", "heron"]), name)
    ['R&B', 'heron']
    """
    if items == read_list(packet, name):
        return packet
    packet = packet or _EMPTY
    rdf = _parse(packet)
    if not (found := _properties(rdf, name)):
        return _with_property(packet, rdf, name, prefix, items)
    # An item that stays keeps its own bytes, and with them any language that it names.
    known = {item.text.strip(): _source(packet, item) for one in found for item in _listed(one)}
    for repeated in reversed(found[1:]):
        packet = packet[: repeated.start] + packet[repeated.start + len(_source(packet, repeated)) :]
    element, own = found[0], _prefix(packet, rdf)
    lines = [known.get(item) or _item(packet, own, item) for item in items]
    if not element.children:  # It is empty, or holds a single keyword as text.
        return _filled(packet, element, b"<%bBag>%b</%bBag>" % (own, b"".join(lines), own))
    array = element.children[0]
    outer = _space_before(packet, array.start)
    inner = _space_before(packet, array.children[0].start) if array.children else outer
    return _filled(packet, array, b"".join(inner + line for line in lines) + outer)


def _with_property(packet: bytes, rdf: _Element, name: str, prefix: str, items: list[str]) -> bytes:
    """A new property goes in a description of its own, so that no existing tag has to change."""
    namespace, _, local = name[1:].partition("}")
    about = rdf.children[0].attributes.get(_RDF + "about", "") if rdf.children else ""
    own = _prefix(packet, rdf)
    r = own.decode()
    lines = [
        f'  <{r}Description {r}about={quoteattr(about)} xmlns:{prefix}="{namespace}">'.encode(),
        f"   <{prefix}:{local}>\n    <{r}Bag>".encode(),
        *(b"     " + _item(packet, own, item) for item in items),
        f"    </{r}Bag>\n   </{prefix}:{local}>\n  </{r}Description>".encode(),
    ]
    content = packet[_start_tag(packet, rdf).end() : rdf.close]
    kept = content.rstrip()
    return _filled(packet, rdf, b"\n".join([kept, *lines]) + content[len(kept) :])


def _item(packet: bytes, prefix: bytes, text: str) -> bytes:
    declared = re.match(rb"""\s*<\?xml[^>]*encoding=["']([\w-]+)""", packet)
    encoded = escape(text, {"\r": "&#13;"}).encode(
        declared[1].decode() if declared else "utf-8", "xmlcharrefreplace"
    )
    return b"<%bli>%b</%bli>" % (prefix, encoded, prefix)


def _properties(rdf: _Element, name: str) -> list[_Element]:
    """Only the image's own: those nested deeper describe other things, such as its ingredients."""
    if any(name in description.attributes for description in rdf.children):
        raise RecordError("the XMP has its keywords in an attribute, where the standard wants a list")
    return [
        element for description in rdf.children for element in description.children if element.name == name
    ]


def _listed(element: _Element) -> list[_Element]:
    items = [item for array in element.children for item in array.children]
    if len(element.children) > 1 or any(item.children or item.name != _RDF + "li" for item in items):
        raise RecordError("the XMP's keywords are not a plain list")
    return items


def _items(element: _Element) -> list[_Element]:
    return _listed(element) or [element]


def _start_tag(packet: bytes, element: _Element) -> re.Match[bytes]:
    tag = _TAG.match(packet, element.start)
    assert tag  # The parser found it there.
    return tag


def _prefix(packet: bytes, element: _Element) -> bytes:
    return b"".join(_start_tag(packet, element)[1].rpartition(b":")[:2])


def _source(packet: bytes, element: _Element) -> bytes:
    tag = _start_tag(packet, element)[0]
    return tag if tag.endswith(b"/>") else packet[element.start : packet.index(b">", element.close) + 1]


def _space_before(packet: bytes, at: int) -> bytes:
    return packet[len(packet[:at].rstrip()) : at]


def _filled(packet: bytes, element: _Element, content: bytes) -> bytes:
    tag = _start_tag(packet, element)
    if tag[0].endswith(b"/>"):
        return packet[: tag.end() - 2] + b">%b</%b>" % (content, tag[1]) + packet[tag.end() :]
    return packet[: tag.end()] + content + packet[element.close :]


def _parse(packet: bytes) -> _Element:
    """The rdf:RDF element. Expat is used directly, as no tree builder tells where an element's bytes are."""
    if b"\0" in packet[:4]:
        raise RecordError("the XMP is in UTF-16 or UTF-32, and only UTF-8 can be edited")
    parser, skipped = expat.ParserCreate(namespace_separator="}"), len(packet) - len(packet.lstrip())
    parents = [_Element("", {}, 0)]

    def start(name: str, attributes: dict[str, str]) -> None:
        named = {"{" + key: value for key, value in attributes.items()}
        element = _Element("{" + name, named, skipped + parser.CurrentByteIndex)
        parents[-1].children.append(element)
        parents.append(element)

    def text(data: str) -> None:
        parents[-1].text += data

    def end(name: str) -> None:
        parents[-1].close = skipped + parser.CurrentByteIndex
        if "{" + name == _RDF + "RDF":
            raise StopIteration  # What follows is often padding that is not XML.
        parents.pop()

    def refuse(*_: object) -> None:
        raise RecordError("the XMP has a document type, which the standard forbids")

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = text, refuse
    parser.buffer_text = True
    try:
        parser.Parse(packet[skipped:], True)
    except StopIteration:
        return parents[-1]
    except (expat.ExpatError, ValueError, LookupError) as error:
        raise RecordError(f"the XMP cannot be edited: {error}") from None
    raise RecordError("the XMP cannot be edited: it has no rdf:RDF element")
