"""Read a rules file. Any fault is named with its rule and its line."""

import os
import re
import tomllib
from codecs import BOM_UTF16_LE
from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any, NamedTuple

from hatefilter.errors import UsageError
from hatefilter.rules.patterns import Pattern
from hatefilter.rules.rule import Rule

MOST_BYTES, MOST_RULES, LONGEST_PHRASE = 1 << 20, 2000, 500
KINDS, KEYS = ("block", "allow"), ("name", "words", "pattern", "field")
_POSITION = re.compile(r" \(at (?:line (\d+), column \d+|end of document)\)")
_WILDCARD = re.compile(r"\*\w[^*]*\*?|[^*]*\w\*")

_HEADER = re.compile(
    r"""\s*\[\[?\s*(?:["']([\w -]+)["']\s*\]\]|([\w. -]*[\w.-])\s*\]\]?)\s*(?:#|$)"""
)
_KEY = re.compile(r"""\s*["']?([\w-]+)["']?\s*=\s*(?:(["'])(.*?)\2)?""")


class _FaultError(Exception):
    def __init__(self, message: str, key: str | None = None) -> None:
        self.message, self.key = message, key


def read_rules(path: str | os.PathLike[str]) -> tuple[Rule, ...]:
    text = _text_of(path)
    outline = Outline(text)
    rules: dict[str, Rule] = {}
    for kind, tables in _parsed(path, text, outline).items():
        if kind.lower() not in KINDS:
            raise UsageError(
                f"{path}: line {outline.line_of(kind)}: {kind!r} is no kind of rule. "
                "Begin each rule with [[block]] or [[allow]]."
            )
        for number, table in enumerate(tables if isinstance(tables, list) else [tables]):
            if len(rules) == MOST_RULES:
                raise UsageError(
                    f"{path}: more than the limit of {MOST_RULES:,} rules. "
                    "One rule can hold many words."
                )
            given = (
                {key.lower(): each for key, each in table.items()}
                if isinstance(table, dict)
                else {}
            )
            try:
                if not isinstance(table, dict):
                    raise _FaultError(f"begin it with a line [[{kind}]], then its name and words")
                rule = _rule(kind.lower() == "block", given)
                if rules.setdefault(rule.name, rule) is not rule:
                    raise _FaultError("another rule has this name. Give each its own", "name")
            except _FaultError as fault:
                line = outline.line_of(kind, number, fault.key)
                label = repr(given["name"]) if given.get("name") else f"{kind} {number + 1}"
                raise UsageError(f"{path}: line {line}: rule {label}: {fault.message}.") from None
    return tuple(rules.values())


def _text_of(path: str | os.PathLike[str]) -> str:
    try:
        with open(path, "rb") as file:
            content = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}. Check the path of the rules.") from None
    if len(content) > MOST_BYTES:
        raise UsageError(f"{path}: larger than the limit of {MOST_BYTES >> 20} MB for rules.")
    try:
        return content.decode("utf-16" if content.startswith(BOM_UTF16_LE) else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise UsageError(f"{path}: line {line} is not UTF-8. Save the file as UTF-8.") from None


def _parsed(path: str | os.PathLike[str], text: str, outline: "Outline") -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise UsageError(f"{path}: nested too deeply to be a rules file.") from None
    except ValueError as error:
        position = _POSITION.search(str(error))
        line = int(position[1]) if position and position[1] else outline.last_line
        name = outline.name_around(line)
        cause = _POSITION.sub("", str(error))
        remedy = (
            "Put a pattern in 'single quotes', where a backslash stays as it is"
            if "\\" in outline.text_of(line)
            else "Check the brackets and commas, and that each text is in straight quotes"
        )
        where = f"line {line}: rule {name!r}" if name else f"line {line}"
        raise UsageError(f"{path}: {where}: not valid TOML ({cause}). {remedy}.") from None


def _rule(blocks: bool, given: dict[str, Any]) -> Rule:
    for key in given:
        if key not in KEYS:
            (nearest,) = get_close_matches(key, KEYS, 1, cutoff=0)
            raise _FaultError(f"{key!r} is unknown. The nearest key is {nearest!r}", key)
    for key in ("name", "pattern", "field"):
        if key in given and not (isinstance(given[key], str) and given[key].strip()):
            raise _FaultError(f"its {key} must be one text in quotes, and not blank", key)
    if "name" not in given:
        raise _FaultError('it has no name. Add one, as in name = "gift scam"')
    if ("words" in given) == ("pattern" in given):
        raise _FaultError("give it either words or a pattern, and not both")
    if "pattern" in given and (fault := Pattern(given["pattern"]).fault()):
        raise _FaultError(f"its pattern {fault}", "pattern")
    words = _words(given["words"]) if "words" in given else ()
    return Rule(
        name=given["name"],
        blocks=blocks,
        words=words,
        pattern=given.get("pattern"),
        field=given.get("field"),
    )


def _words(given: object) -> tuple[str, ...]:
    """Ids and switches may come without quotes."""
    listed: Iterable[object] = given if isinstance(given, list) else [given]
    words = tuple(str(each).strip() if isinstance(each, str | int) else "" for each in listed)
    if not words or not all(words):
        raise _FaultError(
            'its words must be a list such as ["one", "two words"], none blank', "words"
        )
    if max(map(len, words)) > LONGEST_PHRASE:
        raise _FaultError(f"a phrase is over the limit of {LONGEST_PHRASE} characters", "words")
    # Chat bots' lists have wildcards, which here would match nothing, in silence.
    if starred := next(filter(_WILDCARD.fullmatch, words), None):
        raise _FaultError(
            f"{starred!r} has a wildcard, which words do not take. Use a pattern, with \\w* for "
            "any letters or \\* for a star",
            "words",
        )
    return words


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
