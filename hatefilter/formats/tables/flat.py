"""Records of any input as rows under flat, named columns, for the writers of tables."""

import math
from collections.abc import Iterator
from decimal import Decimal
from typing import TypeAlias

from hatefilter.errors import OutputError
from hatefilter.formats.fields import Selection
from hatefilter.formats.json.raw import pairs, parse
from hatefilter.formats.options import WriteOptions
from hatefilter.records import limits
from hatefilter.records.results import Results
from hatefilter.records.table import MOST_COLUMNS, TOO_WIDE, Table, distinct
from hatefilter.streams.encoding import decode

# Text; null; or the JSON of a number, a truth value, an array or an empty object.
Cell: TypeAlias = str | bytes | None
EXACT_IN_A_FLOAT = 15  # digits


class FlatColumns:
    """The records' own columns. Any JSON record, and any further table, may add some."""

    def __init__(self, options: WriteOptions) -> None:
        self._dropped_among = options.dropped_among
        self._selection = Selection(options)
        self._labels: dict[str, str] = {}
        self._source = ""
        self._name_lengths = 0
        self.kept: dict[str, int] | None = None  # of the present table: its column for each key

    def begin(self, name: str, table: Table | None) -> None:
        self._source, self.kept = name, None
        if table:
            columns = self._selection.columns(name, table)
            labels = [table.header[at] for at in columns]
            # Tables spell one column in several ways, and the first spelling stays.
            spelled = {key.strip().casefold(): key for key in self._labels}
            keys = distinct(
                label if label in self._labels else spelled.get(label.strip().casefold(), label)
                for label in labels
            )
            self.kept = dict(zip(keys, columns, strict=True))
            for key, label in zip(keys, labels, strict=True):
                self._add(key, label)

    def rows(self, results: Results) -> list[dict[str, Cell]]:
        """Each record's cells by key. A record lacks the keys of fields that it does not have."""
        if self.kept is None:
            return list(map(self._flattened, self._selection.objects(results)))
        kept = self.kept.items()
        return [{key: cells[at] for key, at in kept} for cells in results.batch.data]

    @property
    def labels(self) -> dict[str, str]:
        """The header's cell for each key so far, in order. Keys are distinct; cells may not be."""
        return {
            key: self._labels[key] for key in sorted(self._labels, key=self._selection.place_of)
        }

    def finish(self) -> None:
        """Refuses a name in `--fields` that no record had."""
        self._selection.check()

    def _flattened(self, raw: bytes) -> dict[str, Cell]:
        names, cells, name_lengths = [], [], 0
        for name, cell in _flatten(raw):
            names.append(name)
            cells.append(cell)
            name_lengths += len(name)
            self._check_size(len(names), name_lengths)
        dropped = self._dropped_among(names)
        row = {
            key: cell
            for key, name, cell in zip(distinct(names), names, cells, strict=True)
            if name not in dropped
        }
        if not row.keys() <= self._labels.keys():
            for key in row:
                self._add(key, key)
        return row

    def _add(self, key: str, label: str) -> None:
        if key not in self._labels:
            self._labels[key] = label
            self._name_lengths += len(label)
            self._check_size(len(self._labels), self._name_lengths)

    def _check_size(self, columns: int, name_lengths: int) -> None:
        if columns > MOST_COLUMNS or name_lengths > limits.RECORD_BYTES:
            need = TOO_WIDE if columns > MOST_COLUMNS else f"a header {limits.TOO_LARGE}"
            raise OutputError(
                f"{self._source}: its fields need {need}. "
                "Choose some with --fields, or use --to jsonl."
            )


def cell_text(cell: Cell) -> str:
    """Numbers stay digit for digit."""
    return decode(cell) if isinstance(cell, bytes) else cell or ""


def _flatten(raw: bytes, prefix: str = "") -> Iterator[tuple[str, Cell]]:
    """Objects become dotted names."""
    for key, value in pairs(raw):
        if value.startswith(b'"'):
            yield prefix + key, parse(value)
        elif value.startswith(b"{") and b":" in value:
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, None if value == b"null" else value


def fits_a_float(number: bytes) -> bool:
    """Whether the nearest float, printed with as many digits or with the fewest, is the same."""
    if len(number) <= EXACT_IN_A_FLOAT and b"e" not in number.lower():
        return True
    nearest = float(number)
    if not nearest or math.isinf(nearest):
        return not number.lower().partition(b"e")[0].strip(b"-0.")
    exact = Decimal(number.decode())
    digits = len(exact.as_tuple().digits)
    return exact in (Decimal(repr(nearest)), Decimal(f"{nearest:.{digits}g}"))
