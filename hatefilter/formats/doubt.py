"""Whether a row that stands where a header or a title would may be a comment instead."""

from typing import NamedTuple

from hatefilter.formats import looks
from hatefilter.records import names
from hatefilter.records.platforms import about
from hatefilter.records.prose import is_code

_KNOWN_NAMES = {*names.TEXT_NAMES, *names.WORDED, "name", "email"}


class _Column(NamedTuple):
    name: str
    cells: list[str]

    @property
    def is_word_above_numbers(self) -> bool:
        is_word = self.name[:1].isalpha() and not any(map(str.isdigit, self.name))
        return is_word and not is_code(self.name) and looks.are_numbers(self.cells)

    @property
    def is_like_its_cells(self) -> bool:
        """As in a column that says "post" or "comment"."""
        like = _KNOWN_NAMES if self.name.casefold() in _KNOWN_NAMES else {self.name.casefold()}
        return 2 * sum(cell.casefold() in like for cell in self.cells) > len(self.cells)

    @property
    def has_known_name(self) -> bool:
        is_known = names.simplify(self.name) in _KNOWN_NAMES or any(about({self.name: self.name}))
        return is_known and not self.is_like_its_cells


class FirstRow:
    def __init__(self, cells: list[str], below: list[list[str]]) -> None:
        self._columns = [
            _Column(name.strip(), looks.filled_cells(below, at)) for at, name in enumerate(cells)
        ]
        self._is_widest = bool(below) and all(len(row) < len(cells) for row in below)

    def may_be_a_record(self) -> bool:
        columns, header = self._columns, [column.name for column in self._columns]
        # A form's header asks questions and gives orders, but makes no statements.
        sentences = [name for name in header if looks.is_sentence(name) and name[-1] not in "?:"]
        has_number = any(map(looks.is_number, header))
        # Whatever its other cells say: a header without a line end runs into the first record.
        if sentences and (has_number or self._is_widest):
            return True
        texts = [name for name, cells in columns if looks.is_free_text(cells)]
        if any(names.simplify(name) in names.TEXT_NAMES for name in texts):
            return False
        if any(column.is_word_above_numbers for column in columns):
            return any(name[-1] in ".!" for name in sentences)
        is_named = any(names.is_text(column.name) and column.has_known_name for column in columns)
        if sentences or (has_number and not is_named):
            return True
        if any(column.has_known_name for column in columns):
            return False
        if len(columns) > 1 and any(column.is_like_its_cells for column in columns):
            return True
        if not all(map(_is_name, texts if len(columns) > 1 else header)):
            return True
        return any(map(looks.is_phrase, header)) and not any(map(names.is_text, texts))

    def may_have_a_comment_in(self, title: list[str]) -> bool:
        """The surer the header, the more may pass for a title above it."""
        if any(map(looks.is_sentence, title)):
            return True
        return any(map(looks.is_phrase, title)) and not any(
            column.is_word_above_numbers or column.has_known_name or names.is_text(column.name)
            for column in self._columns
        )


def _is_name(cell: str) -> bool:
    """One word, or two such as `Comment Text`."""
    return len(cell.split()) <= 1 + (names.rank(cell) is not None)
