"""When a host may be asked again: after a fault, and when polling."""

import time
from collections import Counter

from alf_tui.errors import Delayed

_LONGEST = 900  # seconds
_BURST = 30  # polls' worth of requests that may be saved up
RECHECK = 10  # polls after which a thing is read again, though the host has announced no change


class Pause:
    """Stops every request to a host for a while."""

    def __init__(self, poll: float) -> None:
        self._first = min(poll, 5)
        self._faults: Counter[str] = Counter()
        self._text, self._until = "", 0.0

    def check(self) -> None:
        if time.time() < self._until:
            raise Delayed(self._text, self._until)

    def begin(self, what: str, text: str, *, seconds: float | None = None, first: float = 0) -> Delayed:
        """Unless the host has said how long, it doubles for as long as `what` fails."""
        if seconds is None:
            seconds = min((first or self._first) * 2 ** min(self._faults[what], 6), _LONGEST)
        self._faults[what] += 1
        self._text, self._until = text, max(self._until, time.time() + seconds)
        return Delayed(text, self._until)

    def worked(self, what: str) -> None:
        self._faults.pop(what, None)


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
