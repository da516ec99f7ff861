"""Where things are: the person's repository, and the line's own folder for it."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from urllib.parse import quote
lazy import hashlib

from platformdirs import user_data_path

from alf_tui.errors import UsageError
lazy from seats.files import there, why_unread

CONFIG = ".alf/config.yaml"


@dataclass(frozen=True)
class Project:
    checkout: Path
    git_dir: Path  # the common one, which linked worktrees share
    state: Path

    @classmethod
    def find(cls, folder: Path | None = None, data: Path | None = None) -> Project:
        """The project that `folder` is in. Its state goes under `data`, or the platform's place."""
        checkout, git_dir = _locate(folder or Path.cwd())
        return cls(checkout, git_dir, (data or user_data_path("alf-tui")).resolve() / _state_name(git_dir))

    @property
    def settings(self) -> Path:
        """The `.alf` folder. A linked worktree without one uses the main worktree's."""
        own, main = self.checkout / CONFIG, self.git_dir.parent / CONFIG
        shared = self.git_dir.name == ".git" and own != main and not there(own) and there(main)
        return (main if shared else own).parent

    @property
    def config_file(self) -> Path:
        return self.settings / "config.yaml"

    @property
    def configured(self) -> bool:
        return self.has("config.yaml")

    def has(self, name: str) -> bool:
        """Whether `.alf` holds this. What cannot be reached is an error, lest a default replace it."""
        with self.reading(name) as path:
            return there(path) and bool(path.stat())

    @contextmanager
    def reading(self, name: str) -> Iterator[Path]:
        """A path in `.alf`. A failure to read it is the person's to mend."""
        try:
            yield self.settings / name
        except OSError as error:
            why = why_unread(Path(error.filename or name), error)
            raise UsageError(f".alf/{name} cannot be read: {why}") from None

    @property
    def database(self) -> Path:
        return self.state / "store.db"

    @property
    def bell(self) -> Path:
        return self.state / "bell"

    @property
    def trial(self) -> Project:
        """Where `init` and `doctor` try things out, whether or not the line is running."""
        return Project(self.checkout, self.git_dir, self.state.with_name(f"{self.state.name}-trial"))

    def job(self, job_id: int) -> Path:
        return self.state / "jobs" / str(job_id)

    def artefacts(self, key: str) -> Path:
        return self.state / "artefacts" / folder_name(key)


def folder_name(key: str) -> str:
    """A run's key as one path or ref component, whatever it holds."""
    return quote(key, safe="/").replace("/", "+").replace(".", "%2E").replace("~", "%7E")


def numbered(name: str) -> Iterator[str]:
    """The names to try in turn when one may be taken: `export`, `export-2`, `export-3`…"""
    yield name
    yield from (f"{name}-{number}" for number in count(2))


def _locate(folder: Path) -> tuple[Path, Path]:
    # The one git call outside seats.git: every command needs it, and GitPython takes 95 ms to import.
    ask = ["git", "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir"]
    try:
        found = subprocess.run(ask, cwd=folder, capture_output=True)
    except FileNotFoundError:
        raise UsageError("git is not installed. Install git 2.38 or later.") from None
    if found.returncode:
        said = os.fsdecode(found.stderr).strip()
        if "not a git repository" in said:
            raise UsageError(f"{folder} is not in a git repository. Go to one, or run `git init` here.")
        raise UsageError(f"git cannot work in {folder}: {said}")
    checkout, git_dir = os.fsdecode(found.stdout).splitlines()[-2:]
    return Path(checkout).resolve(), Path(git_dir).resolve()


def _state_name(git_dir: Path) -> str:
    """Kept in the clone, so a moved one keeps its board, and a copy or a new one starts its own."""
    mark, here = git_dir / "alf-id", os.fsencode(git_dir)
    said = mark.read_bytes() if mark.exists() else b""
    name, _, place = said.partition(b"\n")
    if place == here:
        return name.decode()
    original = Path(os.fsdecode(place), mark.name)
    if not said or (original.exists() and original.read_bytes() == said):
        folder = git_dir.parent.name if git_dir.name == ".git" else git_dir.name
        # Seats lie under this, and some toolchains trip over odd characters in their path.
        plain = "".join(char if char.isascii() and char.isalnum() else "-" for char in folder)[:20]
        name = f"{plain}-{hashlib.sha256(here + (said or os.urandom(8))).hexdigest()[:8]}".encode()
    fresh = git_dir / f"alf-id.{os.getpid()}"
    fresh.write_bytes(name + b"\n" + here)
    with suppress(FileExistsError):  # another terminal was first
        fresh.replace(mark) if said else os.link(fresh, mark)
    fresh.unlink(missing_ok=True)
    return _state_name(git_dir)
