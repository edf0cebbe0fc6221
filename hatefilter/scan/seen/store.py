"""The file of `--seen`: a set of keys in SQLite, which one run holds at a time."""

import secrets
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from hatefilter.errors import HatefilterError

APPLICATION_ID = b"hfsn"
FORMAT_VERSION = 1
KEY_BYTES = 16
WAIT_SECONDS = 5
# Keys are random, so adding a few thousand to a large table would rewrite most of it. They gather
# in a table that fits the cache, and move on together.
MOST_RECENT_KEYS = 500_000
CACHE_KIB = 16 * 1024
# Checking a larger file whole would slow every run; its damage shows when a page is read.
CHECKED_BYTES = 32 * 2**20

_SCHEMA = (
    f"PRAGMA application_id = {int.from_bytes(APPLICATION_ID)}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
    "CREATE TABLE about (salt BLOB NOT NULL)",
    "CREATE TABLE recent (key BLOB PRIMARY KEY) WITHOUT ROWID",
    "CREATE TABLE older (key BLOB PRIMARY KEY) WITHOUT ROWID",
)
# A batch's keys go in as one blob: a statement for each would queue for the GIL each time.
_WITH_GIVEN = f"""
    WITH RECURSIVE
        places(at) AS (
            SELECT 0 UNION ALL
            SELECT at + 1 FROM places WHERE (at + 1) * {KEY_BYTES} < length(:keys)
        ),
        given AS (SELECT at, substr(:keys, at * {KEY_BYTES} + 1, {KEY_BYTES}) AS key FROM places)
"""
_FIND = f"{_WITH_GIVEN} SELECT group_concat(at) FROM given WHERE key IN recent OR key IN older"
_ADD = f"{_WITH_GIVEN} INSERT OR IGNORE INTO recent SELECT key FROM given"


class SeenError(HatefilterError):
    """The file cannot be used, which stops the whole run."""


class Store:
    """Safe to share between threads. What is added lasts only once it is committed."""

    def __init__(self, path: Path, database: sqlite3.Connection) -> None:
        self._path, self._database = path, database
        self._lock = threading.Lock()
        self._recent = 0
        with self._using():
            database.execute("BEGIN EXCLUSIVE")
            # Only now: two runs that each kept a shared lock would keep each other out.
            database.execute("PRAGMA locking_mode = EXCLUSIVE")
            database.execute(f"PRAGMA cache_size = -{CACHE_KIB}")
            if not self._value("PRAGMA application_id"):
                for statement in _SCHEMA:
                    database.execute(statement)
                database.execute("INSERT INTO about VALUES (?)", [secrets.token_bytes(KEY_BYTES)])
            if path.stat().st_size <= CHECKED_BYTES and self._value("PRAGMA quick_check") != "ok":
                raise _damaged(path)
            if not isinstance(salt := self._value("SELECT max(salt) FROM about"), bytes):
                raise _damaged(path)
            self.salt = salt
        self.commit()
        self.roll_back()

    def known_among(self, keys: Iterable[bytes]) -> set[bytes]:
        if not (ordered := sorted(keys)):
            return set()
        with self._using():
            found = self._value(_FIND, keys=b"".join(ordered))
        return {ordered[int(at)] for at in str(found).split(",")} if found else set()

    def add(self, keys: Iterable[bytes]) -> None:
        if not (ordered := sorted(keys)):
            return
        with self._using():
            if not self._database.in_transaction:
                self._database.execute("BEGIN")
            self._database.execute(_ADD, {"keys": b"".join(ordered)})
            self._recent += len(ordered)
            if self._recent > MOST_RECENT_KEYS:
                self._database.execute("INSERT OR IGNORE INTO older SELECT key FROM recent")
                self._database.execute("DELETE FROM recent")
                self._recent = 0

    @property
    def has_uncommitted(self) -> bool:
        return self._database.in_transaction

    def commit(self) -> None:
        with self._using():
            self._database.commit()

    def roll_back(self) -> None:
        with self._using():
            self._database.rollback()
            self._recent = int(str(self._value("SELECT count(*) FROM recent")))

    def close(self) -> None:
        with self._lock:
            self._database.close()

    def _value(self, query: str, **parameters: bytes) -> object:
        return self._database.execute(query, parameters).fetchone()[0]

    @contextmanager
    def _using(self) -> Iterator[None]:
        with self._lock, _explained(self._path):
            yield


@contextmanager
def open_store(path: Path) -> Iterator[Store]:
    """A missing or empty file becomes a new store."""
    _check_header(path)
    with _explained(path):
        database = sqlite3.connect(
            path.absolute(), WAIT_SECONDS, isolation_level=None, check_same_thread=False
        )
    with closing(database), closing(Store(path, database)) as store:
        yield store


def journal_of(path: Path) -> Path:
    """SQLite keeps it while a run lasts, and undoes a killed run by it."""
    return Path(f"{path.resolve()}-journal")


def _check_header(path: Path) -> None:
    """Without SQLite, which may write to another program's database on merely opening it."""
    if not path.exists():
        return
    with path.open("rb") as file:
        header = file.read(100)
    if header and (not header.startswith(b"SQLite format 3\0") or header[68:72] != APPLICATION_ID):
        raise SeenError(
            f"{path}: not a file that --seen made, or damaged. It was left as it is; "
            "name a new file, or restore this one."
        )
    if int.from_bytes(header[60:64]) > FORMAT_VERSION:
        raise SeenError(f"{path}: written by a newer hatefilter. Upgrade, or name a new file.")


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_BUSY:
            raise SeenError(
                f"{path}: locked by another run that is still going. Try again when it has ended."
            ) from error
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
            raise _damaged(path) from error
        raise SeenError(
            f"{path}: cannot be used ({error}). Check the folder, its permissions and free space."
        ) from error


def _damaged(path: Path) -> SeenError:
    return SeenError(
        f"{path}: this record of what was seen is damaged. It was left as it is; restore it, "
        "or name a new file, and every record comes out once more."
    )
