"""The targets that the line has been pointed at, each under a name that heads its runs' keys."""

import threading
from collections.abc import Callable
from pathlib import Path

from alf_tui.errors import Delayed, SignedOut, UsageError
from alf_tui.forges.forge import Forge
from alf_tui.forges.names import Names, titles_of
from alf_tui.forges.targets import open_target
from alf_tui.forges.tracker import Tracker
from alf_tui.store.database import Store


class Targets:
    def __init__(self, store: Store, forge: Callable[[], Forge]) -> None:
        self._names, self._checkout, self._forge = Names(store), store.project.checkout, forge
        self._lock = threading.Lock()
        self._open: dict[str, Tracker] = {}
        self._elsewhere: dict[tuple[Path, str], Tracker] = {}
        self.started: dict[str, tuple[str, Tracker]] = {}  # in this call; each with its name
        self.on_start: Callable[[str], None] = lambda target: None

    def start(self, text: str) -> None:
        name, tracker = self._enrol(text)
        with self._lock:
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
            titles = titles_of((*listing.tickets, *listing.others))
        except SignedOut as error:
            raise UsageError(str(error)) from None
        except Delayed:
            pass  # the board will say so
        with self._lock:
            name = self._names.claim(
                tracker.name, tracker.home, tracker.target, () if tracker.hosted else titles
            )
            if not (keep and name in self._open):
                self._names.update(name, tracker.home, tracker.target, titles)
                self._open[name] = tracker
        return name, tracker

    def tracker(self, name: str) -> Tracker:
        """Also of a target from an earlier call, whose runs go on. Raises UsageError if it is gone."""
        with self._lock:
            if name not in self._open:
                self._open[name] = open_target(self._names.target(name), self._checkout, self._forge())
            return self._open[name]

    def is_done(self, checkout: Path, target: str) -> bool:
        """Whether a ticket of another repository is, as that one's line marks it when it is merged."""
        if (checkout, target) not in self._elsewhere:
            self._elsewhere[checkout, target] = open_target(target, checkout)
        return all(ticket.done for ticket in self._elsewhere[checkout, target].read().tickets)

    def owns(self, path: str) -> bool:
        """Whether this path of the repository is a ticket file."""
        return any(tracker.owns(str(self._checkout / path)) for tracker in list(self._open.values()))
