"""The columns that a table's records share, and how the table was saved."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property


@dataclass(frozen=True)
class Table:
    header: list[str]
    delimiter: str
    lines_before_rows: int
    sample: list[list[str]]
    line_end: str = "\n"
    wants_bom: bool = False

    @cached_property
    def keys(self) -> list[str]:
        """A distinct name for each column."""
        return distinct(
            name if name.strip() else f"column_{at}" for at, name in enumerate(self.header, 1)
        )

    def fields_of(self, cells: list[str]) -> dict[str, str]:
        """Leaves out only blank cells of columns without a name."""
        columns = zip(self.keys, self.header, cells, strict=True)
        return {key: cell for key, name, cell in columns if cell or name.strip()}


def distinct(labels: Iterable[str]) -> list[str]:
    """Repeats get `_2`, `_3` and so on."""
    taken: dict[str, None] = {}
    for label in labels:
        name, repeat = label, 1
        while name in taken:
            repeat += 1
            name = f"{label}_{repeat}"
        taken[name] = None
    return list(taken)
