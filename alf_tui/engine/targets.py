"""The targets that the line has been pointed at, each under a name that heads its runs' keys."""

import threading
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path

from alf_tui.errors import Delayed
from alf_tui.forges.forge import Forge
from alf_tui.forges.targets import open_target
from alf_tui.forges.tracker import Tracker
from alf_tui.store.database import Store
from alf_tui.store.facts import Facts


class Targets:
    def __init__(self, store: Store, forge: Callable[[], Forge]) -> None:
        self._forge = forge
        self._facts, self._checkout = Facts(store, "target"), store.project.checkout
        self._lock = threading.Lock()
        self._open: dict[str, Tracker] = {}
        self._elsewhere: dict[tuple[Path, str], Tracker] = {}
        self.started: dict[str, tuple[str, Tracker]] = {}  # in this call; each with its name

    def start(self, text: str) -> None:
        tracker = open_target(text, self._checkout, self._forge())
        with suppress(Delayed):  # the board will say so
            tracker.read()
        with self._lock:
            known = self._facts.all()
            names = (tracker.name + f"-{number}" * (number > 1) for number in count(1))
            name = next(name for name in names if name not in known or known[name]["home"] == tracker.home)
            # The whole folder outlives any one file in it.
            if name not in known or known[name]["target"] != tracker.home:
                self._facts.set(name, {"home": tracker.home, "target": tracker.target})
            self._open[name] = tracker
            self.started = {**self.started, tracker.target: (name, tracker)}

    def tracker(self, name: str) -> Tracker:
        """Also of a target from an earlier call, whose runs go on. Raises UsageError if it is gone."""
        with self._lock:
            if name not in self._open:
                self._open[name] = open_target(self._facts.get(name)["target"], self._checkout, self._forge())
            return self._open[name]

    def is_done(self, checkout: Path, target: str) -> bool:
        """Whether a ticket of another repository is, as that one's line marks it when it is merged."""
        if (checkout, target) not in self._elsewhere:
            self._elsewhere[checkout, target] = open_target(target, checkout)
        return all(ticket.done for ticket in self._elsewhere[checkout, target].read().tickets)

    def owns(self, path: str) -> bool:
        """Whether this path of the repository is a ticket file."""
        return any(tracker.owns(str(self._checkout / path)) for tracker in list(self._open.values()))
