"""Plots as SVG. The report's style sheet colours them."""

import math
from collections.abc import Iterator, Mapping
from html import escape
from typing import NamedTuple

from tagrank_es.evaluation.intervals import Comparison

PLOT_LEGEND = (
    "In a plot, a dot is a mean and its bar a 95% interval. "
    "Blue marks the best, and any that a paired bootstrap cannot tell from it."
)
_WIDTH, _LEFT, _RIGHT = 760, 150, 700
_ROW = 24
_LABEL_HEIGHT = 15


class Axis(NamedTuple):
    """From values to pixels, between round numbers."""

    ticks: list[float]
    start: float
    end: float

    @classmethod
    def over(cls, values: list[float], start: float, end: float) -> "Axis":
        low, high = min(values), max(values)
        step = next((step for step in (0.005, 0.01, 0.02, 0.05, 0.1) if high - low <= 7 * step), 0.2)
        first = math.floor(low / step)
        return cls([step * n for n in range(first, max(math.ceil(high / step), first + 1) + 1)], start, end)

    def at(self, value: float) -> float:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(self.start + share * (self.end - self.start), 1)


def methods_plot(comparison: Comparison, measure: str) -> str:
    """A dot for each method's mean, on a bar for its interval."""
    ends = {name: found.interval or (found.mean, found.mean) for name, found in comparison.methods.items()}
    axis, parts = Axis.over([end for pair in ends.values() for end in pair], _LEFT, _RIGHT), []
    for row, (name, found) in enumerate(comparison.methods.items()):
        y, (low, high) = _ROW * row + 16, map(axis.at, ends[name])
        style = "behind" if found.is_behind else "series0"
        parts += [
            _text(_LEFT - 12, y, name, "end"),
            _line((low, y), (high, y), f"bar {style}"),
            _dot(axis.at(found.mean), y, style, f"{name}: {found.mean:.3f}"),
            _text(high + 8, y, f"{found.mean:.3f}", "start quiet"),
        ]
    bottom = _ROW * len(ends) + 8
    return _svg(f"{measure} of each method", bottom + 44, [*_upright_grid(axis, bottom, measure), *parts])


def fusions_plot(fusions: Mapping[str, Mapping[str, float]], measure: str) -> str:
    """For each method, a dot for each fusion."""
    axis = Axis.over([value for ways in fusions.values() for value in ways.values()], _LEFT, _RIGHT)
    parts, y = [], 0
    for name, ways in fusions.items():
        parts.append(_text(_LEFT - 76, y + 34, name, "end"))
        for series, (way, value) in enumerate(ways.items()):
            y += 17
            parts += [
                _text(_LEFT - 12, y, way, f"end series{series}"),
                _dot(axis.at(value), y, f"series{series}", f"{name}, {way}: {value:.3f}"),
                _text(axis.at(value) + 10, y, f"{value:.3f}", "start quiet"),
            ]
        y += 14
    return _svg(f"{measure} under each fusion", y + 44, [*_upright_grid(axis, y, measure), *parts])


def ks_plot(ks: Mapping[str, Mapping[int, float]], measure: str) -> str:
    """For each method, a line over k, named at its end."""
    across = Axis([*next(iter(ks.values()))], _LEFT, _RIGHT - 30)
    up = Axis.over([value for line in ks.values() for value in line.values()], 270, 14)
    parts = [_text((across.start + across.end) / 2, 312, "Voters a modality, k", "quiet")]
    parts += [_text(across.at(k), 290, f"{k}", "quiet") for k in across.ticks]
    parts.append(_text(_LEFT - 76, 142, measure, "end quiet"))
    for tick in up.ticks:
        y = up.at(tick)
        parts += [
            _line((across.start, y), (across.end, y), "grid"),
            _text(_LEFT - 12, y, _tick(tick, up), "end quiet"),
        ]
    label_y = -math.inf
    for series, name in enumerate(sorted(ks, key=lambda name: -[*ks[name].values()][-1])):
        style, points = f"series{series}", [(across.at(k), up.at(value)) for k, value in ks[name].items()]
        parts.append(f'<polyline class="{style}" points="{" ".join(f"{x},{y}" for x, y in points)}"/>')
        parts += [
            _dot(across.at(k), up.at(v), style, f"{name}, k = {k}: {v:.3f}") for k, v in ks[name].items()
        ]
        label_y = max(points[-1][1], label_y + _LABEL_HEIGHT)
        parts.append(_text(across.end + 12, label_y, name, f"start {style}"))
    return _svg(f"{measure} against k", max(324, math.ceil(label_y) + _LABEL_HEIGHT), parts)


def _upright_grid(axis: Axis, bottom: int, title: str) -> Iterator[str]:
    for tick in axis.ticks:
        yield _line((axis.at(tick), 2), (axis.at(tick), bottom), "grid")
        yield _text(axis.at(tick), bottom + 12, _tick(tick, axis), "quiet")
    yield _text((axis.start + axis.end) / 2, bottom + 32, title, "quiet")


def _tick(value: float, axis: Axis) -> str:
    return f"{value:.{3 if axis.ticks[1] - axis.ticks[0] < 0.009 else 2}f}"


def _svg(description: str, height: int, parts: list[str]) -> str:
    opening = f'<svg viewBox="0 0 {_WIDTH} {height}" role="img" aria-label="{escape(description)}">'
    return "".join([opening, *parts, "</svg>"])


def _text(x: float, y: float, text: str, style: str) -> str:
    return f'<text x="{x:g}" y="{y:g}" class="{style}">{escape(text)}</text>'


def _line(start: tuple[float, float], end: tuple[float, float], style: str) -> str:
    return f'<line x1="{start[0]}" y1="{start[1]}" x2="{end[0]}" y2="{end[1]}" class="{style}"/>'


def _dot(x: float, y: float, style: str, hint: str) -> str:
    return f'<circle cx="{x}" cy="{y}" r="4.5" class="{style}"><title>{escape(hint)}</title></circle>'
