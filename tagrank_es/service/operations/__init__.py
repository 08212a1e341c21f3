"""The operations of the API. Each one's types and docstring are also its entry in OpenAPI."""

from tagrank_es.service.operations import corrections, photos, ranking, search
from tagrank_es.service.operations.registry import Operation

OPERATIONS: list[Operation] = [
    operation for module in (ranking, search, photos, corrections) for operation in module.group.operations
]
