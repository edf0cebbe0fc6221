"""Load a source's files into SQLite, and run its query on them."""

import ast
import html
import json
import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing

from hatefilter.errors import HatefilterError
from train.data.catalogue import CorpusSource
from train.data.download import Original
from train.data.originals import UNREADABLE, Row, read_rows

_GROUP_WORDS = {
    "race": r"blacks?|whites?|asians?|african|latin[oax]s?|hispanics?|arabs?|native americans?|poc",
    "religion": r"jews?|jewish|muslims?|islam\w*|christians?|catholics?|hindus?|religious",
    "origin": r"immigrants?|refugees?|mexicans?|chinese|indians?|ethiopians?|pakistanis?|region",
    "gender": r"(?<!gay )(?<!lesbian )(?:wo)?m[ae]n|girls?|females?|males?|trans\w*",
    "sexuality": r"gays?|lesbians?|bisexuals?|homosexuals?|asexuals?|lgbt\w*",
    "disability": r"disab\w+|autis\w+|mental\w*|blind|deaf",
}
_AS_LATIN_1 = {
    ord(letter): byte
    for byte in range(128, 160)
    for letter in bytes([byte]).decode("cp1252", "ignore")
}


def run_query(source: CorpusSource, query: str, files: Iterable[Original]) -> Iterator[sqlite3.Row]:
    try:
        # Without a name it spills to disk, as the chat archives need.
        with closing(sqlite3.connect("")) as database:
            database.row_factory = sqlite3.Row
            # JSON may hold half of a surrogate pair, where a post was cut short.
            database.text_factory = lambda text: text.decode("utf-8", "replace")
            for function in _FUNCTIONS:
                database.create_function(function.__name__.removeprefix("_"), -1, function)
            columns = {table: {"_path", "_cells", *source.optional} for table in source.files}
            for table, names in columns.items():
                database.execute(f"CREATE TABLE {_quoted(table)} ({_quoted(*names)})")
            for table, path, content in files:
                for row in read_rows(path, content, source.is_headed(table), source.escape):
                    if "_cells" in query:
                        row["_cells"] = json.dumps(list(row.values()))
                    _insert(database, table, columns[table], row | {"_path": path})
            yield from database.execute(query)
    except (sqlite3.Error, *UNREADABLE) as error:
        raise HatefilterError(
            f"its layout is not the expected one ({error}). Correct the source's query."
        ) from error


def _insert(database: sqlite3.Connection, table: str, columns: set[str], row: Row) -> None:
    """The files of one table need not have the same columns."""
    for name in {name.lower() for name in row} - columns:
        database.execute(f"ALTER TABLE {_quoted(table)} ADD {_quoted(name)}")
        columns.add(name)
    database.execute(
        f"INSERT INTO {_quoted(table)} ({_quoted(*row)}) VALUES ({', '.join('?' * len(row))})",
        list(row.values()),
    )


def _quoted(*names: str) -> str:
    return ", ".join('"' + name.replace('"', '""') + '"' for name in names)


def _html_text(markup: str | None) -> str:
    """Of a comment as YouTube's API gives it, in which any other `<` is escaped."""
    return html.unescape(re.sub(r"<[^<>]*>", "", (markup or "").replace("<br>", "\n")))


def _python_as_json(literal: str | None) -> str | None:
    """For cells in which a scraper printed a list or bytes. Nothing in them is run."""
    try:
        value = ast.literal_eval(literal or "")
        return json.dumps(value.decode(errors="replace") if isinstance(value, bytes) else value)
    except (SyntaxError, TypeError, ValueError):
        return None


def _read_as_utf8(text: str | None) -> str:
    """Undoes a spreadsheet's reading of UTF-8 as Windows-1252, wherever it did so."""

    def mended(garbled: re.Match[str]) -> str:
        try:
            return garbled[0].translate(_AS_LATIN_1).encode("latin-1").decode()
        except UnicodeError:
            return garbled[0]

    return re.sub(r"[^\x00-\x7f]+", mended, text or "")


def _without_words(text: str, words: str) -> str:
    unwanted = words.split()
    return " ".join(word for word in text.split() if word not in unwanted)


def _without_placeholders(text: str | None) -> str:
    """Those that a corpus put for links and hashtags go, and those for handles become ours."""
    text = re.sub(r"@url\b|\(LINK\)|\b(?:URL|HASHTAG)\b|\bhttp\b(?!:)", "", text or "")
    return " ".join(re.sub(r"@?\bUSER\b", "@user", text).split())


def _groups_named(description: str | None) -> str:
    return "|".join(
        group
        for group, words in _GROUP_WORDS.items()
        if re.search(rf"\b(?:{words})\b", description or "", re.IGNORECASE)
    )


_FUNCTIONS = (
    _groups_named,
    _html_text,
    _python_as_json,
    _read_as_utf8,
    _without_placeholders,
    _without_words,
)
