"""The voting rules read word for word, in plain Python, for checking the engines against."""

import math
import struct
from collections import Counter
from hashlib import blake2b

from tagrank_es.lexicon.wordnet import in_dictionary


def float32(number):
    return struct.unpack("f", struct.pack("f", number))[0]


def unit(concepts):
    length = math.sqrt(sum(weight**2 for weight in concepts.values()))
    parts = {name: math.frexp(float32(weight / length)) for name, weight in concepts.items() if weight}
    return {
        name: math.ldexp(math.floor(digits * 512) / 512, power) for name, (digits, power) in parts.items()
    }


def cosine(one, other, modality):
    ours, theirs = (unit(photo.get("concepts", {}).get(modality, {})) for photo in (one, other))
    return float32(math.fsum(weight * theirs.get(name, 0) for name, weight in ours.items()))


def id_hash(photo):
    return int.from_bytes(blake2b(photo["id"].encode(), digest_size=8).digest(), "big") >> 1


def owner_rule(public):
    """The function that says whose vote a photo casts."""

    def owner(photo):
        return ("owner", photo["owner"]) if photo.get("owner") else ("photo", photo["id"])

    owners = len(set(map(owner, public)))
    holds = owners >= 10 or (owners > 1 and len(public) <= 2 * owners)
    return owner if holds else lambda photo: photo["id"]


def voters(photo, public, modalities, k):
    """The k nearest by any of the modalities, each owner once."""
    owner = owner_rule(public)
    similar = [(max(cosine(photo, other, modality) for modality in modalities), other) for other in public]
    nearest = {}
    for similarity, other in sorted(similar, key=lambda pair: (-pair[0], id_hash(pair[1]))):
        if similarity > 0 and other["id"] != photo["id"] and owner(other) != owner(photo):
            nearest.setdefault(owner(other), other)
    return list(nearest.values())[:k]


def vote(photo, collection, modalities, k, fusion):
    """(tag, score, source), best first. Records bring their concepts, and their tags are keys already."""
    public = [other for other in collection if not other.get("private")]
    groups = [modalities] if fusion == "early" else [[modality] for modality in modalities]
    neighbours = [ballot for group in groups if (ballot := voters(photo, public, group, k))]
    votes = [Counter(tag for voter in ballot for tag in voter["tags"]) for ballot in neighbours]

    words = [tag for tag in photo["tags"] if in_dictionary(tag)]
    weights = [sum(count[tag] > 0 for tag in words) for count in votes]
    if fusion != "recall" or not any(weights):
        weights = [1] * len(neighbours)

    def score(tag):
        share = sum(tag in other["tags"] for other in public) / max(len(public), 1)
        parts = zip(weights, votes, neighbours, strict=True)
        return sum(
            weight / sum(weights) * (count[tag] - len(ballot) * share) for weight, count, ballot in parts
        )

    visual = sorted(photo.get("concepts", {}).get("visual", {}).items(), key=lambda pair: (-pair[1], pair[0]))
    listed = [(tag, "user") for tag in photo["tags"]]
    listed += [
        (name, "visual") for name, confidence in visual if confidence > 0.8 and name not in photo["tags"]
    ]
    scored = [(tag, round(score(tag), 6) if in_dictionary(tag) else None, source) for tag, source in listed]
    return sorted(scored, key=lambda item: math.inf if item[1] is None else -item[1])
