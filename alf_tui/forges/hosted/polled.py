"""Something on a host that is read again when it may have changed, and as often as the pace allows."""

import threading
import time
from collections.abc import Callable

from alf_tui.errors import Delayed, UsageError
from alf_tui.forges.hosted.host import Host
from alf_tui.forges.hosted.pacing import RECHECK, Pace


class Polled[T]:
    def __init__(self, host: Host, ask: Callable[[], T], empty: T) -> None:
        self.value = empty  # the same object until it differs
        self._host, self._ask = host, ask
        self._pace = Pace(host.poll, host.requests_a_poll)
        self._lock = threading.RLock()
        self._fault = ""
        self._last: tuple[object, float] | None = None  # the host's stamp and the time

    @property
    def expired(self) -> bool:
        return not self._last

    def expire(self) -> None:
        """The next read asks at once."""
        with self._lock:
            self._last = None

    def read(self) -> T:
        with self._lock:
            if self._pace.due() or not self._last:
                try:
                    self._poll()
                except Delayed:
                    self._pace.again()
                    raise
                except UsageError as error:  # kept, so that a wrong target is not asked for every second
                    self._fault, self._last = str(error), (None, time.time())
            if self._fault:
                raise UsageError(self._fault)
            return self.value

    def _poll(self) -> None:
        host, now = self._host, time.time()
        stamp = host.stamp()
        if self._last:
            unchanged = stamp == self._last[0] and now - self._last[1] < RECHECK * host.poll
            if unchanged or not self._pace.affords():
                return
        before = host.wire.spent
        try:
            value = self._ask()
        finally:
            self._pace.spend(host.wire.spent - before)
        self._last, self._fault = (stamp, now), ""
        if value != self.value:
            self.value = value
