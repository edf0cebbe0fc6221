"""The file of `--seen`: a note for each key in SQLite, which one run holds at a time."""

import sqlite3
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from hashlib import blake2b
from itertools import count
from pathlib import Path

from hatefilter.errors import FatalError

APPLICATION_ID = b"hfsn"
FORMAT_VERSION = 2
KEY_BYTES, NOTE_BYTES = 16, 12
HALF = KEY_BYTES // 2
# The notes of version 1's keys: as it left them, and once a record has taken one for its own.
INHERITED, CLAIMED = b"\0", bytes(NOTE_BYTES)
WAIT_SECONDS = 5
# Keys are random, so adding a few thousand to a large table would rewrite most of it. They gather
# in a table that fits the cache, and move on together.
MOST_RECENT_KEYS = 500_000
CACHE_KIB = 24 * 1024
# Checking a larger file whole would slow every run; its damage shows when a page is read.
CHECKED_BYTES = 32 * 2**20

# By the version that they start from. The second changes no row, so a large file takes no time.
_UPGRADES = (
    (
        f"PRAGMA application_id = {int.from_bytes(APPLICATION_ID)}",
        "CREATE TABLE about (salt BLOB NOT NULL)",
        "CREATE TABLE recent (key BLOB PRIMARY KEY) WITHOUT ROWID",
        "CREATE TABLE older (key BLOB PRIMARY KEY) WITHOUT ROWID",
        f"INSERT INTO about VALUES (randomblob({KEY_BYTES}))",
    ),
    (
        f"ALTER TABLE recent ADD COLUMN note BLOB DEFAULT x'{INHERITED.hex()}'",
        f"ALTER TABLE older ADD COLUMN note BLOB DEFAULT x'{INHERITED.hex()}'",
        "ALTER TABLE about ADD COLUMN has_inherited",
        """UPDATE about
        SET has_inherited = EXISTS (SELECT * FROM recent) OR EXISTS (SELECT * FROM older)""",
    ),
)
_TALLIES = """CREATE TEMP TABLE met (tally, key, times, PRIMARY KEY (tally, key)) WITHOUT ROWID"""
# A batch's rows go in as one blob: a statement for each would queue for the GIL each time.
_WITH_GIVEN = f"""
    WITH RECURSIVE
        places(at) AS (
            SELECT 0 UNION ALL SELECT at + :width FROM places WHERE at + :width < length(:rows)
        ),
        given AS (SELECT at, substr(:rows, at + 1, {KEY_BYTES}) AS key FROM places)
"""
# A join keeps its place in a table from one key to the next, and looks for no key that is null.
_FIND = f"""{_WITH_GIVEN}
    SELECT group_concat(at || ':' || nullif(hex(coalesce(recent.note, older.note)), ''))
    FROM given
    LEFT JOIN recent ON recent.key = given.key
    LEFT JOIN older ON older.key = CASE WHEN recent.key IS NULL THEN given.key END
"""
_ADD = f"""{_WITH_GIVEN}
    INSERT OR REPLACE INTO recent
    SELECT key, substr(:rows, at + 1 + {KEY_BYTES}, {NOTE_BYTES}) FROM given
"""
_FIND_MET = f"""{_WITH_GIVEN}
    SELECT group_concat(
        at || ':' || (SELECT times FROM met WHERE tally = :tally AND key = given.key)
    ) FROM given
"""
_ADD_MET = f"""{_WITH_GIVEN}
    INSERT INTO met SELECT :tally, key, 1 FROM given WHERE true
    ON CONFLICT (tally, key) DO UPDATE SET times = times + 1
"""


class SeenError(FatalError):
    """The file cannot be used."""


class Store:
    """Safe to share between threads. What is added lasts only once it is committed."""

    def __init__(self, path: Path, database: sqlite3.Connection) -> None:
        self._path, self._database = path, database
        self._lock = threading.Lock()
        self._recent = 0
        self.new_tally = count(1).__next__
        with self._using():
            database.execute("BEGIN EXCLUSIVE")
            # Only now: two runs that each kept a shared lock would keep each other out.
            database.execute("PRAGMA locking_mode = EXCLUSIVE")
            database.execute(f"PRAGMA cache_size = -{CACHE_KIB}")
            if path.stat().st_size <= CHECKED_BYTES and self._value("PRAGMA quick_check") != "ok":
                raise _damaged(path)
            version = int(str(self._value("PRAGMA user_version")))
            for reached, statements in enumerate(_UPGRADES[version:], version + 1):
                for statement in (*statements, f"PRAGMA user_version = {reached}"):
                    database.execute(statement)
            if not isinstance(salt := self._value("SELECT max(salt) FROM about"), bytes):
                raise _damaged(path)
            self.salt = salt
            self.has_inherited = bool(self._value("SELECT max(has_inherited) FROM about"))
            database.execute(_TALLIES)
            database.execute(f"PRAGMA temp.cache_size = -{CACHE_KIB}")
        self.commit()
        self.roll_back()

    def notes_of(self, keys: Iterable[bytes]) -> dict[bytes, bytes]:
        """Of those that are stored."""
        with self._using():
            return {key: bytes.fromhex(note) for key, note in self._find(_FIND, sorted(keys))}

    def add(self, notes: Mapping[bytes, bytes]) -> None:
        if not (rows := sorted([key + note for key, note in notes.items()])):
            return
        with self._using():
            if not self._database.in_transaction:
                self._database.execute("BEGIN")
            self._database.execute(_ADD, _given(rows))
            self._recent += len(rows)
            if self._recent > MOST_RECENT_KEYS:
                self._database.execute("INSERT OR REPLACE INTO older SELECT * FROM recent")
                self._database.execute("DELETE FROM recent")
                self._recent = 0

    def count(self, tally: int, keys: Iterable[bytes]) -> dict[bytes, int]:
        """Add to a tally, which lies in a temporary file. Gives what it had of these before."""
        ordered = sorted(keys)
        with self._using():
            before = {key: int(times) for key, times in self._find(_FIND_MET, ordered, tally=tally)}
            self._database.execute(_ADD_MET, {**_given(ordered), "tally": tally})
        return before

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

    def _find(
        self, query: str, keys: Sequence[bytes], **parameters: object
    ) -> Iterator[tuple[bytes, str]]:
        found = keys and self._value(query, **_given(keys), **parameters)
        for each in str(found).split(",") if found else ():
            at, _, value = each.partition(":")
            yield keys[int(at) // KEY_BYTES], value

    def _value(self, query: str, **parameters: object) -> object:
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


def variant(key: bytes, difference: bytes) -> bytes:
    """It opens as `key` does, and so lies on the same page of the file."""
    return key[:HALF] + blake2b(key + difference, digest_size=HALF).digest()


def journal_of(path: Path) -> Path:
    """SQLite keeps it while a run lasts, and undoes a killed run by it."""
    return Path(f"{path.resolve()}-journal")


def _given(rows: Sequence[bytes]) -> dict[str, object]:
    return {"rows": b"".join(rows), "width": len(rows[0])}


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
