"""Whether a row that stands where a header or a title would may be a comment instead."""

import re
from typing import NamedTuple

from hatefilter.formats import looks
from hatefilter.records import names
from hatefilter.records.platforms import about
from hatefilter.records.prose import is_code, is_free_text, is_prose

_KNOWN_NAMES = {*names.TEXT_NAMES, *names.WORDED, "name", "email"}
_TO_THE_READER = re.compile(r"\b(?:please|your?|us)\b", re.IGNORECASE)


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

    @property
    def is_statement_above_prose(self) -> bool:
        """A form's statements are to be rated, so their columns hold no prose."""
        is_statement = looks.has_clause(self.name) and not _TO_THE_READER.search(self.name)
        return is_statement and is_free_text(self.cells)


class FirstRow:
    def __init__(self, cells: list[str], below: list[list[str]]) -> None:
        self._columns = [
            _Column(name.strip(), looks.filled_cells(below, at)) for at, name in enumerate(cells)
        ]
        self._is_widest = bool(below) and all(len(row) < len(cells) for row in below)

    def may_be_a_record(self) -> bool:
        columns, header = self._columns, [column.name for column in self._columns]
        sentences = [
            column
            for column in columns
            if looks.is_sentence(column.name) and not looks.is_prompt(column.name)
        ]
        has_number = any(map(looks.is_number, header))
        # Whatever its other cells say: a header without a line end runs into the first record.
        if sentences and (has_number or self._is_widest):
            return True
        texts = [name for name, cells in columns if is_free_text(cells)]
        if any(names.simplify(name) in names.TEXT_NAMES for name in texts):
            return False
        if labels := [column for column in columns if column.is_word_above_numbers]:
            # A record may have one word in the place of a number, but not two, nor "Timestamp".
            is_sure = len(labels) > 1 or labels[0].has_known_name
            return any(
                column.name[-1] in ".!" and (column.is_statement_above_prose or not is_sure)
                for column in sentences
            )
        is_named = any(names.is_text(column.name) and column.has_known_name for column in columns)
        if sentences or (has_number and not is_named):
            return True
        if any(column.has_known_name for column in columns):
            return False
        if len(columns) > 1 and any(column.is_like_its_cells for column in columns):
            return True
        if not any(map(str.isalnum, "".join(header))):  # a rule, as tops a transcript
            return True
        if not all(map(_is_name, texts if len(columns) > 1 else header)):
            return True
        return any(map(is_prose, header)) and not any(map(names.is_text, texts))

    def may_have_a_comment_in(self, title: list[str]) -> bool:
        """The surer the header, the more may pass for a title above it."""
        if any(map(looks.is_sentence, title)):
            return True
        return any(map(is_prose, title)) and not any(
            column.is_word_above_numbers or column.has_known_name or names.is_text(column.name)
            for column in self._columns
        )


def _is_name(cell: str) -> bool:
    """One word, or two such as `Comment Text`."""
    return len(cell.split()) <= 1 + (names.rank(cell) is not None)
