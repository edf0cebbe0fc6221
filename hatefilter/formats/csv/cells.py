"""Columns of text as CSV cells. Strangers write them and spreadsheets open them."""

import re
from collections.abc import Sequence

_FORMULA_STARTS = frozenset("=+-@＝＋－＠\t\r\n")
_PLAIN_NUMBER = re.compile(r"[+-](?:\d+(?:[.,]\d+)*|[.,]\d+)(?:[eE][+-]?\d+)?", re.ASCII)
# A spreadsheet splits at its own country's separator, which may not be ours, even within quotes.
# Smileys, mentions and plain numbers compute nothing.
_FORMULA = r"[=＝]|[+\-＋－][\w.]{1,64}[-+*/^&(|!]|[@＠][\w.]{1,64}[(|]"
_FORMULA_AFTER = {separator: re.compile(f"{separator}(?={_FORMULA})") for separator in ",;\t"}


def defuse(cell: str) -> str:
    """So that it cannot run as a formula."""
    if cell[:1] not in _FORMULA_STARTS or _PLAIN_NUMBER.fullmatch(cell):
        return cell
    is_mention = cell[0] == "@" and "(" not in cell and "|" not in cell
    return cell if is_mention else f"'{cell}"


def printed(column: Sequence[str], delimiter: str, is_raw: bool) -> Sequence[str]:
    """Most columns need no change, which a few searches of all their cells at once can tell."""
    whole = "".join(column)
    if not is_raw and any(sign in whole for sign in _FORMULA_STARTS):
        column = [defuse(cell) if cell[:1] in _FORMULA_STARTS else cell for cell in column]
        for separator, formula in _FORMULA_AFTER.items():
            if separator != delimiter and separator in whole and formula.search(whole):
                column = [
                    formula.sub(f"{separator}'", cell) if separator in cell else cell
                    for cell in column
                ]
        whole += "'"
    if not any(mark in whole for mark in f'{delimiter}"\r\n'):
        return column
    return [
        '"' + cell.replace('"', '""') + '"'
        if delimiter in cell or '"' in cell or "\n" in cell or "\r" in cell
        else cell
        for cell in column
    ]
