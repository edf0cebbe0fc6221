"""Where the rules lie in their file, which `tomllib` does not tell."""

import re
from typing import NamedTuple

_HEADER = re.compile(
    r"""\s*\[\[?\s*(?:["']([\w -]+)["']\s*\]\]|([\w. -]*[\w.-])\s*\]\]?)\s*(?:#|$)"""
)
_KEY = re.compile(r"""\s*["']?([\w-]+)["']?\s*=\s*(?:(["'])(.*?)\2)?""")


class _Section(NamedTuple):
    kind: str
    line: int
    keys: dict[str, int]  # their lines
    values: dict[str, str | None]


class Outline:
    def __init__(self, text: str) -> None:
        self._lines = text.rstrip().split("\n")
        self.last_line = len(self._lines)
        self._sections = [_Section("", 1, {}, {})]
        for number, line in enumerate(map(str.strip, self._lines), 1):
            if header := _HEADER.match(line):
                self._sections.append(_Section(header[1] or header[2], number, {}, {}))
            elif key := _KEY.match(line):
                self._sections[-1].keys.setdefault(key[1].lower(), number)
                self._sections[-1].values.setdefault(key[1].lower(), key[3])

    def line_of(self, kind: str, number: int = 0, key: str | None = None) -> int:
        """Of a key in that table of its kind, or else of the table."""
        tables = [each for each in self._sections if each.kind.partition(".")[0] == kind]
        if number >= len(tables):  # written inline
            return self._sections[0].keys.get(kind.lower(), 1)
        return tables[number].keys.get(key or "", tables[number].line)

    def name_around(self, line: int) -> str | None:
        return [each for each in self._sections if each.line <= line][-1].values.get("name")

    def text_of(self, line: int) -> str:
        return "".join(self._lines[line - 1 : line])
