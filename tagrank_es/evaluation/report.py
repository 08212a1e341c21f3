"""An evaluation of ranking methods, as tables for the terminal and as a page."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from tagrank_es.evaluation.pages import Table, listing, page, section
from tagrank_es.evaluation.plots import PLOT_LEGEND, fusions_plot, ks_plot, methods_plot

if TYPE_CHECKING:
    from tagrank_es.evaluation.results import Evaluation, Sweeps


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


def html(evaluation: "Evaluation", subject: str) -> str:
    summary = f"{subject}: {evaluation.photos:,} photos, k = {evaluation.k}. {PLOT_LEGEND}"
    return page("tagrank evaluation", summary, _sections(evaluation))


def tables(evaluation: "Evaluation") -> Iterator[Table]:
    yield from _headline_tables(evaluation).values()
    yield from _other_tables(evaluation)


def _sections(evaluation: "Evaluation") -> Iterator[str]:
    yield listing("Warnings", evaluation.warnings)
    for measure, table in _headline_tables(evaluation).items():
        yield table.html(methods_plot(evaluation.measures[measure], HEADLINES[measure].column))
    if evaluation.sweeps:
        yield from _sweeps(evaluation.sweeps)
    yield from (table.html() for table in _other_tables(evaluation))
    yield listing("Methods left out", list(evaluation.left_out.values()))


def _sweeps(sweeps: "Sweeps") -> Iterator[str]:
    measure = HEADLINES[sweeps.measure].column
    if sweeps.fusions:
        note = "Early fusion pools the voters. The late fusions weight the modalities equally, or by recall."
        yield section("Fusions", note, fusions_plot(sweeps.fusions, measure))
    note = "Voting on geo (g), visual (v) and text (s) concepts, as k grows."
    yield section("Number of voters", note, ks_plot(sweeps.ks, measure))


def _headline_tables(evaluation: "Evaluation") -> dict[str, Table]:
    return {
        measure: Table(title, meaning.format(found.count), found.rows(column))
        for measure, found in evaluation.measures.items()
        if measure in HEADLINES
        for title, column, meaning in [HEADLINES[measure]]
    }


def _other_tables(evaluation: "Evaluation") -> Iterator[Table]:
    if evaluation.refinement:
        yield from (_top_of_list(evaluation), _noise(evaluation))
    if evaluation.coverage:
        yield _coverage(evaluation)
    if found := evaluation.agreement:
        figures = [f"{found.tags:,}", *map(_figure, (found.observed, found.by_chance, found.kappa))]
        header = ["Tags", "Same grade", "By chance", "Cohen's kappa"]
        yield Table(
            "Agreement", "Between the two sets of labels, on the tags that both have.", [header, figures]
        )


def _top_of_list(evaluation: "Evaluation") -> Table:
    shown = {
        measure: found.methods for measure, found in evaluation.measures.items() if measure not in HEADLINES
    }
    rows = [
        [name, *(_figure(methods[name].mean) for methods in shown.values())]
        for name in evaluation.measures["ndcg"].methods
    ]
    note = "NDCG of the first n tags, and the share of them that is graded 4 or 5."
    return Table("The top of the list", note, [["Method", *map(str.upper, shown)], *rows])


def _noise(evaluation: "Evaluation") -> Table:
    rows = [["Method", *_NOISE_SHARES.values(), "Good kept", "Good cut", "Noise kept", "Noise cut"]]
    for name, figures in sorted(evaluation.refinement.items(), key=lambda item: -item[1]["refinement_gain"]):
        shares = [_figure(figures[share]) for share in _NOISE_SHARES]
        rows.append([name, *shares, *(f"{figures[count]:,}" for count in _NOISE_COUNTS)])
    cut = "the highest cut that costs at most a tenth of the good"
    if evaluation.min_score is not None:
        cut = f"a score of {evaluation.min_score:g}"
    note = f"Good tags are graded 4 or 5, and noise 1 or 2. At {cut}."
    if evaluation.min_score is None and not all(
        figures["noisy_removed"] for figures in evaluation.refinement.values()
    ):
        note += "\nNothing is cut where over a tenth of the good tags share the lowest score, or have none."
    return Table("Noise removal", note, rows)


def _coverage(evaluation: "Evaluation") -> Table:
    others = list(evaluation.coverage)
    rows = [["Modality", "Covered", *(f"Not by {other}" for other in others), "By no other"]]
    for modality, found in evaluation.coverage.items():
        rows.append([modality, *map(_figure, [found.covered, *map(found.but_not.get, others), found.alone])])
    return Table("Coverage", "The share of a photo's dictionary tags that get a vote in a modality.", rows)


def _figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"
