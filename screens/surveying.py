"""A screen whose facts take too long to read on the way to a repaint."""

import time

from screens.client import Client
from screens.triage import Triage

_BUSY_SECONDS, _QUIET_SECONDS = 2, 30  # between readings; some facts change though the store does not


class Surveying[T](Triage):
    def __init__(self, client: Client) -> None:
        super().__init__(client)
        self._read_at = float("-inf")
        self._stale = self._reading = False

    def survey(self) -> T:
        """Called in a thread."""
        raise NotImplementedError

    def surveyed(self, found: T) -> None:
        raise NotImplementedError

    def reread(self) -> None:
        self._stale = True

    def tick(self) -> None:
        rest = _BUSY_SECONDS if self._stale else _QUIET_SECONDS
        if not self._reading and time.monotonic() - self._read_at >= rest:
            self._stale, self._reading = False, True
            self.client.host.background(self._read, self.surveyed)

    def _read(self) -> T:
        try:
            return self.survey()
        finally:
            self._read_at, self._reading = time.monotonic(), False
