"""Users' text in cells that a spreadsheet may open."""

import re

# A spreadsheet set to another delimiter starts cells in mid-text, so look after each delimiter too.
_FORMULA = re.compile(r"""^(?=[\s"]*+[-+=@＝＋－＠])|(?<=[,;\t\r\n])(?="*+[-+=@＝＋－＠])""")
_APOSTROPHE = re.compile(r"(?<![^,;\t\r\n])'")


def formula_safe(cell: str, *, reversible: bool = False) -> str:
    """With an apostrophe before whatever could run as a formula.

    If `reversible`, the user's own apostrophes in such places are doubled, so that they outlast ours.
    """
    return _FORMULA.sub("'", _APOSTROPHE.sub("''", cell) if reversible else cell)


def from_formula_safe(cell: str) -> str:
    return _APOSTROPHE.sub("", cell)
