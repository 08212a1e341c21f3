"""The findings as one HTML page that needs no other file, no script and no network."""

from collections.abc import Iterator
from html import escape
from importlib.resources import files
from string import Template

from tagrank_es.evaluation.findings import Findings, Sweeps
from tagrank_es.evaluation.plots import fusions_plot, ks_plot, methods_plot
from tagrank_es.evaluation.tables import HEADLINES, Table, tables


def report(findings: Findings, subject: str) -> str:
    """`subject` names the collection."""
    page = Template((files("tagrank_es.evaluation") / "report.html").read_text(encoding="utf-8"))
    summary = f"{subject}: {findings.photos:,} photos, k = {findings.k}"
    return page.substitute(summary=escape(summary), sections="\n".join(_sections(findings)))


def _sections(findings: Findings) -> Iterator[str]:
    shown = list(tables(findings))
    if findings.warnings:
        yield _section("Warnings", "", _list(findings.warnings))
    for table in shown:
        if table.measure:
            plot = methods_plot(findings.measures[table.measure], HEADLINES[table.measure].column)
            yield _section(table.title, table.note, plot + _table(table))
    if findings.sweeps:
        yield from _sweeps(findings.sweeps)
    yield from (_section(table.title, table.note, _table(table)) for table in shown if not table.measure)
    if findings.left_out:
        yield _section("Methods left out", "", _list(list(findings.left_out.values())))


def _sweeps(sweeps: Sweeps) -> Iterator[str]:
    measure = HEADLINES[sweeps.measure].column
    if sweeps.fusions:
        note = "Early fusion pools the voters. The late fusions weight the modalities equally, or by recall."
        yield _section("Fusions", note, fusions_plot(sweeps.fusions, measure))
    note = "Voting on geo (g), visual (v) and text (s) concepts, as k grows."
    yield _section("Number of voters", note, ks_plot(sweeps.ks, measure))


def _section(title: str, note: str, content: str) -> str:
    return f"<section><h2>{escape(title)}</h2>{note and f'<p>{escape(note)}</p>'}{content}</section>"


def _table(table: Table) -> str:
    def row(cells: list[str], kind: str) -> str:
        return "<tr>" + "".join(f"<{kind}>{escape(cell)}</{kind}>" for cell in cells) + "</tr>"

    head, body = row(table.rows[0], "th"), "".join(row(cells, "td") for cells in table.rows[1:])
    return f'<div class="wide"><table><thead>{head}</thead><tbody>{body}</tbody></table></div>'


def _list(items: list[str]) -> str:
    return "<ul>" + "".join(f"<li>{escape(item)}</li>" for item in items) + "</ul>"
