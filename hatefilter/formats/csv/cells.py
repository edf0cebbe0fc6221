"""Columns of text as CSV cells. Strangers write them and spreadsheets open them."""

import re
from collections.abc import Sequence
from operator import ne

_FORMULA_STARTS = frozenset("=+-@＝＋－＠\t\r\n")
# A plain number, or one word such as the id -wnr-, on which other tables are joined.
_CALLS_NOTHING = re.compile(r"(?a:[+-](?:\d+(?:[.,]\d+)*|[.,]\d+)(?:[eE][+-]?\d+)?)|-[\w-]*")
# A spreadsheet splits at its own country's separator, which may not be ours, even within quotes.
# Smileys, mentions and plain numbers compute nothing.
_FORMULA = r"[=＝]|[+\-＋－][\w.]{1,64}[-+*/^&(|!]|[@＠][\w.]{1,64}[(|]"
_FORMULA_AFTER = {separator: re.compile(f"{separator}(?={_FORMULA})") for separator in ",;\t"}


def defuse(cell: str) -> str:
    """So that it cannot run as a formula."""
    if cell[:1] not in _FORMULA_STARTS or _CALLS_NOTHING.fullmatch(cell):
        return cell
    is_mention = cell[0] == "@" and "(" not in cell and "|" not in cell
    return cell if is_mention else f"'{cell}"


def defused(column: Sequence[str], delimiter: str) -> tuple[Sequence[str], int]:
    """And how many cells changed. A few searches of them all at once tell that most need not."""
    whole = "".join(column)
    if not any(sign in whole for sign in _FORMULA_STARTS):
        return column, 0
    safe = [defuse(cell) if cell[:1] in _FORMULA_STARTS else cell for cell in column]
    for separator, formula in _FORMULA_AFTER.items():
        if separator != delimiter and separator in whole and formula.search(whole):
            safe = [
                formula.sub(f"{separator}'", cell) if separator in cell else cell for cell in safe
            ]
    return safe, sum(map(ne, column, safe))


def quoted(column: Sequence[str], delimiter: str) -> Sequence[str]:
    whole = "".join(column)
    if not any(mark in whole for mark in f'{delimiter}"\r\n'):
        return column
    return [
        '"' + cell.replace('"', '""') + '"'
        if delimiter in cell or '"' in cell or "\n" in cell or "\r" in cell
        else cell
        for cell in column
    ]
