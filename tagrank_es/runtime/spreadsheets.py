"""Users' text in cells that a spreadsheet may open."""

import re

# A spreadsheet set to another delimiter starts cells in mid-text, so look after each delimiter too.
_BEFORE = r"""(?:^{0}(?={1}[\s"]*+[-+=@＝＋－＠])|(?<=[,;\t\r\n]){0}(?={1}"*+[-+=@＝＋－＠]))"""
_FORMULA = re.compile(_BEFORE.format("", ""))
_FORMULA_OR_GUARD = re.compile(_BEFORE.format("", "'*+"))
_GUARD = re.compile(_BEFORE.format("'", "'*+"))


def formula_safe(cell: str, *, reversible: bool = False) -> str:
    """With an apostrophe before whatever could run as a formula.

    If `reversible`, such an apostrophe of the user's own gets one more, so that it can be told from ours.
    """
    return (_FORMULA_OR_GUARD if reversible else _FORMULA).sub("'", cell)


def from_formula_safe(cell: str) -> str:
    return _GUARD.sub("", cell)
