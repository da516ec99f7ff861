"""The connection to the store, and its migrations."""

import json
import re
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

lazy from filelock import FileLock

from alf_tui.errors import UsageError
from alf_tui.project import Project

MIGRATIONS = sorted(Path(__file__).with_name("migrations").glob("*.sql"))
_SURROGATE = re.compile("[\ud800-\udfff]")


class Store:
    """One connection, which threads may share. A screen opens its own, so that it never waits."""

    def __init__(self, project: Project) -> None:
        self.project = project
        project.state.mkdir(parents=True, exist_ok=True, mode=0o700)
        self._lock = threading.RLock()
        self._db = sqlite3.connect(
            project.database, timeout=30, isolation_level=None, check_same_thread=False
        )
        self._db.row_factory = sqlite3.Row
        self._db.execute("PRAGMA synchronous = NORMAL")
        if self._format() != len(MIGRATIONS):
            self._migrate()

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def query(self, sql: str, *values: object) -> list[sqlite3.Row]:
        with self._lock:
            return self._db.execute(sql, [_storable(value) for value in values]).fetchall()

    def insert(self, table: str, *, conflict: str = "ABORT", **columns: object) -> int:
        marks = ", ".join("?" * len(columns))
        sql = f"INSERT OR {conflict} INTO {table} ({', '.join(columns)}) VALUES ({marks})"
        with self._lock:
            return self._db.execute(sql, [_storable(value) for value in columns.values()]).lastrowid or 0

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._lock, self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    def revision(self) -> tuple[int, int]:
        """Differs after anyone has written."""
        return self.query("PRAGMA data_version")[0][0], self._db.total_changes

    def _format(self) -> int:
        return int(self.query("PRAGMA user_version")[0][0])

    def _migrate(self) -> None:
        # SQLite's own locks do not cover the switch to WAL.
        with FileLock(self.project.state / "migration.lock"):
            if self._format() > len(MIGRATIONS):
                raise UsageError(
                    f"{self.project.database} was written by a newer alf-tui. Upgrade to open it."
                )
            self._db.execute("PRAGMA journal_mode = WAL")
            for number, script in list(enumerate(MIGRATIONS, 1))[self._format() :]:
                self._db.executescript(f"BEGIN; {script.read_text()}; PRAGMA user_version = {number}; COMMIT")


def _storable(value: Any) -> Any:
    if isinstance(value, dict | list | tuple):
        return json.dumps(value)
    # A file name that is not UTF-8 arrives with surrogates, which SQLite refuses.
    return _SURROGATE.sub("\ufffd", value) if isinstance(value, str) and not value.isascii() else value
