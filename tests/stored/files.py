"""What a released tagrank stored still opens whole.

Each file here was written by the release that brought its format in, and is never made again. It holds
made-up records, what was stored of them, and the rankings that that release gave.
"""

import gzip
import json
from pathlib import Path

import msgspec


def frozen(name):
    return json.loads(gzip.decompress(Path(__file__).with_name(f"{name}.json.gz").read_bytes()))


def plain(rankings):
    return json.loads(msgspec.json.encode(list(rankings)))


def scores(ranking):
    return {tag["tag"]: tag["score"] for tag in ranking["tags"]}
