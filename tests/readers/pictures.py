"""Small image files and blocks of metadata for the tests."""

import struct
import zlib

from PIL import Image

_SPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "tagrank": "urn:tagrank:xmp:1",
}


def picture(path, size=(64, 32), **settings):
    """Red on the left, blue on the right."""
    image = Image.new("RGB", size, "blue")
    image.paste("red", (0, 0, size[0] // 2, size[1]))
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path, **settings)
    return path


def xmp(**properties):
    """`dc_subject=["a"]` is a bag in `dc:subject`, and a text is a plain value."""

    def element(name, value):
        if not isinstance(value, str):
            value = "<rdf:Bag>" + "".join(f"<rdf:li>{item}</rdf:li>" for item in value) + "</rdf:Bag>"
        return f"<{name}>{value}</{name}>"

    body = "".join(element(name.replace("_", ":"), value) for name, value in properties.items())
    declared = " ".join(f'xmlns:{prefix}="{space}"' for prefix, space in _SPACES.items())
    return f"<rdf:RDF {declared}><rdf:Description>{body}</rdf:Description></rdf:RDF>".encode()


def jpeg_segment(marker, content):
    """For Pillow's `extra`."""
    return struct.pack(">BBH", 0xFF, marker, len(content) + 2) + content


def iptc(*keywords, inside=b"", after=b""):
    """A JPEG segment with these keywords, and stray bytes inside or after the block."""
    block = b"".join(b"\x1c\x02\x19" + struct.pack(">H", len(word)) + word for word in keywords) + inside
    resource = b"8BIM\x04\x04\0\0" + struct.pack(">I", len(block)) + block + bytes(len(block) % 2)
    return jpeg_segment(0xED, b"Photoshop 3.0\0" + resource + after)


def png_chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def png_file(width, height, depth, colour_type, packed_rows):
    header = struct.pack(">IIBBBBB", width, height, depth, colour_type, 0, 0, 0)
    chunks = [(b"IHDR", header), (b"IDAT", packed_rows[:99]), (b"IDAT", packed_rows[99:]), (b"IEND", b"")]
    return b"\x89PNG\r\n\x1a\n" + b"".join(png_chunk(*chunk) for chunk in chunks)
