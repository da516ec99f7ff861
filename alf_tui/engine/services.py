"""The person's `services`: a database or containers, which run outside the sandbox."""

import os
import signal
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from alf_tui.config import schema
from alf_tui.engine.workflow import Stop
from alf_tui.store.database import Store
from alf_tui.store.facts import Facts

_PATIENCE = 600  # seconds


class Services:
    """Up before the first job, and down when the line stops with none left."""

    def __init__(self, store: Store) -> None:
        self._project, self._facts = store.project, Facts(store, "services")
        self._lock = threading.Lock()
        self._up = False

    def adopt(self) -> None:
        """The last engine's jobs are alive and may be using them."""
        self._up = self._facts.get("down") is not None

    def up(self, services: schema.Services | None, go_on: Callable[[], None]) -> None:
        """`go_on` raises if the step is to end, as on Ctrl-C while `up` holds the foreground."""
        with self._lock:
            if self._up or not services:
                return
            self._down()  # a killed engine's
            self._facts.set("down", services.down or "")
            if failure := self._run(services.up, go_on):
                raise Stop("cannot_start", f"`services.up` failed\n{failure}", pause=True)
            self._up = True

    def down(self) -> None:
        with self._lock:
            self._down()

    def _down(self) -> None:
        if (command := self._facts.get("down")) is not None:
            self._run(command)
            self._facts.forget("down")
        self._up = False

    def _run(self, command: str, go_on: Callable[[], None] = lambda: None) -> str | None:
        log = self._project.state / "services.log"
        # A file, not a pipe: a server that `up` leaves running keeps its output open.
        with log.open("ab") as output:
            start = output.tell()
            process = subprocess.Popen(
                ["/bin/sh", "-c", command],
                cwd=self._project.checkout,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        code = _wait(process, go_on)
        if code is None:
            return f"It ran for {_PATIENCE // 60} minutes. It must leave its servers in the background."
        if code == 0:
            return None
        with log.open("rb") as written:
            written.seek(max(start, log.stat().st_size - 4000))
            return f"$ {command}\n{written.read().decode(errors='replace')}"


def _wait(process: subprocess.Popen[bytes], go_on: Callable[[], None]) -> int | None:
    """One that is given up on is ended, with what it has in the foreground."""
    deadline = time.monotonic() + _PATIENCE
    try:
        while time.monotonic() < deadline:
            with suppress(subprocess.TimeoutExpired):
                return process.wait(0.1)
            go_on()
        return None
    finally:
        for number in (signal.SIGTERM, signal.SIGKILL):
            if process.returncode is None:
                os.killpg(process.pid, number)
                with suppress(subprocess.TimeoutExpired):
                    process.wait(2)
