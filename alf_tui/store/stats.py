"""What the line has cost and made, from the tables that the store keeps for this."""

import sqlite3
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from math import fsum
from typing import NamedTuple

from alf_tui.project import Project
from alf_tui.store import leaks
from alf_tui.store.database import Store

_DAYS = 30
_QUARTER = 900  # seconds: in every time zone a day is made of whole ones
_WAITS = {"PARK": "parked", "ASK": "asked", "DONE": "drafts"}
_WORK = """
    SELECT kind, agent, role, step, count(*) AS calls, sum(fresh) AS starts,
        total(max(ended - started, 0)) AS seconds, total(outcome NOT IN ('ok', 'stopped', 'disk')) AS failed,
        total(cost_usd) AS usd, total(kind = 'agent' AND ended IS NOT NULL AND cost_usd IS NULL) AS unpriced
    FROM jobs GROUP BY role, agent, kind, step
"""
_TICKETS = """
    SELECT builder, calls, rounds, drafted IS NOT NULL AS has_draft, fate, setbacks = 0 AS clean,
        count(*) AS number, sum(starts) AS starts
    FROM tickets GROUP BY 1, 2, 3, 4, 5, 6
"""
_SPENT = f"""
    SELECT CAST(started / {_QUARTER} AS INTEGER), total(cost_usd),
        total(ended IS NOT NULL AND cost_usd IS NULL)
    FROM jobs WHERE kind = 'agent' AND started >= ? GROUP BY 1
"""


class Cost(NamedTuple):
    usd: float = 0  # of the calls whose cost is known
    unpriced: int = 0  # how many others there were

    @property
    def known(self) -> float | None:
        """None if all that is known is that it was not free."""
        return None if self.unpriced and not self.usd else self.usd

    def each(self, number: int) -> Cost | None:
        return Cost(self.usd / number, self.unpriced) if number else None


@dataclass(frozen=True)
class Stage:
    name: str
    seconds: float  # for which its jobs ran
    cost: Cost


@dataclass(frozen=True)
class Record:
    """An agent's."""

    name: str
    roles: Sequence[str]
    calls: int
    starts: int
    failed: int  # calls that ended in an error or at a cap
    corrections: int
    seconds: float
    cost: Cost
    built: int  # tickets
    first_time: int  # of those, drafted with no rework, correction or park
    merged: int
    sent_back: int  # how often its judgement led to rework


@dataclass(frozen=True)
class Day:
    date: date
    cost: Cost
    drafted: int
    merged: int


@dataclass(frozen=True)
class Stats:
    tickets: int
    drafted: int
    merged: int
    closed: int  # drafts that will not be merged
    starts: int  # for those tickets
    calls: Mapping[int, int]  # how many tickets took each number of them
    rounds: Mapping[int, int]  # the same, of the tickets that were reviewed
    cost: Cost  # of every run: planning, sweeps and parked tickets are part of what a draft costs
    parks: Mapping[str, int]
    stages: Sequence[Stage]
    waiting: Mapping[str, float]  # seconds, summed over the runs
    agents: Sequence[Record]
    days: Sequence[Day]
    leaks: Sequence[leaks.Leak]

    @property
    def starts_per_ticket(self) -> float | None:
        return self.starts / self.tickets if self.tickets else None

    @property
    def merge_rate(self) -> float | None:
        return self.merged / self.drafted if self.drafted else None


def mean(spread: Mapping[int, int]) -> float | None:
    return sum(value * times for value, times in spread.items()) / sum(spread.values()) if spread else None


def read(project: Project, now: float) -> Stats:
    """On a connection of its own, so that nobody waits for it and all the figures are of one moment."""
    with closing(Store(project)) as store:
        store.query("BEGIN")
        work, tickets, causes = store.query(_WORK), store.query(_TICKETS), leaks.causes(store)
        waits = store.query(
            "SELECT flag, total(max(coalesce(until, ?) - since, 0)) FROM waits GROUP BY 1", now
        )
        days = _days(store, now)
    parks: Counter[str] = Counter()
    for cause in causes:
        parks[cause.code] += cause.times * (cause.kind == "park")
    stages = [
        Stage(name, fsum(row["seconds"] for row in rows), _cost(rows))
        for name, rows in _by("step", work).items()
    ]
    agents = [
        _record(name, rows, [row for row in tickets if row["builder"] == name], causes)
        for name, rows in _by("agent", (row for row in work if row["kind"] == "agent")).items()
    ]
    drafts, waited = [row for row in tickets if row["has_draft"]], {row[0]: row[1] for row in waits}
    return Stats(
        tickets=_number(tickets),
        drafted=_number(drafts),
        merged=_number(row for row in drafts if row["fate"] == "merged"),
        closed=_number(row for row in drafts if row["fate"] == "dropped"),
        starts=sum(row["starts"] for row in tickets),
        calls=_spread("calls", tickets),
        rounds=_spread("rounds", (row for row in tickets if row["rounds"])),
        cost=_cost(work),
        parks=dict((+parks).most_common()),
        stages=sorted(stages, key=lambda stage: -stage.seconds),
        waiting={name: waited.get(flag, 0.0) for flag, name in _WAITS.items()},
        agents=sorted(agents, key=lambda record: -record.calls),
        days=days,
        leaks=leaks.by_stage(causes),
    )


def _record(
    name: str, work: Sequence[sqlite3.Row], built: Sequence[sqlite3.Row], causes: Sequence[leaks.Cause]
) -> Record:
    def setbacks(kind: str) -> int:
        return sum(cause.times for cause in causes if (cause.agent, cause.kind) == (name, kind))

    return Record(
        name=name,
        roles=list(_by("role", work)),
        calls=sum(row["calls"] for row in work),
        starts=sum(row["starts"] for row in work),
        failed=int(sum(row["failed"] for row in work)),
        corrections=setbacks("correction"),
        seconds=fsum(row["seconds"] for row in work),
        cost=_cost(work),
        built=_number(built),
        first_time=_number(row for row in built if row["has_draft"] and row["clean"]),
        merged=_number(row for row in built if row["fate"] == "merged"),
        sent_back=setbacks("rework"),
    )


def _days(store: Store, now: float) -> list[Day]:
    @cache
    def day_of(quarter: int) -> date:
        return date(*time.localtime(quarter * _QUARTER)[:3])

    def counted(column: str, condition: str) -> Counter[date]:
        sql = f"SELECT CAST({column} / {_QUARTER} AS INTEGER), count(*) FROM tickets"
        found: Counter[date] = Counter()
        for quarter, number in store.query(f"{sql} WHERE {condition} AND {column} >= ? GROUP BY 1", since):
            found[day_of(quarter)] += number
        return found

    since = now - (_DAYS + 1) * 86400
    costs: defaultdict[date, Cost] = defaultdict(Cost)
    for quarter, usd, unpriced in store.query(_SPENT, since):
        day = day_of(quarter)
        costs[day] = Cost(costs[day].usd + usd, costs[day].unpriced + int(unpriced))
    drafted, merged = counted("drafted", "TRUE"), counted("landed", "fate = 'merged'")
    dates = [day_of(int(now / _QUARTER)) - timedelta(back) for back in reversed(range(_DAYS))]
    return [Day(day, costs[day], drafted[day], merged[day]) for day in dates]


def _by(column: str, rows: Iterable[sqlite3.Row]) -> dict[str, list[sqlite3.Row]]:
    found = defaultdict(list)
    for row in rows:
        found[row[column]].append(row)
    return found


def _cost(work: Sequence[sqlite3.Row]) -> Cost:
    return Cost(fsum(row["usd"] for row in work), int(sum(row["unpriced"] for row in work)))


def _number(tickets: Iterable[sqlite3.Row]) -> int:
    return sum(row["number"] for row in tickets)


def _spread(column: str, tickets: Iterable[sqlite3.Row]) -> dict[int, int]:
    return dict(sorted((int(value), _number(rows)) for value, rows in _by(column, tickets).items()))
