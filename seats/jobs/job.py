"""A job as everyone but its supervisor sees it. All its state is in its folder, so any process may ask."""

import json
import os
import select
import signal
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from seats.jobs import processes
from seats.jobs.folder import STOPPED, Folder
from seats.jobs.spec import Event, Exit, JobSpec
lazy from seats.jobs.launcher import launch, resident

_LOOK_SECONDS = 0.1
_BATCH_BYTES = 1 << 18


def warm() -> None:
    """Start the resident process now, so that the first job need not wait for it."""
    resident()


class Job:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self._files = Folder(self.folder)
        self.raw = self._files.raw
        self.transcript = self._files.transcript

    def start(self, spec: JobSpec) -> None:
        """Run the job, unless it has been claimed. It is claimed on return; OSError if it cannot be."""
        if not self.claimed():
            launch(self.folder, replace(spec, cwd=os.path.abspath(spec.cwd)))

    def claimed(self) -> bool:
        return self._files.claim.exists()

    def alive(self) -> bool:
        supervisor = self._files.claimant()
        return supervisor is not None and supervisor.alive() and not self._files.exit.exists()

    def exit(self) -> Exit | None:
        if (found := self._files.read_exit()) or self._files.claimant() != STOPPED:
            return found
        at = self._files.claim.stat().st_mtime
        return Exit("stopped", None, at, at)

    def last_output(self) -> float | None:
        try:
            status = self.raw.stat()
        except FileNotFoundError:
            return None
        return status.st_mtime if status.st_size else None

    def usage(self) -> tuple[float, int]:
        """CPU seconds and resident bytes of the supervisor and all below it."""
        supervisor = self._files.claimant()
        return processes.usage(supervisor) if supervisor and self.alive() else (0.0, 0)

    def output(self, limit: int) -> str:
        """The last `limit` bytes printed, as they came: pass them through `printable` to show them."""
        try:
            with self.raw.open("rb") as file:
                file.seek(max(0, file.seek(0, os.SEEK_END) - limit))
                return file.read(limit).decode(errors="replace")
        except FileNotFoundError:
            return ""

    def stop(self) -> None:
        """Ask for the job's end. One that is not yet claimed will never run."""
        if not self.claimed() and self._files.take(STOPPED):
            self._files.ring()
        elif (supervisor := self._files.claimant()) and supervisor.alive():
            with suppress(ProcessLookupError):
                os.kill(supervisor.pid, signal.SIGUSR1)
                os.kill(supervisor.pid, signal.SIGCONT)
        else:
            self._ended()  # with its supervisor gone, nobody else will end what it started

    def wait(
        self, on_events: Callable[[list[Event], int], None], leave: threading.Event, offset: int = 0
    ) -> Exit | None:
        """Block until the job ends, or return None once `leave` is set.

        `on_events` gets the events from `offset` on, in batches, each with the offset that follows it.
        """
        bell = select.poll()
        with ExitStack() as stack:
            with suppress(OSError):  # with no room for a bell, looking now and then will do
                listener = self._files.listen()
                stack.callback(os.close, listener)
                bell.register(listener, select.POLLIN)
            while True:
                ended = self._ended()
                while events := self._events(offset):
                    offset += sum(map(len, events))
                    on_events([Event(**json.loads(line)) for line in events], offset)
                    if not ended and (leave.is_set() or sum(map(len, events)) < _BATCH_BYTES):
                        break
                if ended:
                    self._files.ring()
                    return ended
                if leave.is_set():
                    return None
                bell.poll(_LOOK_SECONDS * 1000)

    def _events(self, offset: int) -> list[bytes]:
        try:
            with self._files.events.open("rb") as file:
                file.seek(offset)
                return [line for line in file.readlines(_BATCH_BYTES) if line.endswith(b"\n")]
        except FileNotFoundError:
            return []

    def _ended(self) -> Exit | None:
        supervisor = self._files.claimant()
        # In this order: a supervisor writes the exit and then goes.
        gone = supervisor is not None and not supervisor.alive()
        if (found := self.exit()) or not (supervisor and gone):
            return found
        processes.end_all(self._files.read_members(), supervisor.mark)
        lost = Exit("lost", None, self._files.claim.stat().st_mtime, time.time(), self._files.read_report())
        try:
            self._files.write_exit(lost)
        except OSError:  # nor could the supervisor, then
            return replace(lost, ending="disk")
        return lost
