"""Polling what no signal announces: trackers, branches and merges."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from alf_tui.engine.factory import Factory
from alf_tui.engine.workflow import Start, Wait
from alf_tui.errors import Delayed, UsageError
from alf_tui.store.runs import Status
from alf_tui.store.signals import Signal
from seats.git import GitError

_BUSY, _QUIET = (1.0, 0.002), (2.5, 0.001)  # the least seconds between polls, and their share of a core
_STILL = 5  # polls in which no run has moved, before the line counts as quiet
_LONGEST = 20.0  # seconds between polls

# A watcher says what is due, given the runs as they are. A signal that comes too late is dropped, and the
# next poll says it again if it still holds. Text or an error is a notice for the board.
Watcher = Callable[[], Iterable[Signal | Start | str | Exception]]


@dataclass
class Poll:
    moves: int  # the ledger's count when it began
    signals: list[Signal] = field(default_factory=list)
    starts: list[Start] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    delayed: bool = False  # so there may be more to do than it found
    error: Exception | None = None

    def add(self, found: Signal | Start | str | Exception) -> None:
        if isinstance(found, Signal):
            self.signals.append(found)
        elif isinstance(found, Start):
            self.starts.append(found)
        elif str(found) not in self.notices:
            self.notices.append(str(found))
        self.delayed |= isinstance(found, Delayed)


def awaited(factory: Factory) -> Iterator[Signal | str]:
    """The watcher for every Wait that has an `until`."""
    polled = {
        (workflow.name, step.name): step.action.until
        for workflow in list(factory.workflows.values())
        for step in workflow.steps
        if isinstance(step.action, Wait) and step.action.until
    }
    for run in (run for name in {name for name, _ in polled} for run in factory.ledger.of(name)):
        if run.status is Status.WAITING and (until := polled.get((run.workflow, run.step))):
            try:
                if outcome := until(factory, factory.ledger.read(run, factory.workflows[run.workflow].data)):
                    yield Signal(outcome, run.key, version=run.version)
            except (Exception, SystemExit) as error:  # a person's own code must not stop the line
                yield f"{run.key} cannot tell whether its wait is over: {error!r}"


class Watch:
    def __init__(self, watchers: Sequence[Watcher]) -> None:
        self._watchers = watchers
        self._cost = 0.0
        self._moves, self._still = 0, 0
        self.due = 0.0

    def close(self) -> None:
        """A watcher that holds something, such as a socket, has a `close`."""
        for watcher in self._watchers:
            getattr(watcher, "close", lambda: None)()

    def poll(self, moves: int) -> Poll:
        began, poll = time.thread_time(), Poll(moves)
        for watcher in self._watchers:
            try:
                for found in watcher():
                    poll.add(found)
            except (UsageError, GitError, Delayed) as error:
                poll.add(error)
            except Exception as error:
                poll.error = error
        # Two dear polls in a row mean a large target. One alone has only found something new.
        cost, self._cost = self._cost, time.thread_time() - began
        self._moves, self._still = moves, self._still + 1 if moves == self._moves else 0
        least, share = _QUIET if self._still >= _STILL else _BUSY
        self.due = time.time() + min(max(min(cost, self._cost) / share, least), _LONGEST)
        return poll
