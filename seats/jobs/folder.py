"""A job's folder: all that its supervisor and everyone else know of each other."""

import json
import os
import threading
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from seats.jobs.processes import Identity
from seats.jobs.spec import Exit, Report

# Claims that no process holds.
STOPPED = Identity(0, "stopped")  # the job was stopped before a supervisor took it
TORN = Identity(0, "torn")  # a power cut left the file empty


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.prompt = path / "prompt.md"
        self.raw = path / "raw.log"
        self.transcript = path / "transcript.log"
        self.events = path / "events.jsonl"
        self.claim = path / "claim.json"
        self.members = path / "members.json"
        self.report = path / "report.json"  # so far; it counts only if the supervisor is lost
        self.exit = path / "exit.json"
        self.bell = path / "bell"  # a FIFO, there only while somebody waits

    def take(self, claimant: Identity) -> bool:
        """Claim the job. Of any number who try, one succeeds."""
        self.path.mkdir(parents=True, exist_ok=True)
        part = _part(self.claim)
        try:
            part.write_bytes(json.dumps(claimant).encode())
            os.link(part, self.claim)
        except FileExistsError:
            return False
        finally:
            part.unlink(missing_ok=True)
        return True

    def claimant(self) -> Identity | None:
        if not self.claim.exists():
            return None
        return Identity(*(_load(self.claim) or TORN))

    def write_members(self, members: Iterable[Identity]) -> None:
        _store(self.members, list(members))

    def read_members(self) -> list[Identity]:
        return [Identity(*member) for member in _load(self.members) or ()]

    def write_report(self, report: Report) -> None:
        _store(self.report, vars(report))

    def read_report(self) -> Report | None:
        fields = _load(self.report)
        return Report(**fields) if fields else None

    def reserve_exit(self) -> None:
        """Set room aside, so that the exit can still be written when the disk has filled."""
        _part(self.exit).write_bytes(b" " * 16384)

    def write_exit(self, exit: Exit) -> None:
        _store(self.exit, {**vars(exit), "report": exit.report and vars(exit.report)})

    def read_exit(self) -> Exit | None:
        fields = _load(self.exit)
        if fields is None:
            return None
        return Exit(**{**fields, "report": fields["report"] and Report(**fields["report"])})

    def listen(self) -> int:
        """A descriptor that turns readable at `ring`. Nobody reads it, so every listener wakes."""
        while True:
            with suppress(FileExistsError):
                self.path.mkdir(parents=True, exist_ok=True)
                os.mkfifo(self.bell, 0o600)
            with suppress(FileNotFoundError):  # it was rung and removed just now
                return os.open(self.bell, os.O_RDWR | os.O_NONBLOCK)

    def ring(self) -> None:
        with suppress(OSError):  # nobody listens
            bell = os.open(self.bell, os.O_RDWR | os.O_NONBLOCK)
            try:
                os.write(bell, b"!")
                self.bell.unlink()
            finally:
                os.close(bell)


def _part(path: Path) -> Path:
    return path.with_name(f".{path.name}.{os.getpid()}.{threading.get_ident()}")


def _store(path: Path, value: object) -> None:
    part = _part(path)
    with open(os.open(part, os.O_WRONLY | os.O_CREAT, 0o666), "wb") as file:  # over any reserved room
        file.write(json.dumps(value).encode())
        file.truncate()
    part.replace(path)


def _load(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except FileNotFoundError, ValueError:
        return None
