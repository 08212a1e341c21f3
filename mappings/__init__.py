"""The index definitions, one JSON file for each index and format version."""

import json
from importlib.resources import files
from typing import Any, Literal

FORMAT = 1


def load(index: Literal["photos", "state"]) -> dict[str, Any]:
    """The body of the request that creates the index."""
    return json.loads(files(__name__).joinpath(f"{index}-v{FORMAT}.json").read_bytes())
