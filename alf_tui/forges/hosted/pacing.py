"""When a host may be asked again: after a fault, and when polling."""

import time
from collections import Counter

from alf_tui.errors import Delayed

_LONGEST = 900  # seconds
_BURST = 30  # polls' worth of requests that may be saved up
RECHECK = 10  # polls after which a thing is read again, though the host has announced no change


class Pause:
    """Stops requests to a host for a while."""

    def __init__(self, poll: float) -> None:
        self._first = min(poll, 5)
        self._faults: Counter[str] = Counter()
        self._stops: dict[str, tuple[str, float]] = {}  # why and until when, by request; "" is all of them

    def check(self, what: str = "") -> None:
        for text, until in filter(None, map(self._stops.get, ("", what))):
            if time.time() < until:
                raise Delayed(text, until)

    def begin(
        self, what: str, text: str, *, seconds: float | None = None, first: float = 0, alone: bool = False
    ) -> Delayed:
        """Unless the host has said how long, it doubles for as long as `what` fails.

        If the fault may be that request's `alone`, the others wait only for a moment.
        """
        if seconds is None:
            seconds = min((first or self._first) * 2 ** min(self._faults[what], 6), _LONGEST)
        self._faults[what] += 1
        until = time.time() + seconds
        for name, end in (("", time.time() + self._first if alone else until), (what, until)):
            self._stops[name] = max((text, end), self._stops.get(name, ("", 0.0)), key=lambda stop: stop[1])
        return Delayed(text, until)

    def worked(self, what: str) -> None:
        self._faults.pop(what, None)
        self._stops.pop(what, None)


class Pace:
    """One reader's polling. A dear read is followed by a longer rest, so size cannot raise the rate."""

    def __init__(self, poll: float, requests_a_poll: int) -> None:
        self._poll, self._price = poll, poll / requests_a_poll
        self._last = self._paid_until = 0.0

    def due(self) -> bool:
        """True once a poll."""
        if abs(time.time() - self._last) < self._poll:
            return False
        self._last = time.time()
        return True

    def again(self) -> None:
        """This poll did not happen after all."""
        self._last = 0

    def affords(self) -> bool:
        return time.time() >= self._paid_until

    def spend(self, requests: int) -> None:
        self._paid_until = max(self._paid_until, time.time() - _BURST * self._poll) + requests * self._price
