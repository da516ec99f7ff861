"""The map's SQLite file. It holds nothing that cannot be made again, so a doubtful one is thrown away."""

import fcntl
import json
import sqlite3
import threading
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from typing import IO

from alf_tui.codemap.facts import MapError

_INDEX = """fts5(terms, content='', detail=none, columnsize=0, tokenize="ascii tokenchars '_'")"""
_SCHEMA = f"""
CREATE TABLE blobs (
    id INTEGER PRIMARY KEY, oid TEXT, language TEXT, skipped TEXT, size INTEGER, UNIQUE (oid, language));
CREATE TABLE facts (blob INTEGER PRIMARY KEY, imports TEXT, definitions TEXT, uses TEXT);
CREATE TABLE files (id INTEGER PRIMARY KEY, path BLOB, blob INTEGER, standing REAL, UNIQUE (path, blob));
CREATE INDEX files_by_blob ON files (blob);
CREATE INDEX files_by_standing ON files (standing);
-- `members` has a byte for each row of `files`, which is 1 if the commit holds that file.
CREATE TABLE commits (id INTEGER PRIMARY KEY, sha TEXT UNIQUE, repository BLOB, members BLOB);
CREATE VIRTUAL TABLE blob_terms USING {_INDEX};
CREATE VIRTUAL TABLE file_terms USING {_INDEX};
"""
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


class Cache:
    """Each use has a connection of its own, so threads share nothing and a replaced file is noticed."""

    def __init__(self, path: Path, leave: threading.Event | None = None) -> None:
        self._path, self._leave = path, leave or threading.Event()

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection | None]:
        """One unchanging state of it, or None if there is none of this version."""
        if not self._path.exists():
            yield None
            return
        with closing(self._connect()) as db:
            db.execute("BEGIN")
            yield db if _current(db) else None

    @contextmanager
    def writing(self, *, afresh: bool = False) -> Iterator[sqlite3.Connection]:
        """One writer at a time, so that nothing is parsed twice. Readers go on meanwhile."""
        self._path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with self._beside(".lock").open("w") as lock:
            while not _taken(lock):
                if self._leave.wait(0.02):
                    raise MapError("the line has stopped")
            usable = not afresh and self._usable()
            if not usable:
                for stale in (self._beside("-journal"), self._path):
                    stale.unlink(missing_ok=True)
            with closing(self._connect()) as db:
                if not usable:
                    db.executescript(f"BEGIN; {_SCHEMA} PRAGMA user_version = {_version()}; COMMIT;")
                yield db

    def empty(self) -> int:
        """How many bytes that frees."""
        before = self._path.stat().st_size
        with self.writing(afresh=True):
            return max(0, before - self._path.stat().st_size)

    def _usable(self) -> bool:
        with self.reading() as db:
            return db is not None

    def _connect(self) -> sqlite3.Connection:
        return sqlite3.connect(self._path, timeout=10, check_same_thread=False)

    def _beside(self, ending: str) -> Path:
        return self._path.with_name(self._path.name + ending)


def damaged(error: Exception) -> bool:
    """As against a full disk, say, which a new file would not mend."""
    if isinstance(error, sqlite3.DatabaseError):
        return getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF in _DAMAGED
    return isinstance(error, json.JSONDecodeError)


def _taken(lock: IO[str]) -> bool:
    # Not filelock, whose import alone would slow `alf-tui map` by a good part.
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _current(db: sqlite3.Connection) -> bool:
    return bool(db.execute("PRAGMA user_version").fetchone()[0] == _version())


@cache
def _version() -> int:
    """A sum of the code that decides what is stored, so that nobody has to remember to raise a number."""
    here = Path(__file__).parent
    names = ("build", "cache", "extract", "facts", "imports", "languages", "terms")
    files = [*(here / f"{name}.py" for name in names), *sorted(here.glob("queries/*.scm"))]
    return zlib.crc32(b"".join(map(Path.read_bytes, files))) >> 1 | 1
