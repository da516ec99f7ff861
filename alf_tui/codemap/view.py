"""One commit's map, as queries on the cache. The engine holds none of it in memory."""

import json
import os
import sqlite3
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from alf_tui.codemap import terms
from alf_tui.codemap.facts import Definition

_HELD = "substr(:members, files.id + 1, 1) = x'01'"
_FILES = "SELECT files.id, path, files.blob, size FROM {} CROSS JOIN blobs ON blobs.id = files.blob WHERE "
_BY_BLOB = "blob_terms CROSS JOIN files ON files.blob = blob_terms.rowid"
_BY_PATH = "file_terms CROSS JOIN files ON files.id = file_terms.rowid"


class File(NamedTuple):
    id: int
    path: str
    blob: int
    size: int  # how many definitions


class View:
    def __init__(self, db: sqlite3.Connection, members: bytes) -> None:
        self._db, self._members = db, members
        self.size = members.count(1)

    @classmethod
    def of(cls, db: sqlite3.Connection | None, commit: str) -> View | None:
        found = db and db.execute("SELECT members FROM commits WHERE sha = ?", (commit,)).fetchone()
        return cls(db, found[0]) if db and found else None

    def file(self, path: str) -> File | None:
        found = self._files("files", f"path = :path AND {_HELD}", path=os.fsencode(path))
        return found[0] if found else None

    def files(self, ids: Iterable[int]) -> list[File]:
        return self._files("files", "files.id IN (SELECT value FROM json_each(:ids))", ids=json.dumps([*ids]))

    def foremost(self, count: int) -> list[File]:
        """Where to begin with nothing else to go by: near the top, with much in them, and not tests."""
        return self._files("files", f"{_HELD} AND skipped = '' ORDER BY standing DESC LIMIT :n", n=count)

    def having(self, *wanted: Sequence[str], most: int = -1) -> list[File]:
        """The files whose contents have a term from each of these groups."""
        match = " AND ".join("(" + " OR ".join(f'"{term}"' for term in group) + ")" for group in wanted)
        return self._files(_BY_BLOB, f"blob_terms MATCH :m AND {_HELD} LIMIT :n", m=match, n=most)

    def postings(self, wanted: Iterable[str], most: int) -> dict[str, list[int]]:
        """For each term the ids of its files, as far as `most`."""

        def ids(source: str) -> str:
            index = source.partition(" ")[0]
            hits = f"SELECT files.id FROM {source} WHERE {index} MATCH '\"' || value || '\"' AND {_HELD}"
            return f"(SELECT json_group_array(id) FROM ({hits} LIMIT :most))"

        of_path = f"substr(value, 1, 1) IN ('{terms.FILE_NAME}', '{terms.PATH_WORD}')"
        query = f"SELECT value, iif({of_path}, {ids(_BY_PATH)}, {ids(_BY_BLOB)}) FROM json_each(:wanted)"
        rows = self._rows(query, wanted=json.dumps([*wanted]), most=most)
        return {term: json.loads(found) for term, found in rows if found != "[]"}

    def definitions(self, file: File) -> list[Definition]:
        return list(map(Definition._make, self._fact(file, "definitions")))

    def imports(self, file: File) -> dict[str, int]:
        found: dict[str, int] = self._fact(file, "imports")
        return found

    def uses(self, file: File, name: str) -> list[int]:
        """Its lines; negative where it stands as a member."""
        found: list[int] = self._fact(file, "json_extract(uses, ?2)", f'$."{name}"')
        return found

    def census(self) -> list[tuple[str, str, int, int]]:
        """For each language and reason to skip, how many files and definitions."""
        return self._rows(
            "SELECT language, skipped, count(*), sum(size) FROM files JOIN blobs ON blobs.id = files.blob"
            f" WHERE {_HELD} GROUP BY 1, 2 ORDER BY 3 DESC, 1"
        )

    def _fact(self, file: File, column: str, *given: str) -> Any:
        row = self._db.execute(f"SELECT {column} FROM facts WHERE blob = ?1", (file.blob, *given)).fetchone()
        return json.loads(row[0] or "[]")

    def _files(self, source: str, condition: str, **given: object) -> list[File]:
        rows = self._rows(_FILES.format(source) + condition, **given)
        return [File(number, os.fsdecode(path), blob, size) for number, path, blob, size in rows]

    def _rows(self, query: str, **given: object) -> list[Any]:
        return self._db.execute(query, {"members": self._members, **given}).fetchall()
