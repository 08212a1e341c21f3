"""All that an evaluation found. `tagrank evaluate --json` prints it."""

from msgspec import Struct

from tagrank_es.evaluation.agreement import Agreement
from tagrank_es.evaluation.coverage import Coverage
from tagrank_es.evaluation.intervals import Comparison
from tagrank_es.photo import Modality


class Sweeps(Struct):
    measure: str
    fusions: dict[str, dict[str, float]]  # By method, then by fusion.
    ks: dict[str, dict[int, float]]


class Findings(Struct):
    photos: int
    k: int
    min_score: float | None
    repeated: int = 0  # Records that gave way to a later one with the same id.
    measures: dict[str, Comparison] = {}
    refinement: dict[str, dict[str, float]] = {}  # By method.
    coverage: dict[Modality, Coverage] = {}
    agreement: Agreement | None = None
    sweeps: Sweeps | None = None
    left_out: dict[str, str] = {}  # Methods that the data does not allow, and why.
    warnings: list[str] = []
