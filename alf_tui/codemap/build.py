"""Putting a commit on the map: only what differs from the last one is read, and only new blobs parsed."""

import math
import os
import re
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import batched
from typing import NamedTuple

from alf_tui.codemap import terms
from alf_tui.codemap.facts import MapError, Parsed
from alf_tui.codemap.languages import language_of
from alf_tui.codemap.parser import Parser
from alf_tui.gates.diff import is_test
from seats.git import GitError
from seats.repository import Repository

PATIENCE = 1.0  # seconds that prompts wait for a build, counted from its start
_LULL = 0.5  # seconds
LARGEST = 1 << 20  # bytes of one file
_BATCH_BYTES, _BATCH_FILES = 512 << 10, 500
_PARSERS = 4  # at most
_COMMITS = 64  # kept for each repository
_SPARE_FILES = 20_000  # old versions that the cache may hold, beyond as many as are in use
_ASIDE = re.compile(r"(?:^|/)(?:vendor|third[_-]?party|examples?|docs?|migrations|dist)/")


class _Entry(NamedTuple):
    path: str
    oid: str
    language: str


class _Blob(NamedTuple):
    oid: str
    language: str
    size: int


class Build:
    """The caller is the cache's one writer. What a build has parsed is kept, even if it is cut short."""

    def __init__(self, repository: Repository, db: sqlite3.Connection, leave: threading.Event) -> None:
        self._db, self._leave, self._home = db, leave, os.fsencode(repository.git_dir)
        # A partial clone would fetch every blob that it lacks, one at a time.
        self._git = repository.git.but(env={**repository.git.env, "GIT_NO_LAZY_FETCH": "1"})
        self._storing = threading.Lock()
        self._repository, self._began = repository, time.monotonic()

    def add(self, commit: str) -> None:
        db = self._db
        if db.execute("SELECT 1 FROM commits WHERE sha = ?", (commit,)).fetchone():
            return
        members, gone, come = self._difference(commit)
        self._parse(self._unknown(come))
        for entry in gone:
            if (file := self._file(entry)) and file < len(members):
                members[file] = 0
        for batch in batched(come, _BATCH_FILES, strict=False):
            self._go_on()
            with db:
                for file in filter(None, map(self._file, batch)):
                    members.extend(bytes(max(0, file + 1 - len(members))))
                    members[file] = 1
        with db:
            db.execute("INSERT INTO commits VALUES (NULL, ?, ?, ?)", (commit, self._home, bytes(members)))
            db.execute(
                "DELETE FROM commits WHERE id IN"
                " (SELECT id FROM commits WHERE repository = ? ORDER BY id DESC LIMIT -1 OFFSET ?)",
                (self._home, _COMMITS),
            )

    def overgrown(self) -> bool:
        """Whether it is mostly old versions of files by now, and so better begun again."""
        stored = self._db.execute("SELECT coalesce(max(id), 0) FROM files").fetchone()[0]
        latest = "SELECT members FROM commits WHERE id IN (SELECT max(id) FROM commits GROUP BY repository)"
        used = sum(members.count(1) for (members,) in self._db.execute(latest))
        return bool(used and stored > 2 * used + _SPARE_FILES)

    def _difference(self, commit: str) -> tuple[bytearray, list[_Entry], list[_Entry]]:
        """The members of a commit that is mapped already, the files to take out, and those to put in."""
        latest = "SELECT sha, members FROM commits WHERE repository = ? ORDER BY id DESC LIMIT 1"
        gone: list[_Entry] = []
        come: list[_Entry] = []
        if known := self._db.execute(latest, (self._home,)).fetchone():
            with suppress(GitError):  # that commit has been collected
                fields = self._git.paths("diff-tree", "-r", "-z", "--no-renames", known[0], commit)
                for change, path in zip(fields[::2], fields[1::2], strict=True):
                    old_mode, mode, old, new, _ = change[1:].split()
                    gone += _entry(old_mode, old, path)
                    come += _entry(mode, new, path)
                return bytearray(known[1]), gone, come
        for line in self._git.paths("ls-tree", "-r", "-z", "--full-tree", commit):
            head, _, path = line.partition("\t")
            mode, _, oid = head.split()
            come += _entry(mode, oid, path)
        return bytearray(), gone, come

    def _unknown(self, entries: list[_Entry]) -> list[_Blob]:
        keys = [key for key in dict.fromkeys(entry[1:] for entry in entries) if not self._blob(*key)]
        if not keys:
            return []
        asked = "".join(f"{oid}\n" for oid, _ in keys)
        sizes = self._git("cat-file", "--batch-check=%(objectsize)", "--buffer", stdin=asked).split("\n")
        return [
            _Blob(oid, language, int(size))
            for (oid, language), size in zip(keys, sizes, strict=True)
            if size.isdigit()
        ]

    def _parse(self, blobs: list[_Blob]) -> None:
        self._store([(blob, Parsed("huge")) for blob in blobs if blob.size > LARGEST])
        batches = list(_batches([blob for blob in blobs if blob.size <= LARGEST]))
        waiting, failures = iter(batches), list[Exception]()

        def work() -> None:
            try:
                with closing(Parser()) as parser:
                    while not failures and (batch := next(waiting, None)):
                        self._store(list(self._parsed(parser, batch)))
            except Exception as error:
                failures.append(error)

        # Not a pool: its threads would hold up the program's exit.
        count = min(len(batches), os.process_cpu_count() or 1, _PARSERS)
        threads = [threading.Thread(target=work, daemon=True, name="map") for _ in range(count)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        if failures:
            raise failures[0]

    def _parsed(self, parser: Parser, batch: list[_Blob]) -> Iterator[tuple[_Blob, Parsed]]:
        asked = "".join(f"{blob.oid}\n" for blob in batch)
        contents, at = os.fsencode(self._git("cat-file", "--batch=", "--buffer", stdin=asked)), 1
        for blob in batch:
            self._go_on()
            yield blob, parser.parse(blob.language, contents[at : at + blob.size])
            at += blob.size + 2  # a line end after it, and the next one's empty heading

    def _store(self, results: list[tuple[_Blob, Parsed]]) -> None:
        with self._storing, self._db as db:
            for blob, parsed in results:
                row = (blob.oid, blob.language, parsed.skipped, parsed.size)
                number = db.execute("INSERT INTO blobs VALUES (NULL, ?, ?, ?, ?)", row).lastrowid
                facts = (number, parsed.imports, parsed.definitions, parsed.uses)
                db.execute("INSERT INTO facts VALUES (?, ?, ?, ?)", facts)
                db.execute("INSERT INTO blob_terms (rowid, terms) VALUES (?, ?)", (number, parsed.terms))

    def _blob(self, oid: str, language: str) -> tuple[int, int] | None:
        found: tuple[int, int] | None = self._db.execute(
            "SELECT id, size FROM blobs WHERE oid = ? AND language = ?", (oid, language)
        ).fetchone()
        return found

    def _file(self, entry: _Entry) -> int | None:
        """Its row, which is made if need be. None if git does not have the blob."""
        if not (blob := self._blob(entry.oid, entry.language)):
            return None
        db, key = self._db, (os.fsencode(entry.path), blob[0])
        if known := db.execute("SELECT id FROM files WHERE path = ? AND blob = ?", key).fetchone():
            return int(known[0])
        standing = weight(entry.path) * math.log1p(min(blob[1], 50)) / (3 + entry.path.count("/"))
        number = db.execute("INSERT INTO files VALUES (NULL, ?, ?, ?)", (*key, standing)).lastrowid
        db.execute("INSERT INTO file_terms (rowid, terms) VALUES (?, ?)", (number, terms.of_path(entry.path)))
        return number

    def _go_on(self) -> None:
        """A long build leaves the cores to a ticket between its steps, and works while the agents think."""
        while (
            time.monotonic() - self._began > PATIENCE and time.monotonic() - self._repository.stirred < _LULL
        ):
            if self._leave.wait(0.1):
                break
        if self._leave.is_set():
            raise MapError("the line has stopped")


def weight(path: str) -> float:
    """Tests and other people's code come after the project's own."""
    return 0.4 if is_test(path) or _ASIDE.search(path) else 1


def _entry(mode: str, oid: str, path: str) -> list[_Entry]:
    """Nothing for a link, a submodule or a file in no known language."""
    language = mode.startswith("100") and language_of(path)
    return [_Entry(path, oid, language)] if language else []


def _batches(blobs: list[_Blob]) -> Iterator[list[_Blob]]:
    batch: list[_Blob] = []
    size = 0
    for blob in blobs:
        batch.append(blob)
        size += blob.size
        if size >= _BATCH_BYTES or len(batch) >= _BATCH_FILES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
