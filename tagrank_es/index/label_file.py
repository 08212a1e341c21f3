"""Corrections for a collection that has no index."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from tagrank_es.corrections import Correction, Corrections


@dataclass(frozen=True)
class LabelFile:
    """The label file at `path`, with the same two verbs as an `Index`. The first correction makes it.

    >>> file = LabelFile(Path("corrections.csv"))
    >>> file.correct([Correction("reject", "42", "horse")])
    >>> file.corrections().labels
    {'42': {'horse': 0}}
    """

    path: Path

    def correct(self, corrections: Iterable[Correction], undo: bool = False) -> None:
        """Add these verdicts, or `undo` them."""
        given = Corrections(corrections)
        subjects = {correction.subject for correction in given}
        held = self.corrections() if undo or self.path.exists() else Corrections()
        others = [correction for correction in held if correction.subject not in subjects]
        Corrections(others if undo else [*others, *given]).save(self.path)

    def corrections(self) -> Corrections:
        """All the verdicts in the file."""
        return Corrections.load(self.path)
