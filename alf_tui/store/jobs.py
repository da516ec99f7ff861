"""The record of each job, written before it is spawned, and of what it did."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from alf_tui.project import Project
from alf_tui.store.database import Store
lazy from seats.jobs.job import Job
lazy from seats.jobs.spec import Event

Kind = Literal["agent", "check", "setup", "hook", "server"]


@dataclass(frozen=True)
class JobRecord:
    id: int  # `Project.job(id)` is its folder
    run: str
    step: str
    visit: int
    name: str
    kind: Kind
    seat: str
    role: str | None
    agent: str | None
    fresh: bool
    started: float
    ended: float | None
    outcome: str | None  # `ok`, `exit 1`, `timeout`…
    cost_usd: float | None
    doing: str  # its latest tool call or message
    copied: int


def files(project: Project, record: JobRecord) -> Job:
    return Job(project.job(record.id))


def _where(store: Store, condition: str, *values: object) -> list[JobRecord]:
    return [JobRecord(**row) for row in store.query(f"SELECT * FROM jobs WHERE {condition}", *values)]


def of_run(store: Store, key: str) -> list[JobRecord]:
    return _where(store, "run = ? ORDER BY id", key)


def of_visit(store: Store, key: str, visit: int) -> dict[str, JobRecord]:
    return {job.name: job for job in _where(store, "run = ? AND visit = ? ORDER BY id", key, visit)}


def unended(store: Store) -> list[JobRecord]:
    return _where(store, "ended IS NULL ORDER BY id")


def latest_by_seat(store: Store) -> list[JobRecord]:
    # From seat to seat through the index, where GROUP BY would read every job.
    latest = """
        WITH RECURSIVE seats(at) AS (
            SELECT min(seat) FROM jobs
            UNION ALL SELECT (SELECT min(seat) FROM jobs WHERE seat > at) FROM seats WHERE at IS NOT NULL
        ) SELECT (SELECT max(id) FROM jobs WHERE seat = at) FROM seats
    """
    return _where(store, f"id IN ({latest}) ORDER BY seat")


def spent(store: Store, *, since: float) -> float:
    """What the jobs that ran after `since` have cost so far."""
    sql = "SELECT total(cost_usd) FROM jobs WHERE ended IS NULL OR ended >= ?"
    return float(store.query(sql, since)[0][0])


def record(store: Store, **columns: Any) -> JobRecord:
    return _where(store, "id = ?", store.insert("jobs", started=time.time(), **columns))[0]


def progress(store: Store, job: JobRecord, events: Sequence[Event], copied: int) -> None:
    doing = cost = None
    with store.transaction():
        for event in events:
            if event.kind == "cost":
                cost = event.cost_usd
                continue
            doing = doing if event.kind == "result" else event.text
            store.insert(
                "events",
                run=job.run,
                step=job.step,
                job=job.id,
                at=event.at,
                kind=event.kind,
                text=event.text,
            )
        store.query(
            "UPDATE jobs SET copied = ?, doing = coalesce(?, doing), cost_usd = coalesce(?, cost_usd)"
            " WHERE id = ?",
            *(copied, doing, cost, job.id),
        )


def end(store: Store, job: JobRecord, at: float, outcome: str, cost_usd: float | None) -> None:
    store.query(
        "UPDATE jobs SET ended = ?, outcome = ?, cost_usd = coalesce(?, cost_usd) WHERE id = ?",
        *(at, outcome, cost_usd, job.id),
    )
