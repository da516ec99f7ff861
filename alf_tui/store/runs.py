"""Runs, and the one function that changes them."""

import json
import sqlite3
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from alf_tui.store import signals
from alf_tui.store.database import Store
from alf_tui.store.signals import Signal


class Status(StrEnum):
    ACTIVE = "active"  # at a step, or queued for what the step needs
    WAITING = "waiting"
    PARKED = "parked"
    ENDED = "ended"


class Flag(StrEnum):
    """In board order."""

    PARK = "PARK"
    ASK = "ASK"
    CHECK = "CHECK"
    LANE = "LANE"
    SWEEP = "SWEEP"
    READY = "READY"
    WAIT = "WAIT"
    DONE = "DONE"
    MERGED = "MERGED"
    SKIP = "SKIP"


@dataclass(frozen=True)
class Reason:
    """Why a run is parked."""

    code: str
    text: str
    step: str = ""  # where it stopped
    then: str = ""  # where unparking takes it


@dataclass(frozen=True)
class Card:
    """What a run shows of itself, so that no view has to know its workflow."""

    title: str = ""
    flag: str | None = None  # None keeps a waiting or ended run off the board
    says: str = ""  # what it is doing
    next: str = ""  # what follows, or whom it waits for
    question: str | None = None
    choices: Sequence[str] = ()
    source: str | None = None  # the file that the person edits to change its subject
    branch: str | None = None
    base: str | None = None
    sha: str | None = None
    pr: str | None = None
    url: str | None = None


@dataclass(frozen=True)
class Run:
    key: str
    workflow: str
    target: str
    step: str
    data: dict[str, Any]
    status: Status = Status.ACTIVE
    version: int = 0  # rises when it stops or sets off: what a person's command was decided on
    visit: int = 0  # rises with each step; jobs are adopted by it
    state: str | None = None
    signal: dict[str, Any] | None = None  # the one that brought it to this step
    deadline: float | None = None
    settled: bool = False  # whether the runs that it blocks may go on
    lane: int | None = None
    seat: str | None = None
    reason: Reason | None = None
    accepts: Sequence[str] = ()
    blockers: Sequence[str] = ()
    card: Card = field(default_factory=Card)
    created: float = field(default_factory=time.time)
    updated: float = 0

    @property
    def chain(self) -> Sequence[str]:
        """The standing tasks that led to it."""
        chain: Sequence[str] = self.data.get("chain", ())
        return chain


@dataclass(frozen=True)
class Note:
    """An event, before it has a time."""

    run: str
    kind: str
    step: str
    text: str


def load(store: Store) -> dict[str, Run]:
    return {row["key"]: decode(row) for row in store.query("SELECT * FROM runs ORDER BY rowid")}


def status(store: Store, key: str) -> Status | None:
    return next((Status(row[0]) for row in store.query("SELECT status FROM runs WHERE key = ?", key)), None)


def decode(row: sqlite3.Row) -> Run:
    found = {name: row[name] for name in Run.__dataclass_fields__}
    for name in ("data", "signal", "reason", "accepts", "blockers", "card"):
        found[name] = found[name] and json.loads(found[name])
    found["reason"] = found["reason"] and Reason(**found["reason"])
    found["card"] = Card(**found["card"])
    return Run(**{**found, "status": Status(found["status"]), "settled": bool(found["settled"])})


def save(
    store: Store,
    runs: Iterable[Run],
    notes: Iterable[Note] = (),
    sent: Iterable[Signal] = (),
    handled: Iterable[tuple[Signal, str | None]] = (),
) -> None:
    """Store moves with their events and signals: all of it, or none."""
    now = time.time()
    with store.transaction():
        change = store.query("SELECT coalesce(max(change), 0) + 1 FROM runs")[0][0]
        for run in runs:
            plain = {"card": vars(run.card), "reason": run.reason and vars(run.reason)}
            columns = {**vars(run), **plain, "updated": now, "change": change}
            updates = ", ".join(f"{name} = excluded.{name}" for name in columns)
            store.query(
                f"INSERT INTO runs ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
                f" ON CONFLICT (key) DO UPDATE SET {updates}",
                *columns.values(),
            )
        for note in notes:
            store.insert("events", at=now, **vars(note))
        for signal in sent:
            signals.add(store, signal)
        for signal, refusal in handled:
            store.query("UPDATE signals SET handled = ?, refusal = ? WHERE id = ?", now, refusal, signal.id)
