"""The findings as tables of text, for the terminal and the report alike."""

from collections.abc import Iterator
from typing import NamedTuple

from tagrank_es.evaluation.findings import Findings
from tagrank_es.evaluation.intervals import Comparison, Estimate, Interval


class Headline(NamedTuple):
    title: str
    column: str
    meaning: str


HEADLINES = {
    "ndcg": Headline(
        "Tag order", "NDCG", "How near {:,} graded photos come to their best order, which scores 1."
    ),
    "map": Headline("Tag search", "MAP", "Mean average precision of searches for {:,} judged tags."),
    "planted": Headline(
        "A foreign tag on one photo", "Depth", "How far {:,} different words sink: 1 is last, and 0.5 chance."
    ),
    "planted_on_owner": Headline(
        "A foreign tag on all of an owner's photos", "Depth", "How far it sinks, for {:,} owners: 1 is last."
    ),
    "hidden_p@5": Headline(
        "Hidden tags",
        "P@5",
        "The share of five suggestions that had been hidden from the photo, for {:,} photos.",
    ),
}
_NOISE_SHARES = {
    "refinement_gain": "Gain",
    "precision": "Precision",
    "recall": "Recall",
    "f_measure": "F",
    "noise_level": "Noise level",
}
_NOISE_COUNTS = ("relevant_kept", "relevant_removed", "noisy_kept", "noisy_removed")


class Table(NamedTuple):
    title: str
    note: str
    rows: list[list[str]]  # The header first.
    measure: str | None = None  # Where it is that of a headline.

    def lines(self) -> Iterator[str]:
        widths = [max(map(len, column)) for column in zip(*self.rows, strict=True)]
        yield from (self.title, self.note, "")
        for name, *cells in self.rows:
            yield "  ".join(["", name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip()


def tables(findings: Findings) -> Iterator[Table]:
    for measure, comparison in findings.measures.items():
        if measure in HEADLINES:
            yield _ranking(measure, comparison)
    if findings.refinement:
        yield from (_top_of_list(findings), _noise(findings))
    if findings.coverage:
        yield _coverage(findings)
    if found := findings.agreement:
        figures = [f"{found.tags:,}", *map(_figure, (found.observed, found.by_chance, found.kappa))]
        header = ["Tags", "Same grade", "By chance", "Cohen's kappa"]
        yield Table(
            "Agreement", "Between the two sets of labels, on the tags that both have.", [header, figures]
        )


def _ranking(measure: str, comparison: Comparison) -> Table:
    title, column, meaning = HEADLINES[measure]
    rows = [["Method", column, "95% interval", "Against best", "95% interval", "Verdict"]]
    for place, (name, found) in enumerate(comparison.methods.items()):
        against = [f"{found.difference:+.3f}", _span(found.difference_interval, "+"), _verdict(found)]
        rows.append(
            [name, _figure(found.mean), _span(found.interval), *(against if place else ["", "", "best"])]
        )
    return Table(title, meaning.format(comparison.count), rows, measure)


def _verdict(found: Estimate) -> str:
    return "behind" if found.is_behind else "too close"


def _top_of_list(findings: Findings) -> Table:
    shown = {
        measure: found.methods for measure, found in findings.measures.items() if measure not in HEADLINES
    }
    rows = [
        [name, *(_figure(methods[name].mean) for methods in shown.values())]
        for name in findings.measures["ndcg"].methods
    ]
    note = "NDCG of the first n tags, and the share of them that is graded 4 or 5."
    return Table("The top of the list", note, [["Method", *map(str.upper, shown)], *rows])


def _noise(findings: Findings) -> Table:
    rows = [["Method", *_NOISE_SHARES.values(), "Good kept", "Good cut", "Noise kept", "Noise cut"]]
    for name, figures in sorted(findings.refinement.items(), key=lambda item: -item[1]["refinement_gain"]):
        shares = [_figure(figures[share]) for share in _NOISE_SHARES]
        rows.append([name, *shares, *(f"{figures[count]:,}" for count in _NOISE_COUNTS)])
    cut = "the highest cut that costs at most a tenth of the good"
    if findings.min_score is not None:
        cut = f"a score of {findings.min_score:g}"
    note = f"Good tags are graded 4 or 5, and noise 1 or 2. At {cut}."
    if findings.min_score is None and not all(
        figures["noisy_removed"] for figures in findings.refinement.values()
    ):
        note += "\nNothing is cut where over a tenth of the good tags share the lowest score, or have none."
    return Table("Noise removal", note, rows)


def _coverage(findings: Findings) -> Table:
    others = list(findings.coverage)
    rows = [["Modality", "Covered", *(f"Not by {other}" for other in others), "By no other"]]
    for modality, found in findings.coverage.items():
        rows.append([modality, *map(_figure, [found.covered, *map(found.but_not.get, others), found.alone])])
    return Table("Coverage", "The share of a photo's dictionary tags that get a vote in a modality.", rows)


def _figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"


def _span(interval: Interval, sign: str = "") -> str:
    return "-" if interval is None else " to ".join(f"{end:{sign}.3f}" for end in interval)
