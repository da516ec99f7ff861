"""What the engine sleeps on: a named pipe that any thread or terminal can ring."""

import os
import select
import threading
from contextlib import suppress
from pathlib import Path


class Bell:
    def __init__(self, path: Path) -> None:
        path.unlink(missing_ok=True)
        os.mkfifo(path, 0o600)
        self._pipe: int | None = os.open(path, os.O_RDWR | os.O_NONBLOCK)
        self._lock = threading.RLock()  # a signal handler may ring inside a ring

    def ring(self) -> None:
        with self._lock, suppress(BlockingIOError):  # a full pipe is ringing already
            if self._pipe is not None:
                os.write(self._pipe, b".")

    def sleep(self, seconds: float) -> None:
        assert self._pipe is not None
        if select.select([self._pipe], [], [], max(seconds, 0))[0]:
            os.read(self._pipe, 1 << 16)

    def close(self) -> None:
        with self._lock:
            pipe, self._pipe = self._pipe, None
        if pipe is not None:
            os.close(pipe)
