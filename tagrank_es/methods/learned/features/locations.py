"""How far the photo is from where other people use the tag."""

from typing import NamedTuple

import numpy as np

from tagrank_es.columns.arrays import Flags, Floats, Ints, compiled
from tagrank_es.columns.sparse import SparseRows
from tagrank_es.concepts.cells import EARTH_RADIUS, in_space
from tagrank_es.engines.statistics import Statistics
from tagrank_es.methods.learned.features.declaration import Falling, FeatureGroup, Free, Linear, Rising
from tagrank_es.methods.learned.features.inputs import Inputs
from tagrank_es.methods.learned.sample_senses import SampleSenses
from tagrank_es.methods.usage import TagUsage

_MOST_POINTS = 24  # Of a tag's uses, so many stand for it.
_METRES = (200.0, 3_000.0, 100_000.0)


class LocationFeatures(NamedTuple):
    spot: Linear  # The share of the tag's uses that lie within about 200 m,
    town: Rising  # 3 km,
    region: Rising  # and 100 km.
    spot_excess: Rising  # The same three, less what is usual for the tag's own uses.
    town_excess: Rising
    region_excess: Rising
    closeness: Rising  # Of the nearest use, on a logarithmic scale.
    uses: Free
    usual_town: Free  # High for the name of a small place.
    owner_spread: Falling  # How far apart the owner's photos with the tag are, on a logarithmic scale.


class _Points(NamedTuple):
    """Where each tag's uses are."""

    starts: Ints
    uses: Ints
    weights: Floats
    points: Floats


class _Locations:
    def __init__(self, _: Statistics, sample: SampleSenses) -> None:
        usage, points = sample.by_voice, in_space(*sample.photos.coordinates.T)
        uses = np.flatnonzero(~np.isnan(points[usage.use_rows[:-1], 0]))
        uses = uses[np.argsort(usage.use_rows[uses], kind="stable")]  # The sample's order is a random one.
        by_tag = SparseRows.from_entries(usage.size, usage.use_tags[uses], uses, usage.use_weights[uses], [])
        by_tag = by_tag.where(by_tag.positions < _MOST_POINTS)
        uses, tags = by_tag.ids.astype(np.int64), by_tag.rows
        self.points = _Points(by_tag.starts, uses, by_tag.weights, points[usage.use_rows[uses]])
        own = _densities(self.points.points, np.arange(len(uses), dtype=np.int32), tags, uses, self.points)
        self.usual = np.array([by_tag.row_sums(row) / np.maximum(by_tag.sizes, 1) for row in own[:3]])
        self.spreads = _spreads(sample.by_owner, points)


def _spreads(usage: TagUsage, points: Floats) -> Floats:
    """For each use, from the standard deviation of its photos' places in kilometres."""
    located = ~np.isnan(points[usage.tags.rows, 0])
    uses, points, size = usage.use_of_entry[located], points[usage.tags.rows[located]], len(usage.use_rows)
    counts = np.maximum(np.bincount(uses, minlength=size), 1)
    means = np.array([np.bincount(uses, axis, size) / counts for axis in points.T])
    return np.log1p(
        np.sqrt(np.bincount(uses, ((points - means.T[uses]) ** 2).sum(axis=1), size) / counts) / 1_000
    )


def _locations(inputs: Inputs) -> LocationFeatures:
    known, usage = inputs.context.statistics.derive(_Locations, inputs.sample), inputs.usage
    photos = in_space(*inputs.batch.coordinates.T)
    found = _densities(photos, inputs.tags.rows, usage.ids, usage.own_uses, known.points)
    usual = known.usual[:, usage.ids] * (found[4] > 0)
    spreads = known.spreads[inputs.owner_usage.own_uses]
    return LocationFeatures._make([*found[:3], *(found[:3] - usual), *found[3:], usual[1], spreads])


def _is_located(inputs: Inputs) -> Flags:
    return ~np.isnan(inputs.batch.coordinates[:, 0]) & ("place" in inputs.modalities)


@compiled
def _densities(photos: Floats, rows: Ints, tags: Ints, own_uses: Ints, known: _Points) -> Floats:
    """For each entry, its three shares, its closeness and the weight of its tag's other uses."""
    found = np.zeros((5, len(tags)))
    for entry, tag in enumerate(tags):
        x, y, z = photos[rows[entry], 0], photos[rows[entry], 1], photos[rows[entry], 2]
        if tag < 0 or np.isnan(x):
            continue
        spot = town = region = total = 0.0
        least = farthest = (2.0 * EARTH_RADIUS) ** 2
        for place in range(known.starts[tag], known.starts[tag + 1]):
            if known.uses[place] != own_uses[entry]:
                point, weight = known.points[place], known.weights[place]
                square = (point[0] - x) ** 2 + (point[1] - y) ** 2 + (point[2] - z) ** 2
                spot += weight / (1 + square * _METRES[0] ** -2)
                town += weight / (1 + square * _METRES[1] ** -2)
                region += weight / (1 + square * _METRES[2] ** -2)
                total, least = total + weight, min(least, square)
        found[0, entry], found[1, entry], found[2, entry] = (
            spot / (total + 1),
            town / (total + 1),
            region / (total + 1),
        )
        found[3, entry], found[4, entry] = np.log((farthest + 100) / (least + 100)), total
    return found


def _reason(values: LocationFeatures, raises: bool) -> str | None:
    if raises:
        return "Other people use it near where the photo was taken." if values.region > 0.1 else None
    if values.uses and values.region < 0.3:
        return "Other people mostly use it far from where the photo was taken."
    if values.owner_spread > 3:
        return "Its owner puts it on photos from places far apart."
    return "Few other people use it at this very spot." if values.spot < 0.2 else None


GROUPS = (FeatureGroup("location", LocationFeatures, _locations, _reason, _is_located, is_setting=True),)
