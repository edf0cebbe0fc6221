"""The columns that a table's records share, and how the table was saved."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

MOST_COLUMNS = 5_000
TOO_WIDE = f"more than the limit of {MOST_COLUMNS:,} columns"
# A few bytes of input can make a row of thousands of empty cells, so bytes bound no memory.
CELLS_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class Table:
    header: list[str]
    delimiter: str
    lines_before_rows: int
    sample: list[list[str]]
    line_end: str = "\n"
    wants_bom: bool = False
    is_spaced: bool = False  # a space follows each delimiter, and is no part of the cell

    @cached_property
    def keys(self) -> list[str]:
        """A distinct name for each column."""
        return distinct(
            name if name.strip() else numbered_name(at) for at, name in enumerate(self.header)
        )

    def fields_of(self, cells: list[str]) -> dict[str, str]:
        """Leaves out only blank cells of columns without a name."""
        columns = zip(self.keys, self.header, cells, strict=True)
        return {key: cell for key, name, cell in columns if cell or name.strip()}


def numbered_name(column: int) -> str:
    return f"column_{column + 1}"


def distinct(labels: Iterable[str]) -> list[str]:
    """Repeats get `_2`, `_3` and so on."""
    last_repeat: dict[str, int] = {}
    for label in labels:
        name = label
        while name in last_repeat:
            last_repeat[label] += 1
            name = f"{label}_{last_repeat[label]}"
        last_repeat[name] = 1
    return list(last_repeat)
