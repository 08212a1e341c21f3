"""Latitudes, longitudes and points, as people and programs write them."""

import math
import re
from contextlib import suppress
from typing import Any

import numpy as np

from tagrank_es.errors import RecordError
from tagrank_es.readers.images.metadata import degrees
from tagrank_es.readers.names import USUAL_NAMES, candidates

BLANKS = frozenset({"", "-", "--", "–", "—", "na", "n/a", "#n/a", "nan", "nat", "none", "null", "\\n"})

_SIZE = r"\d{1,3}(?:[.,]\d{1,20})?"
_SECONDS = rf"""(?:({_SIZE}) ?(?:''|["″”])?)?"""
_MINUTES = rf"(?:({_SIZE})(?: ?['′’: ] ?{_SECONDS})?)?"
_ANGLE = re.compile(rf"([NSEW+-]?) ?({_SIZE})(?: ?(?:°|º|deg|:| ) ?{_MINUTES})? ?([NSEW]?)", re.IGNORECASE)
_WELL_KNOWN_TEXT = re.compile(r"POINT ?Z? ?\( ?(\S+) (\S+?)(?: \S+)? ?\)", re.IGNORECASE)
_WHOLE_PAIR = re.compile(r"-?\d{1,8} -?\d{1,9}")
_AXES = {axis: USUAL_NAMES[axis] for axis in ("lat", "lon")}
_LIMITS = {"lat": 90, "lon": 180}
_SIGNS = {"lat": "NS+-", "lon": "EW+-"}


def coordinate(value: Any, axis: str) -> float | None:
    """A `lat` or `lon` from a number, `-3,39`, `3.39 W` or `3° 23' 24" W`. None for a blank."""
    try:
        angle = float(str(value) if isinstance(value, bool) else value)
    except (TypeError, ValueError, OverflowError):
        text = " ".join(str(value).split()).replace("−", "-")
        angle = math.nan if text.lower() in BLANKS else _angle(text, axis)
    if math.isnan(angle):
        return None
    if abs(angle) > _LIMITS[axis]:
        raise RecordError(f"`{axis}` is not between -{_LIMITS[axis]} and {_LIMITS[axis]}: {angle:g}")
    return angle


def _angle(text: str, axis: str) -> float:
    if found := _ANGLE.fullmatch(text):
        before, *written, after = found.groups("")
        parts = [float(part.replace(",", ".")) for part in written if part]
        sign = (before + after).upper()
        only_last_has_decimals = all(part.is_integer() for part in parts[:-1])
        if len(sign) < 2 and sign in _SIGNS[axis] and only_last_has_decimals and max([0, *parts[1:]]) <= 60:
            return degrees(parts, "S" if sign == "-" else sign)
    with suppress(ValueError):
        return float(text.replace(",", "."))
    raise RecordError(f"`{axis}` is not a number of degrees: {text[:40]!r}")


def is_place_name(value: Any) -> bool:
    """A column called Location as often holds `Paris`."""
    return isinstance(value, str) and bool(re.search(r"(?i)(?!deg|point)\b[^\W\d]{2}|^\D*$", value))


def point(value: Any, longitude_first: bool) -> tuple[Any, Any]:
    """The latitude and longitude, as written, in an object, GeoJSON, `POINT (lon lat)` or `lat, lon`."""
    if isinstance(value, list) and len(value) < 2 and all(isinstance(item, dict) for item in value):
        value = value[0] if value else {}  # As in Flickr's export.
    if isinstance(value, dict):
        if str(value.get("type")).lower() == "point" and _is_pair(value.get("coordinates")):
            return value["coordinates"][1], value["coordinates"][0]
        names = candidates(value, _AXES)
        if len(names) == 2:
            lat, lon = value[names["lat"][0]], value[names["lon"][0]]
            return _from_millionths(lat, lon) if "accuracy" in value else (lat, lon)
        if names or not any(value.values()):
            return None, None
    elif isinstance(value, str):
        if found := _WELL_KNOWN_TEXT.fullmatch(value[:200].strip()):
            return found[2], found[1]
        for separator in (";", ", ", ",", None):
            parts = value.strip("() ").split(separator)
            if len(parts) == 2 and not re.fullmatch(r"-?\d+,\d+", value):  # That may be a single number.
                return parts[0], parts[1]
    elif _is_pair(value) and longitude_first:
        return value[1], value[0]
    elif _is_pair(value):
        raise RecordError(
            "`location` is a list, whose order differs between programs; "
            "say which is which, as in --field lon=location.0 --field lat=location.1"
        )
    raise RecordError(f"`location` needs both `lat` and `lon`: {str(value)[:60]!r}")


def _from_millionths(lat: Any, lon: Any) -> tuple[Any, Any]:
    """Flickr's export leaves the decimal point out."""
    if _WHOLE_PAIR.fullmatch(f"{lat} {lon}") and (abs(int(lat)) > 90 or abs(int(lon)) > 180):
        return int(lat) / 1e6, int(lon) / 1e6
    return lat, lon


def _is_pair(value: Any) -> bool:
    return isinstance(value, list | np.ndarray) and len(value) in (2, 3)  # The third is a height.
