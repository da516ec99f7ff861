"""A program in a pseudo-terminal: what a person would see, and when."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import termios
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil

COLUMNS, LINES = 160, 48


class Terminal:
    def __init__(self, argv: Sequence[str], folder: Path) -> None:
        self._master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", LINES, COLUMNS, 0, 0))
        self.started = time.perf_counter()
        self._child = subprocess.Popen(
            argv, cwd=folder, stdin=slave, stdout=slave, stderr=slave, start_new_session=True
        )
        os.close(slave)
        self.process = psutil.Process(self._child.pid)

    def __enter__(self) -> Terminal:
        return self

    def __exit__(self, *error: object) -> None:
        self._child.kill()
        self._child.wait()
        os.close(self._master)

    def until(self, text: str, seconds: float = 60) -> float:
        """The time at which `text` arrived."""
        seen, deadline = b"", time.perf_counter() + seconds
        while text.encode() not in seen:
            if not select.select([self._master], [], [], max(deadline - time.perf_counter(), 0))[0]:
                raise TimeoutError(f"{text} never came; the last was {seen[-2000:]!r}")
            seen = seen[-4096:] + os.read(self._master, 1 << 16)
        return time.perf_counter()

    def rest(self, seconds: float) -> None:
        """Read and drop whatever comes for that long."""
        deadline = time.perf_counter() + seconds
        while (left := deadline - time.perf_counter()) > 0:
            if select.select([self._master], [], [], left)[0]:
                os.read(self._master, 1 << 16)

    def settle(self) -> None:
        """Until it has used next to no CPU for a tenth of a second."""
        used = float("-inf")
        while used + 0.005 < (used := self.cpu()):
            self.rest(0.1)

    def press(self, keys: str, shows: str) -> float:
        """Seconds from the keys to the text that they bring."""
        began = time.perf_counter()
        os.write(self._master, keys.encode())
        return self.until(shows) - began

    def quit(self) -> None:
        self.press("q", "\x1b[?1049l")  # it leaves the alternate screen

    def exit_code(self) -> int:
        with suppress(OSError):  # which is how Linux says that the terminal's last user has gone
            while select.select([self._master], [], [], 60)[0] and os.read(self._master, 1 << 16):
                pass
        return self._child.wait()

    def cpu(self) -> float:
        """Seconds on a core, its children's too. Those that have ended are counted only to a hundredth."""
        seconds = 0.0
        for process in (self.process, *self.process.children(recursive=True)):
            with suppress(psutil.Error, OSError):
                # The clock of clock_getcpuclockid(3): every thread that it has had, to the nanosecond.
                seconds += time.clock_gettime(~process.pid << 3 | 2) + sum(process.cpu_times()[2:4])
        return seconds

    def peak_megabytes(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6
