"""The definitions of the two indexes: the photos, and the state that is worked out from them."""

import json
from importlib.resources import files
from typing import Any, Literal

FORMAT = 2

_FILES = {"photos": f"photos-v{FORMAT}.json", "state": "state.json"}


def load(index: Literal["photos", "state"]) -> dict[str, Any]:
    """The body of the request that creates the index.

    >>> load("photos")["mappings"]["properties"]["relevance"]
    {'type': 'sparse_vector'}
    """
    return json.loads(files(__name__).joinpath(_FILES[index]).read_bytes())
