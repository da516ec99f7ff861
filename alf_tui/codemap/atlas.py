"""The code map of one repository. It reads commits, never a work tree, and threads can share it."""

import re
import sqlite3
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from alf_tui.codemap.build import PATIENCE, Build
from alf_tui.codemap.cache import Cache, damaged
from alf_tui.codemap.callers import callers
from alf_tui.codemap.facts import MapError
from alf_tui.codemap.languages import language_of
from alf_tui.codemap.outline import outline
from alf_tui.codemap.view import View
from alf_tui.gates.diff import FileChange
from seats.git import GitError
from seats.repository import Repository

CACHE = "map.db"  # in the project's state folder
_SHA = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")


class Atlas:
    def __init__(self, repository: Repository, cache: Path, leave: threading.Event | None = None) -> None:
        """Once `leave` is set, builds end early."""
        self._repository, self._leave = repository, leave or threading.Event()
        self._cache = Cache(cache, self._leave)
        self._lock = threading.Lock()
        self._builds: dict[str, tuple[threading.Thread, float]] = {}  # under way, and since when
        self.fault: str | None = None  # why the last prompt or background build went without the map

    def slice(self, commit: str, about: str, limit: int = 6000, *, wait: bool = False) -> str:
        """An outline of what `about` most likely concerns, in at most `limit` characters.

        It never raises. It is empty with no source, after a fault, and, unless it is to `wait`, while a
        long build goes on.
        """
        return self._for_prompt(commit, lambda view: outline(view, about, limit), wait)

    def callers(
        self, commit: str, changes: Sequence[FileChange], limit: int = 3000, *, wait: bool = False
    ) -> str:
        """Who outside `changes` uses what they change or remove. It is empty as `slice` is.

        `commit` is the one that they were made **on**, so nothing new is parsed. The callers' lines are
        given as they are after the changes.
        """
        if not any(change.status != "added" and language_of(change.old_path) for change in changes):
            return ""
        return self._for_prompt(commit, lambda view: callers(view, changes, limit), wait)

    def refresh(self, commit: str, *, wait: bool = True) -> None:
        """Put a commit on the map. It raises MapError; or, not waiting, it returns at once."""
        if wait:
            self.read(commit, lambda view: None)
        else:
            self._begin(commit)

    def read[T](self, commit: str, query: Callable[[View], T]) -> T:
        """Ask the commit's map, which is built first if need be. It raises MapError."""
        try:
            commit = self._resolved(commit)
            try:
                return self._built(commit, query, afresh=False)
            except Exception as error:
                if not damaged(error):
                    raise
                return self._built(commit, query, afresh=True)
        except (GitError, OSError, sqlite3.Error) as error:
            raise MapError(str(error)) from error

    def _built[T](self, commit: str, query: Callable[[View], T], *, afresh: bool) -> T:
        if not afresh:
            with self._cache.reading() as known:
                if view := View.of(known, commit):
                    return query(view)
        with self._cache.writing(afresh=afresh) as db:
            build = Build(self._repository, db, self._leave)
            if not build.overgrown():
                build.add(commit)
                view = View.of(db, commit)
                assert view
                return query(view)
        return self._built(commit, query, afresh=True)

    def _for_prompt(self, commit: str, query: Callable[[View], str], wait: bool) -> str:
        try:
            commit = self._resolved(commit)
            if (text := self.read(commit, query) if wait else self._ready(commit, query)) is None:
                thread, deadline = self._begin(commit, query)
                thread.join(max(0, deadline - time.monotonic()))
                text = self._ready(commit, query)
            if text is not None:
                self.fault = None
            return text or ""
        except Exception as error:  # whatever is wrong with the map, the ticket can do without it
            self._failed(error)
            return ""

    def _ready(self, commit: str, query: Callable[[View], str]) -> str | None:
        try:
            with self._cache.reading() as db:
                view = View.of(db, commit)
                return query(view) if view else None
        except Exception as error:
            if damaged(error):
                return None
            raise

    def _begin(
        self, commit: str, query: Callable[[View], object] = lambda view: None
    ) -> tuple[threading.Thread, float]:
        """Its build in the background, and until when that is worth waiting for."""

        def build() -> None:
            try:
                self.read(commit, query)  # damage may show only to this query
                self.fault = None
            except Exception as error:
                self._failed(error)
            finally:
                with self._lock:
                    del self._builds[commit]

        with self._lock:
            if commit not in self._builds:
                thread = threading.Thread(target=build, daemon=True, name="map")
                thread.start()
                self._builds[commit] = thread, time.monotonic()
            # Builds take turns, so one behind a long one is not waited for either.
            return self._builds[commit][0], min(began for _, began in self._builds.values()) + PATIENCE

    def _resolved(self, name: str) -> str:
        if commit := name if _SHA.fullmatch(name) else self._repository.resolve(f"{name}^{{commit}}"):
            return commit
        raise MapError(f"there is no commit {name}")

    def _failed(self, error: Exception) -> None:
        if not self._leave.is_set():
            self.fault = str(error) if isinstance(error, MapError) else repr(error)
