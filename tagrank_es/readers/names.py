"""What other programs call the record's fields."""

import re
from collections.abc import Iterable, Mapping, Sequence

from tagrank_es.photo import MODALITIES, VECTOR_NAMES

# Where a source has several names of one field, the earliest here wins.
USUAL_NAMES: dict[str, list[str]] = {
    field: [re.sub(r"[._]", "", field), *others.split()]
    for field, others in {
        "id": "photoid imageid assetid fileid identifier uuid sourcefile filepath path filename file"
        " originalfilename imagefile image photo",
        "owner": "ownerid userid user username ownername photographer author creator artist contributor",
        "title": "phototitle imagetitle objectname headline",
        "description": "caption desc imagedescription captionabstract",
        "tags": "keywords usertags taglist keywordlist tag keyword hashtags labels subject subjects",
        "lat": "latitude gpslatitude gpslat locationlat locationlatitude geolat",
        "lon": "longitude lng long gpslongitude gpslon gpslng locationlon locationlongitude geolon",
        "location": "gpsposition gps geo geolocation coordinates latlon latlng",
        "taken": "datetaken takenat takendate datetimeoriginal capturedate capturetime capturedat"
        " datecreated createdate datetime date",
        "url": "imageurl photourl downloadurl",
        "image": "imagepath imagefile sourcefile filepath path filename file originalfilename photo",
        "private": "isprivate hidden ishidden confidential isconfidential",
        "public": "ispublic visibility",
        "privacy": "privacylevel privacystatus privacysetting privacysettings accesslevel",
        "concepts": "",
        "vectors": "",
        "vector_model": "",
        **{f"concepts.{modality}": "" for modality in MODALITIES},
        **{f"vectors.{name}": "" for name in VECTOR_NAMES},
    }.items()
}

# Names that are too vague to count anywhere but in Flickr's export, which its `photopage` gives away.
FLICKR_NAMES = USUAL_NAMES | {"title": ["title", "name"], "url": ["url", "original"]}
ONE_TAG_NAMES = ("tag", "keyword")
PRIVACY_FIELDS = frozenset({"private", "public", "privacy"})  # Every column of these is read, not just one.


def plain_name(name: str) -> str:
    """Without letter case, spaces, punctuation or a unit in brackets: `GPS Latitude (°)` is `gpslatitude`."""
    return re.sub(r"(?<=\S) ?[(\[][^()\[\]]*[)\]]\s*$|[\W_]", "", name.casefold())


def candidates(names: Iterable[str], usual: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    """For each field, the names that could mean it, likeliest first."""
    spellings: dict[str, list[str]] = {}
    for name in sorted(names, key=lambda name: name not in usual):
        spellings.setdefault(plain_name(name), []).append(name)
    return {
        field: [name for one in known for name in spellings.get(one, ())]
        for field, known in usual.items()
        if not spellings.keys().isdisjoint(known)
    }


def listed(names: Iterable[str], limit: int = 12) -> str:
    """For a message."""
    shown = [repr(name[:40]) for name in names]
    return ", ".join(shown[:limit]) + (f" and {len(shown) - limit} more" if len(shown) > limit else "")
