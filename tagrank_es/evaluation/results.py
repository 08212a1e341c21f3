"""What an evaluation of ranking methods found. `tagrank evaluate --json` prints it."""

from msgspec import Struct

from tagrank_es.evaluation import report
from tagrank_es.evaluation.agreement import Agreement
from tagrank_es.evaluation.coverage import Coverage
from tagrank_es.evaluation.intervals import Comparison
from tagrank_es.evaluation.pages import as_text
from tagrank_es.photo import Modality


class Sweeps(Struct):
    measure: str
    fusions: dict[str, dict[str, float]]  # By method, then by fusion.
    ks: dict[str, dict[int, float]]


class Evaluation(Struct):
    """What `evaluate` found. `measures` compares the methods by each measure, such as "ndcg" or "map"."""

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

    def text(self) -> str:
        """The tables that `tagrank evaluate` prints."""
        return as_text(report.tables(self))

    def html(self, subject: str = "Your photos") -> str:
        """One page with the tables and plots. `subject` names the collection."""
        return report.html(self, subject)
