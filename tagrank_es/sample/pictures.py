"""Small drawings for the sample's photos, as SVG in `data:` URLs. The canvas is 120 by 90."""

from collections.abc import Callable
from random import Random
from urllib.parse import quote

# From the top of the sky to the horizon, and then the sun.
_DAYS = (
    ("#4a9be0", "#cfeaf7", "#fff6c9"),
    ("#7db4d8", "#f7ead2", "#fff"),
    ("#38b0c9", "#e3f6ee", "#fff2a8"),
    ("#8fa3bd", "#e6ebf0", "#fafafa"),
    ("#7b8fd6", "#fbd2b8", "#fff1cf"),
)
_DUSKS = (
    ("#5a3d8a", "#ff9a56", "#ffe08a"),
    ("#c9507a", "#ffc46b", "#fff3c2"),
    ("#33467f", "#f7806b", "#ffd27d"),
)
_NIGHTS = (("#0d1238", "#5b3a80", "#f4f1d8"), ("#081c33", "#28628a", "#f4f1d8"))


def drawing(subject: str, seed: int) -> str:
    """A different picture of the subject for each seed."""
    chance = Random(seed)
    top, horizon, sun = chance.choice({"sunset": _DUSKS, "city": _NIGHTS}.get(subject, _DAYS))
    svg = (
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 120 90'><linearGradient id='s' x2='0' y2='.7'>"
        f"<stop stop-color='{top}'/><stop offset='1' stop-color='{horizon}'/></linearGradient>"
        + _shape("M0 0h120v90H0", "url(#s)")
        + _disc(
            chance.randint(15, 105), *((54, 13) if subject == "sunset" else (chance.randint(12, 24), 6)), sun
        )
        + _PAINTERS[subject](chance)
        + "</svg>"
    )
    return "data:image/svg+xml," + quote(svg, safe=" '/<>=:,()")


def _shape(path: str, colour: str) -> str:
    return f"<path d='{path}' fill='{colour}'/>"


def _line(path: str, colour: str, width: float = 1) -> str:
    return f"<path d='{path}' fill='none' stroke='{colour}' stroke-width='{width}'/>"


def _disc(x: int, y: int, radius: int, colour: str) -> str:
    return f"<circle cx='{x}' cy='{y}' r='{radius}' fill='{colour}'/>"


def _hill(chance: Random, y: int, colour: str) -> str:
    left, first, second, right = (y + chance.randint(-swing, swing) for swing in (5, 14, 14, 5))
    return _shape(f"M0 {left}C40 {first} 80 {second} 120 {right}V90H0", colour)


def _water(chance: Random, y: int, colour: str = "#2f7fae") -> str:
    ripples = "".join(
        f"M{chance.randint(0, 105)} {row}h{chance.randint(8, 22)}" for row in range(y + 4, 90, 5)
    )
    return _shape(f"M0 {y}h120V90H0", colour) + _line(ripples, "#fff6", 0.7)


def _peak(x: int, y: int, colour: str) -> str:
    return _shape(f"M{x} {y}l60 72h-120", colour) + _shape(f"M{x} {y}l12.5 15-8-3-4.5 5-5-5-7.5 3", "#fff")


def _firs(chance: Random, y: int, size: int, colour: str) -> str:
    tops = ((x + chance.randint(0, size), y + chance.randint(-6, 6)) for x in range(-4, 120, size + 4))
    return _shape("".join(f"M{x} {top}l{size} {3 * size}h-{2 * size}" for x, top in tops), colour)


def _bridge(chance: Random) -> str:
    x, top, paint = (
        chance.randint(14, 40),
        chance.randint(16, 30),
        chance.choice(("#c8402e", "#a33327", "#e05a33")),
    )
    hangers = "".join(
        f"M{x + step} 58V{top + (52 - top) * step * (62 - step) // 961}" for step in range(8, 60, 8)
    )
    cable = f"M{x - 44} 56Q{x - 14} 50 {x} {top}q31 {2 * (52 - top)} 62 0Q{x + 76} 50 {x + 106} 56"
    frame = f"M0 58h120M{x} {top - 2}V74M{x + 62} {top - 2}V74"
    return (
        _hill(chance, 54, "#6f9688")
        + _water(chance, 67)
        + _line(cable + hangers, paint, 0.8)
        + _line(frame, paint, 3)
    )


def _beach(chance: Random) -> str:
    x = chance.randint(22, 98)
    leaves = "".join(f"M{x} 32q{dx // 2} {dy - 14} {dx} {dy}q{-dx // 2} -8 {-dx} {-dy}" for dx, dy in _FRONDS)
    palm = _line(f"M{x - 6} 82q-1-28 6-50", "#8a5a33", 3) + _shape(leaves, "#23804d")
    return _water(chance, 50, "#22b1c4") + _hill(chance, 72, "#f3dda6") + palm


def _sunset(chance: Random) -> str:
    clouds = "".join(f"M{chance.randint(-10, 90)} {y}h{chance.randint(20, 45)}" for y in (18, 27, 35))
    return _line(clouds, "#fff3", 3) + _water(chance, 58, "#4a3a73")


def _mountain(chance: Random) -> str:
    x = chance.randint(35, 85)
    return (
        _peak(x - 38, 34, "#8497b5")
        + _peak(x + 36, 30, "#8497b5")
        + _peak(x, 14, "#55688a")
        + _hill(chance, 78, "#eef4fa")
    )


def _lake(chance: Random) -> str:
    canoe = _shape(f"M{chance.randint(15, 80)} 74q11 8 22 0", "#d9482f")
    return (
        _peak(chance.randint(30, 90), 16, "#6b7fa0")
        + _firs(chance, 46, 6, "#2b6650")
        + _water(chance, 60, "#36a3ab")
        + canoe
    )


def _forest(chance: Random) -> str:
    return _firs(chance, 28, 12, "#86b39c") + _hill(chance, 62, "#5d9470") + _firs(chance, 38, 17, "#215640")


def _flower(chance: Random) -> str:
    heads = [(x + chance.randint(0, 8), chance.randint(34, 60)) for x in range(8, 112, 19)]
    cups = "".join(f"M{x - 6} {y - 9}l4 4 2-5 2 5 4-4q1 14-6 14t-6-14" for x, y in heads)
    stems = _line("".join(f"M{x} {y}V90" for x, y in heads), "#2c7340", 1.5)
    return (
        _hill(chance, 66, "#7dbb62") + stems + _shape(cups, chance.choice(("#e5364b", "#f5b82e", "#e062a8")))
    )


def _city(chance: Random) -> str:
    roofs = [(x, chance.randint(24, 60)) for x in range(2, 120, 17)]
    windows = "".join(f"M{x + 4} {y + 4}V88M{x + 10} {y + 4}V88" for x, y in roofs)
    lights = _line(windows, chance.choice(("#ffd873", "#ff8ad1")), 2).replace(
        "/>", " stroke-dasharray='2 4 2 9'/>"
    )
    return _shape("".join(f"M{x} {y}h14V90h-14" for x, y in roofs), "#141830") + lights


def _dog(chance: Random) -> str:
    x, coat = chance.randint(30, 62), chance.choice(("#c98a45", "#f1e3c8", "#7a5236"))
    body = f"M{x} 56l-8-11 3-1 10 9h21l3-13q7-5 12 1l8 3q0 6-11 7l-3 12v17h-5l-2-13h-17l-4 13h-5"
    face = _shape(f"M{x + 29} 39q-6 8-2 13 7-3 6-13", "#3d2a1c") + _disc(x + 38, 43, 1, "#222")
    return _hill(chance, 58, "#6db55a") + _shape(body, coat) + face + _disc(x + 52, 78, 3, "#e5364b")


def _desert(chance: Random) -> str:
    return _hill(chance, 48, "#f0c682") + _hill(chance, 60, "#e0a257") + _hill(chance, 74, "#c47d3b")


def _lighthouse(chance: Random) -> str:
    x = chance.randint(28, 92)
    tower = _shape(f"M{x - 4} 28h8l3 42h-14", "#fff") + _shape(f"M{x - 3} 22h6v6h-6", "#ffe27a")
    stripes = _shape(f"M{x - 6} 22l6-6 6 6M{x - 5} 38h10v8h-10M{x - 6} 54h12v8h-12", "#d23f31")
    return _water(chance, 58) + tower + stripes + _shape(f"M{x - 44} 90l14-14 18-8h26l20 11 10 11", "#565b66")


_FRONDS = ((-24, 6), (24, 8), (-17, -7), (18, -6), (-14, 16), (13, 17))
_PAINTERS: dict[str, Callable[[Random], str]] = {
    paint.__name__.lstrip("_"): paint
    for paint in (
        _bridge,
        _beach,
        _sunset,
        _mountain,
        _lake,
        _forest,
        _flower,
        _city,
        _dog,
        _desert,
        _lighthouse,
    )
}
