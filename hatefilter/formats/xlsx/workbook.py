"""A workbook's sheets as streams of rows.

openpyxl reads the package and its sheets' names. Its own row reader holds every shared string and
style in memory, and gives nothing for a formula without a stored value, as a comment that opens
with `=` becomes under pandas. So those are streamed here.
"""

import re
import struct
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from typing import IO, Any, NamedTuple
from xml.etree.ElementTree import Element

from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format, is_timedelta_format
from openpyxl.utils.cell import column_index_from_string
from openpyxl.utils.datetime import from_excel
from openpyxl.utils.escape import unescape
from openpyxl.xml.constants import ARC_STYLE, SHARED_STRINGS

from hatefilter.errors import HatefilterError, InputError
from hatefilter.formats.origin import Allowance, ContainerError, spooling, temporary_file
from hatefilter.formats.xml import elements, local_name
from hatefilter.formats.zipped import member_blocks, open_zip
from hatefilter.records import limits
from hatefilter.records.table import MOST_COLUMNS, TOO_WIDE

Values = list[Any]  # text, numbers, truth values, dates and times; None for an empty cell
_SPAN = struct.Struct("QQ")
_MOST_STYLES, _LONGEST_NAME = 65_536, 255  # Excel allows no more
# The built-in formats of Chinese, Japanese, Korean and Thai, which openpyxl lacks.
_LOCAL_TIMES = dict.fromkeys([*range(27, 37), *range(50, 59), *range(71, 82)], "d") | {79: "[h]"}
_TO_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


class Sheet(NamedTuple):
    title: str
    part: str


class Workbook:
    def __init__(self, file: IO[bytes], allowance: Allowance, stack: ExitStack) -> None:
        self._allowance = allowance
        self._archive = stack.enter_context(open_zip(file, allowance))
        if not any(name.startswith("xl/") for name in self._archive.namelist()):
            raise InputError("this Office file is no workbook (xlsx). Give JSONL, JSON or CSV.")
        with _naming_damage(), warnings.catch_warnings():
            # The filters hold for all threads, and the caller's may be warning of a lost record.
            warnings.filterwarnings("ignore", module="openpyxl")
            package: Any = ExcelReader(file, read_only=True, keep_links=False)
            package.archive.read = self._whole_part
            package.read_manifest()
            package.read_workbook()
            self._epoch = package.wb.epoch
            self._is_time_span = self._time_styles()
            # With charts and other kinds, and sheets that are linked but missing from the list.
            linked = {
                key for key, link in package.parser.rels.items() if link.Type.endswith("worksheet")
            }
            listed = [sheet.id for sheet in package.parser.sheets]
            self.sheet_count = len(listed) + len(linked.difference(listed))
            # Hidden ones too.
            self.sheets = [
                Sheet(sheet.name[:_LONGEST_NAME], link.target)
                for sheet, link in package.parser.find_sheets()
                if link.Type.endswith("worksheet")
            ]
            if not self.sheets:
                raise ValueError
            strings = package.package.find(SHARED_STRINGS)
            self._strings = _SharedStrings(stack)
            if strings:
                self._strings.fill(self._elements(strings.PartName[1:], "si"))

    def rows(self, sheet: Sheet) -> Iterator[tuple[int, Values]]:
        """Those with any value, by number."""
        number = 0
        with _naming_damage():
            for row in self._elements(sheet.part, "sheetData", "row"):
                number = max(number + 1, int(float(row.get("r", 0))))
                if values := self._values_in(row):
                    yield number, values

    def _values_in(self, row: Element) -> Values:
        values: Values = []
        column = 0
        for cell in row:
            letters = cell.get("r", "").rstrip("0123456789")
            column = column_index_from_string(letters) if letters else column + 1
            if len(cell) and (value := self._value_of(cell)) not in (None, ""):
                if column > MOST_COLUMNS:
                    raise InputError(f"it has {TOO_WIDE}. Export fewer.")
                values += [None] * (column - len(values))
                if values[column - 1] is not None:
                    raise ValueError
                values[column - 1] = value
        if sum(len(value) for value in values if isinstance(value, str)) > limits.RECORD_BYTES:
            raise InputError(f"a row is {limits.TOO_LARGE}.")
        return values

    def _value_of(self, cell: Element) -> Any:
        parts = {local_name(part.tag): part for part in cell}
        if "is" in parts:
            return _text_in(parts["is"])
        stored, kind = parts["v"].text if "v" in parts else None, cell.get("t", "n")
        if not stored:
            is_uncomputed = "f" in parts and parts["f"].text and kind != "str"
            return unescaped(f"={parts['f'].text}") if is_uncomputed else None
        if kind == "s":
            text = self._strings.at(int(stored))
            self._allowance.spend_bytes(len(text))  # one string may fill every cell
            return text
        if kind == "b":
            return stored.strip() in ("1", "true")
        return self._number(stored, int(cell.get("s") or 0)) if kind == "n" else unescaped(stored)

    def _number(self, stored: str, style: int) -> Any:
        with suppress(ValueError, OverflowError):
            number = int(stored) if stored.lstrip("-").isdecimal() else float(stored)
            if style not in self._is_time_span:
                return number
            return from_excel(number, self._epoch, timedelta=self._is_time_span[style])
        return stored

    def _time_styles(self) -> dict[int, bool]:
        """For each style that makes a number a time: whether it is a span of time."""
        if ARC_STYLE not in self._archive.namelist():
            return {}
        codes = {str(number): code for number, code in (_LOCAL_TIMES | BUILTIN_FORMATS).items()}
        for each in islice(self._elements(ARC_STYLE, "numFmts", "numFmt"), _MOST_STYLES):
            codes[each.get("numFmtId", "")] = each.get("formatCode", "")[:_LONGEST_NAME]
        times = {
            key: is_timedelta_format(code) for key, code in codes.items() if is_date_format(code)
        }
        styles = islice(self._elements(ARC_STYLE, "cellXfs", "xf"), _MOST_STYLES)
        keys = (style.get("numFmtId", "") for style in styles)
        return {at: times[key] for at, key in enumerate(keys) if key in times}

    def _elements(self, part: str, *below_root: str) -> Iterator[Element]:
        wanted = list(below_root)
        blocks = member_blocks(self._archive, self._archive.getinfo(part), self._allowance)
        for found in elements(blocks, lambda path: path[1:] == wanted):
            if not found.is_whole:
                raise InputError(f"a row or cell is {limits.TOO_LARGE}.")
            yield found.element

    def _whole_part(self, name: str) -> bytes:
        info = self._archive.getinfo(name)
        if info.file_size > limits.RECORD_BYTES:
            raise ContainerError(f"its part {name} is {limits.TOO_LARGE}. Save the sheet as CSV.")
        return b"".join(member_blocks(self._archive, info, self._allowance))


class _SharedStrings:
    """Excel keeps all of a workbook's text in one list, which waits here in temporary files."""

    def __init__(self, stack: ExitStack) -> None:
        self._texts = stack.enter_context(temporary_file())
        self._spans = stack.enter_context(temporary_file())

    def fill(self, strings: Iterator[Element]) -> None:
        with spooling():
            for string in strings:
                content = _text_in(string).encode()
                self._spans.write(_SPAN.pack(self._texts.tell(), len(content)))
                self._texts.write(content)

    def at(self, index: int) -> str:
        self._spans.seek(index * _SPAN.size)
        start, size = _SPAN.unpack(self._spans.read(_SPAN.size))
        self._texts.seek(start)
        return self._texts.read(size).decode()


def _text_in(string: Element) -> str:
    """Plain, or in runs of rich text. A guide to pronunciation (`rPh`) is no part of it."""
    runs = [part for part in string if local_name(part.tag) == "r"]
    pieces = (piece for run in (string, *runs) for piece in run if local_name(piece.tag) == "t")
    return unescaped("".join(piece.text or "" for piece in pieces))


@contextmanager
def _naming_damage() -> Iterator[None]:
    try:
        yield
    except (HatefilterError, MemoryError):
        raise
    except Exception as error:  # openpyxl has no class for its errors
        raise InputError(
            "the workbook (xlsx) is damaged, or of a kind that hatefilter does not read. "
            "Open it, and save it as an Excel workbook or as CSV UTF-8."
        ) from error


def escaped(text: str) -> str:
    return _TO_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def unescaped(text: str) -> str:
    if "_x" not in text:
        return text
    halves: str = unescape(text)
    return halves.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
