"""The targets that the line has been pointed at, each under a name that heads its runs' keys."""

import threading
from collections.abc import Callable
from pathlib import Path

from alf_tui.errors import Delayed, SignedOut, UsageError
from alf_tui.forges.forge import Forge
from alf_tui.forges.names import claim_name
from alf_tui.forges.targets import open_target
from alf_tui.forges.tracker import Tracker
from alf_tui.store.database import Store
from alf_tui.store.facts import Facts

_TITLES = 200  # by which a moved target is known again


class Targets:
    def __init__(self, store: Store, forge: Callable[[], Forge]) -> None:
        self._store, self._forge = store, forge
        self._facts, self._checkout = Facts(store, "target"), store.project.checkout
        self._lock = threading.Lock()
        self._open: dict[str, Tracker] = {}
        self._elsewhere: dict[tuple[Path, str], Tracker] = {}
        self.started: dict[str, tuple[str, Tracker]] = {}  # in this call; each with its name
        self.on_start: Callable[[str], None] = lambda target: None

    def start(self, text: str) -> None:
        name, tracker = self._enrol(text)
        with self._lock:
            self._open[name] = tracker
            self.started = {**self.started, tracker.target: (name, tracker)}
        self.on_start(tracker.target)

    def enrol(self, text: str) -> str:
        """Its name, with nothing started."""
        name = self._enrol(text, keep=True)[0]
        self.tracker(name).expire()  # whoever asks has just seen the ticket change
        return name

    def _enrol(self, text: str, *, keep: bool = False) -> tuple[str, Tracker]:
        tracker = open_target(text, self._checkout, self._forge())
        titles = []
        try:
            listing = tracker.read()
            titles = [f"{each.id} {each.title}" for each in (*listing.tickets, *listing.others)[:_TITLES]]
        except SignedOut as error:
            raise UsageError(str(error)) from None
        except Delayed:
            pass  # the board will say so
        with self._lock:
            name = claim_name(
                self._store, tracker.name, tracker.home, tracker.target, None if tracker.hosted else titles
            )
            # From the checkout, so that they are the same tickets in another worktree, or after a move.
            home, target = (
                path.removeprefix(f"{self._checkout}/") for path in (tracker.home, tracker.target)
            )
            if not (keep and name in self._open):
                whole = self._facts.get(name)["target"] == home  # a folder outlives any one file in it
                self._facts.set(name, {"home": home, "target": home if whole else target, "titles": titles})
                self._open[name] = tracker
        return name, tracker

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
