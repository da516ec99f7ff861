"""A seat: a named git worktree that is switched from commit to commit, and never loses work."""

import json
import os
import time
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from seats import checkout, files, submodules
from seats.git import Git, GitError
from seats.repository import Repository

_TRUSTED_SECONDS = 2  # for this long after a scan, nobody is taken to have edited an idle seat by hand


@dataclass
class Memory:
    """What outlives the engine, kept where no job can reach it."""

    admin: str = ""  # the worktree's own git directory
    commit: str | None = None  # None while it is being switched
    owner: str = ""  # the run whose leftovers these are
    token: str = ""  # what it was last made ready for
    kept: list[str] = field(default_factory=list)  # what setup made
    folders: list[str] = field(default_factory=list)  # the empty ones that it made
    setup: list[str] = field(default_factory=list)  # the command that made it, and the commit it ran on


@dataclass(frozen=True)
class Scan:
    tracked: list[str]  # changed or gone
    new: list[str]
    ignored: list[str]
    folders: Sequence[str] = ()  # untracked ones; looked for only where the checks run


def _is_bytecode(path: str) -> bool:
    return "__pycache__" in path.split("/")


class Seat:
    """For one thread at a time."""

    def __init__(self, repository: Repository, home: Path, name: str, *, writes: bool) -> None:
        self.repository, self.name, self.writes = repository, name, writes
        self.path = home / "seats" / name
        self.private = home / "private" / name
        self._file = home / "seats" / f"{name}.json"
        self.memory = Memory(**json.loads(self._file.read_text())) if self._file.exists() else Memory()
        self._scanned: tuple[float, Scan] | None = None

    @property
    def git(self) -> Git:
        admin = Path(self.memory.admin)
        return self.repository.git.but(git_dir=admin, work_tree=self.path, index=admin / "index")

    def remember(self) -> None:
        files.update(self._file, json.dumps(vars(self.memory)))

    def reopen(self) -> None:
        """A job has ended, and may have taken away the owner's rights to its folders."""
        for folder in (self.path, self.private):
            if folder.is_dir() and not os.access(folder, os.R_OK | os.W_OK | os.X_OK):
                folder.chmod(0o700)

    def disturb(self) -> None:
        """Something that can write is about to run here."""
        self._scanned = None

    def switch(self, commit: str, owner: str) -> None:
        """Leave exactly `commit` and what setup made. A writer also keeps its own ignored files."""
        self.mend(commit)
        try:
            self._switch(commit, owner)
        except GitError, PermissionError:
            files.unlock(self.path)
            try:
                self._switch(commit, owner)
            except GitError as error:
                if self.memory.commit is None or "No space left" in str(error):
                    raise
                # Git cannot save what is here. Keep the folder whole, so that the next ticket can start.
                self.path.rename(self.path.with_name(f"{self.name}-unsaved-{int(time.time())}"))
                self.switch(commit, owner)

    def snapshot(self, since: str) -> tuple[str, list[str]]:
        """The tree of what is here now, and the paths in which it may differ from the commit `since`."""
        self.mend(since)
        self._point_head(since)
        self.disturb()
        try:
            return self._snapshot(self.scan())
        except GitError:
            files.unlock(self.path)
            self.disturb()
            return self._snapshot(self.scan())

    def rest(self, commit: str) -> None:
        """The last snapshot is now safe in `commit`."""
        self._point_head(commit)
        self.memory.commit = commit
        self.remember()

    def save(self) -> str | None:
        """Commit whatever a writer left here to a ref of its own, and name that ref."""
        at = self.memory.commit
        if not at:
            return None
        if self.writes and (head := self.head()) not in (None, at):  # somebody has committed here
            self.repository.rescue(str(head))
        self._point_head(at)
        scan = self.scan()
        if not (self.writes and (scan.tracked or scan.new)):
            return None
        message = f"Work left in the {self.name} seat by {self.memory.owner}"
        commit = self.repository.commit(self._snapshot(scan)[0], [at], message)
        ref = self.repository.rescue(commit)
        self.rest(commit)
        return ref

    def head(self) -> str | None:
        with suppress(OSError):
            if (
                Path(self.memory.admin, "HEAD").read_bytes().strip().decode(errors="replace")
                == self.memory.commit
            ):
                return self.memory.commit
        return (
            self.git.attempt("rev-parse", "-q", "--verify", "HEAD^{commit}", ok=(0, 1, 128))[1].strip()
            or None
        )

    def drop(self, paths: Iterable[str]) -> None:
        """Remove those of these files that are new here."""
        if unwanted := set(filter(None, paths)):
            self._sweep(unwanted.intersection(self._status().new))
            self.disturb()

    def keep(self) -> None:
        """What is here besides the commit is setup's: never committed, and never cleaned away."""
        self.memory.kept = []
        self.disturb()
        scan = self._status()
        # Python trusts bytecode by its source's size and second, and a seat can change commit within one.
        self._sweep(path for path in (*scan.new, *scan.ignored) if _is_bytecode(path))
        self.memory.kept = [path for path in (*scan.new, *scan.ignored) if not _is_bytecode(path)]
        walks = (os.walk(self.path / folder) for folder in self._empty(self._folders()))
        self.memory.folders = [os.path.relpath(at, self.path) for walk in walks for at, _, _ in walk]
        if scan.tracked:
            checkout.reset(self.git, "HEAD")

    def scan(self) -> Scan:
        if self._scanned and time.monotonic() - self._scanned[0] < _TRUSTED_SECONDS:
            return self._scanned[1]
        with ThreadPoolExecutor(1) as beside:  # where the checks run, even an empty folder can matter
            folders = None if self.writes else beside.submit(self._folders)
            scan = self._status()
        # Git would record a nested repository as a link and lose its files, or run its filters.
        while nested := [path for path in (*scan.new, *scan.tracked) if self._is_repository(path)]:
            for path in nested:
                files.remove(self.path / path / ".git")
            scan = self._status()
        scan = replace(scan, folders=folders.result()) if folders else scan
        self._scanned = time.monotonic(), scan
        return scan

    def mend(self, commit: str) -> None:
        """Make the worktree if need be, and undo whatever a job did to its links with the repository."""
        memory, self.repository.stirred = self.memory, time.monotonic()
        if not self.path.is_dir():
            self.path.mkdir(parents=True)
            self.memory = memory = Memory(admin=memory.admin)
            self.disturb()
        if not (memory.admin and Path(memory.admin, "commondir").exists()):
            self._register(commit)
        admin, pointer = Path(memory.admin), self.path / ".git"
        links = {
            pointer: f"gitdir: {admin}\n",
            admin / "gitdir": f"{pointer}\n",
            admin / "commondir": "../..\n",
        }
        for path, text in links.items():
            if path.is_symlink() or not path.is_file() or path.read_bytes() != os.fsencode(text):
                files.remove(path)
                path.write_bytes(os.fsencode(text))
        for stray in ("config.worktree", "index.lock"):
            (admin / stray).unlink(missing_ok=True)

    def discard(self) -> str | None:
        """Free the seat's disk, after saving what is in it."""
        saved = None
        if self.memory.commit and self.path.is_dir():
            self.mend(self.memory.commit)
            saved = self.save()
        self._file.unlink(missing_ok=True)
        admin = [Path(self.memory.admin)] if self.memory.admin else []
        for folder in (self.path, self.private, *self.private.parent.glob(f"{self.name}.*"), *admin):
            files.remove(folder)
        self.memory = Memory()
        return saved

    def _register(self, commit: str) -> None:
        # `worktree add` wants an empty folder, and this one may hold work; `mend` links it up.
        stand_in = self.path.with_name(f"alf-{self.name}")
        files.remove(stand_in)
        with self.repository.lock:
            self.repository.git("worktree", "add", "-qff", "--detach", "--no-checkout", str(stand_in), commit)
        named = os.fsdecode((stand_in / ".git").read_bytes()).removeprefix("gitdir: ").removesuffix("\n")
        self.memory.admin = str((stand_in / named).resolve())
        if self.memory.commit:
            self._point_head(self.memory.commit)
            self.git("read-tree", self.memory.commit)
        self.remember()
        files.remove(stand_in)

    def _switch(self, commit: str, owner: str) -> None:
        memory = self.memory
        self.save()
        old, same_owner = memory.commit, self.writes and memory.owner == owner
        scan, had_submodules = self.scan() if old else None, submodules.present(self.path)
        if not same_owner:
            files.remove(self.private / "tmp")
        memory.commit, memory.owner, memory.token = None, owner, ""
        self.remember()
        self.disturb()
        if scan:
            self._sweep([*scan.new, *([] if same_owner else scan.ignored)])
            self._sweep(self._empty(scan.folders))
        if old and scan and not scan.tracked:
            checkout.advance(self.git, old, commit)
        else:
            checkout.reset(self.git, commit)
        self._point_head(commit)
        # A new seat, a switch that was cut short, or the files of a submodule that is one no more.
        if not scan or (had_submodules and old != commit):
            after = self._status()
            self._sweep([*after.new, *([] if scan and same_owner else after.ignored)])
        for folder in (self.path / each for each in memory.folders):
            if folder.resolve() == folder and not folder.exists():
                with suppress(OSError):  # the commit may have a file in its way
                    folder.mkdir(parents=True)
        submodules.fill(self.git, self.repository.homes, commit)
        if not all(os.path.lexists(self.path / path) for path in memory.kept):
            memory.setup = []
        self.rest(commit)
        self._scanned = time.monotonic(), Scan([], [], scan.ignored if scan and same_owner else [])

    def _snapshot(self, scan: Scan) -> tuple[str, list[str]]:
        paths = [*scan.tracked, *scan.new]
        if paths:
            listed = "".join(f"{path}\0" for path in paths)
            self.git("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=listed)
        tree = self.git("write-tree")
        self._scanned = time.monotonic(), Scan([], [], scan.ignored)
        return tree, paths

    def _status(self) -> Scan:
        options = (
            "-z",
            "--porcelain",
            "-uall",
            "--ignored=matching",
            "--ignore-submodules=all",
            "--no-renames",
        )
        scan, kept = Scan([], [], []), {path.rstrip("/") for path in self.memory.kept}
        for entry in self.git.paths("status", *options):
            mark, path = entry[:2], entry[3:].rstrip("/")
            if mark not in ("??", "!!"):
                scan.tracked.append(path)
            elif path not in kept and kept.isdisjoint(map(str, PurePosixPath(path).parents)):
                (scan.new if mark == "??" else scan.ignored).append(path)
        return scan

    def _folders(self) -> list[str]:
        """The untracked ones. A status does not show those that are empty."""
        kept = {
            *self.memory.kept,
            *(str(up) for path in self.memory.kept for up in PurePosixPath(path).parents),
        }
        others = self.git.paths("ls-files", "-z", "--others", "--directory")
        return [path[:-1] for path in others if path.endswith("/") and path[:-1] not in kept]

    def _empty(self, folders: Iterable[str]) -> list[str]:
        return [path for path in folders if not any(names for _, _, names in os.walk(self.path / path))]

    def _is_repository(self, path: str) -> bool:
        inside = self.path / path
        return os.path.lexists(inside / ".git") and inside.resolve() == inside

    def _sweep(self, paths: Iterable[str]) -> None:
        for path in paths:
            files.remove(self.path / path)
            for parent in list(PurePosixPath(path).parents)[:-1]:
                try:
                    (self.path / parent).rmdir()
                except OSError:
                    break

    def _point_head(self, commit: str) -> None:
        if (self.repository.git_dir / "reftable").exists():
            self.git("update-ref", "--no-deref", "HEAD", commit)
        else:
            files.update(Path(self.memory.admin, "HEAD"), f"{commit}\n")
