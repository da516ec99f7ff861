"""Standing tasks, as views read and start them."""

import json
import time
from dataclasses import dataclass

from alf_tui.errors import UsageError
from alf_tui.store import commands
from alf_tui.store.database import Store
from seats.text import one_line

_UNPRICED_USD = 1  # a cap has to hold for an agent that does not say what it costs


@dataclass(frozen=True)
class LastRun:
    key: str
    at: float
    says: str


@dataclass(frozen=True)
class TaskRow:
    name: str
    on: bool
    when: str
    subject: str  # what it has to be given, as in "a ticket's number"; empty if nothing
    last: LastRun | None
    next: float | None  # by its clock
    queued: int  # events that wait their turn

    def cells(self, now: float) -> tuple[str, str, str, str, str]:
        """Its name, whether it is on, its last and next run, and its triggers."""
        last = f"{_clock(self.last.at, now)} {one_line(self.last.says, 30)}" if self.last else "-"
        due = f"{self.queued} queued" if self.queued else _clock(self.next, now) if self.next else "-"
        return self.name, "on" if self.on else "off", last, due, one_line(self.when)


def _clock(at: float, now: float) -> str:
    return time.strftime("%a %H:%M" if abs(at - now) < 6 * 86400 else "%d %b", time.localtime(at))


def last_run(store: Store, name: str) -> LastRun | None:
    sql = "SELECT key, created, card FROM runs WHERE workflow = ? ORDER BY created DESC LIMIT 1"
    return next(
        (LastRun(key, at, json.loads(card)["says"]) for key, at, card in store.query(sql, name)), None
    )


def start(store: Store, task: TaskRow, subject: str) -> str:
    """Now, whether it is on or not. Returns the run's key."""
    subject = subject.strip().removeprefix("#")
    if task.subject and not subject:
        raise UsageError(f"{task.name} needs {task.subject}.")
    return commands.begin(store, task.name, subject or "run", subject=subject, chain=[task.name])


def spent(store: Store, *, since: float) -> float:
    """What the agents of the runs that tasks led to have cost, in calls that ran after `since`."""
    sql = """SELECT total(coalesce(cost_usd, ?)) FROM jobs JOIN runs ON runs.key = jobs.run
        WHERE (ended IS NULL OR ended >= ?) AND kind = 'agent' AND json_array_length(data, '$.chain')"""
    return float(store.query(sql, _UNPRICED_USD, since)[0][0])
