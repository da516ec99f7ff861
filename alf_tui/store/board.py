"""The board: every run as one row, with what needs the person first."""

import json
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import fsum
from typing import Any

from alf_tui.errors import UsageError
from alf_tui.store import jobs, line, signals
from alf_tui.store.database import Store
from alf_tui.store.jobs import JobRecord
from alf_tui.store.line import Line
from alf_tui.store.runs import Card, Flag, Reason, Status

_ORDER = {flag: place for place, flag in enumerate(Flag)}
_FLAGS: Mapping[str, Flag] = Flag.__members__
_CLAIM_SECONDS = 5  # a job is recorded a moment before its supervisor claims it
_PLAIN_STATES: Mapping[str, str] = {Status.ACTIVE: "running", Status.ENDED: "ended"}
_CHANGED = """
    SELECT key, target, status, state, version, seat, lane, settled, updated, change,
        iif(state = 'received' AND json_extract(data, '$.chain[0]') IS NULL, target, '') AS needs_start,
        printf('[%s, %s, %s, %s]', card, accepts, blockers, coalesce(reason, 'null')),
        (SELECT total(cost_usd) FROM jobs WHERE run = runs.key) AS cost,
        EXISTS (SELECT 1 FROM jobs WHERE run = runs.key AND kind = 'agent'
                AND ended IS NOT NULL AND cost_usd IS NULL) AS unpriced
    FROM runs WHERE rowid IN (
        SELECT rowid FROM runs WHERE change > ?
        UNION SELECT rowid FROM runs WHERE key IN (SELECT value FROM json_each(?))
    ) ORDER BY rowid
"""
_WITH_BLOCKERS = """
    SELECT value FROM json_each(?1) UNION SELECT blocker.value FROM runs, json_each(blockers) AS blocker
    WHERE runs.key IN (SELECT value FROM json_each(?1))
"""
_AT_THE_TOP = """
    SELECT key FROM runs WHERE seat IS NOT NULL UNION ALL SELECT * FROM (
        SELECT key FROM runs WHERE json_extract(card, '$.flag') IN ('PARK', 'ASK')
        ORDER BY json_extract(card, '$.flag') DESC, rowid LIMIT ?
    )
"""
_UNFLAGGED: Mapping[str, Flag] = {Status.ACTIVE: Flag.READY, Status.ENDED: Flag.SKIP}
_SCREENFUL = 100  # rows
_NEVER = 1 << 62  # a change that no run reaches


@dataclass  # never changed, but frozen it would take twice as long to read a big board
class Row:
    key: str
    flag: Flag
    state: str
    says: str
    next: str
    card: Card
    version: int
    accepts: Sequence[str]  # the signals that it takes now
    blockers: Sequence[str]
    reason: Reason | None
    seat: str | None
    lane: int | None
    cost_usd: float  # of the calls whose cost is known
    unpriced: bool  # whether there were others
    updated: float
    job: JobRecord | None = None  # the one that is running
    depth: int = 0  # how many unmerged drafts its branch stands on
    absent: Sequence[str] = ()  # the blockers that it waits for and that have no row
    unstarted: str = ""  # the target, if the ticket is ready and waits only for that to be started

    @property
    def id(self) -> str:
        return self.key.rpartition("/")[2]

    @property
    def title(self) -> str:
        return self.card.title

    @property
    def needs_person(self) -> bool:
        return self.flag in (Flag.PARK, Flag.ASK)

    @property
    def cost(self) -> str:
        return money(self.cost_usd, self.unpriced)

    @cached_property
    def searchable(self) -> str:
        card = self.card
        shown = (self.flag, self.key, card.title, self.says, self.next, self.seat, card.pr, card.sha)
        return " ".join(filter(None, shown)).casefold()


@dataclass(frozen=True)
class Board:
    rows: Sequence[Row]
    line: Line
    running: bool  # whether an engine is
    off_board: tuple[float, bool] = (0, False)  # the cost of the runs that have no row, as a row has it
    waiting: Sequence[str] = ()  # the person's commands, while there is no engine to take them
    whole: bool = True  # or else it has only the rows that its reader was asked for

    @cached_property
    def by_key(self) -> Mapping[str, Row]:
        return {row.key: row for row in self.rows}

    @cached_property
    def flagged(self) -> Mapping[Flag, Sequence[Row]]:
        found: dict[Flag, list[Row]] = {flag: [] for flag in Flag}
        for row in self.rows:
            found[row.flag].append(row)
        return found

    @cached_property
    def live(self) -> Sequence[Row]:
        """The rows that hold a seat."""
        return [row for row in self.rows if row.seat]

    @property
    def one_target(self) -> bool:
        """Whether an id alone tells the rows apart."""
        prefix = self.rows[0].key.rpartition("/")[0] + "/" if self.rows else ""
        return "\n".join(["", *self.by_key]).count(f"\n{prefix}") == len(self.rows)

    def matching(self, words: str) -> Sequence[Row]:
        """The rows that show every word, in any case."""
        rows = self.rows
        for word in words.casefold().split():
            rows = [row for row in rows if word in row.searchable]
        return rows

    def beneath(self, row: Row) -> list[Row]:
        """The rows to merge before this one, in that order. One of them may be in rework."""
        found: list[Row] = []
        seen, path = {row.key}, [(row, iter(row.blockers))]
        while path:
            key = next((key for key in path[-1][1] if key not in seen), None)
            if key is None:
                found.append(path.pop()[0])
            elif (under := self.by_key.get(key)) and under.flag not in (Flag.MERGED, Flag.SKIP):
                seen.add(key)
                path.append((under, iter(under.blockers)))
        return found[:-1]

    def find(self, name: str) -> Row:
        """By key, or by id where that is unambiguous."""
        ids = _ids(name)
        found = [row for row in self.rows if row.key == name] or [row for row in self.rows if row.id in ids]
        if not found:
            raise UsageError(f"No row has the key or id {name}. `alf-tui board` lists them.")
        if len(found) > 1:
            raise UsageError(f"{name} could be {' or '.join(row.key for row in found)}. Give the whole key.")
        return found[0]

    def waiting_for(self, row: Row) -> list[str]:
        """The commands for this row that the next engine will take."""
        typed = (each.partition(" ") for each in self.waiting)
        return [name for name, _, key in typed if key == row.key]

    def counts(self) -> str:
        """The left half of the summary line."""
        n = {flag: len(rows) for flag, rows in self.flagged.items()}
        due = n[Flag.PARK] + n[Flag.ASK]
        parts = {
            "needs you" if due == 1 else "need you": due,
            "to check": n[Flag.CHECK],
            "advancing": n[Flag.LANE],
            "sweeping": n[Flag.SWEEP],
            "ready": n[Flag.READY],
            "waiting": n[Flag.WAIT],
            "done": n[Flag.DONE],
            "merged": n[Flag.MERGED],
        }
        return " · ".join(f"{count} {word}" for word, count in parts.items() if count)

    def gauges(self) -> str:
        """The right half."""
        lanes = len([row for row in self.rows if row.lane is not None])
        sweeping = len(self.flagged[Flag.SWEEP])
        usd, unpriced = self.off_board
        cost = money(
            usd + sum([row.cost_usd for row in self.rows]),
            unpriced or bool([row for row in self.rows if row.unpriced]),
        )
        return (
            f"lanes {lanes}/{self.line.lanes} · guardian {sweeping}/1"
            f" · drafted {self.line.drafted}/{self.line.budget} · {cost or '$0.00'}"
        )

    def warnings(self) -> list[str]:
        """What the person should know about the line as a whole."""
        said = {
            "scripted agents: no model is called": self.line.scripted,
            "sandbox off": self.line.sandbox == "off",
            f"paused: {self.line.paused}": self.line.paused and self.running,
            f"{self.line.spent}": self.line.spent,
            f"waiting for the line to run: {', '.join(self.waiting)}": self.waiting,
        }
        return [*(text for text, holds in said.items() if holds), *self.line.notices]


class BoardReader:
    """Reads the board again and again, at the cost of what changed. For one thread at a time."""

    def __init__(self, store: Store, only: Sequence[str] | None = None) -> None:
        """Given `only` some keys, it reads just those runs, and what their rows depend on."""
        self._store, self._only = store, only
        self._recalled: str | None = None
        self._revision: tuple[int, int] | None = None
        self._change = 0
        self._rows: dict[str, Row] = {}
        self._off_board: dict[str, tuple[float, bool]] = {}
        # Of each active run with no seat: its target, and that again unless the run goes on without it.
        self._queue: dict[str, tuple[str, str]] = {}
        self._settled: set[str] = set()
        self._seated: set[str] = set()
        self._jobs: dict[str, JobRecord] = {}
        self._board = Board((), Line(), False, whole=only is None)
        self._dead: set[str] = set()
        self._places: dict[str, int] = {}

    @classmethod
    def of(cls, store: Store, name: str, *, off_board: bool = False) -> BoardReader:
        """One on whose board `find(name)` gives what it would on the whole.

        With `off_board`, the run of that very key has a row even if it has left the board.
        """
        endings = [f"/{each}" for each in _ids(name)]
        sql = "SELECT key FROM runs WHERE key = ?1 OR substr('/' || key, -length(?2)) = ?2"
        sql += " OR substr('/' || key, -length(?3)) = ?3"
        reader = cls(store, [row[0] for row in store.query(sql, name, *endings)])
        reader._recalled = name if off_board else None
        return reader

    def glimpse(self) -> Board:
        """Of a long board, only the top: what needs the person, and what is at work."""
        if not self._store.query("SELECT 1 FROM runs WHERE rowid > ? LIMIT 1", _SCREENFUL):
            return self.read()
        keys = [row[0] for row in self._store.query(_AT_THE_TOP, _SCREENFUL)]
        part, wanted = BoardReader(self._store, keys).read(), set(keys)
        top = [row for row in part.rows if row.key in wanted and _ORDER[row.flag] < _ORDER[Flag.READY]]
        return replace(part, rows=top[:_SCREENFUL])

    def behind(self) -> bool:
        """Whether anyone has written since the last read."""
        return self._store.revision() != self._revision

    def read(self) -> Board:
        """The very same object for as long as nothing has changed, liveness included."""
        before, revision = self._board, self._store.revision()
        written = revision != self._revision
        self._revision, status = revision, line.read(self._store) if written else before.line
        moved = written and self._reread()
        running = status.running()
        dead = {key for key, job in self._jobs.items() if not self._alive(job, running)}
        if not running:
            dead |= self._seated - self._jobs.keys()
        waiting = before.waiting
        if written or running != before.running:
            waiting = () if running else signals.commands_waiting(self._store)
        if moved or (status, running, dead, waiting) != (
            before.line,
            before.running,
            self._dead,
            before.waiting,
        ):
            self._dead = dead
            costs = self._off_board.values()
            off_board = fsum(usd for usd, _ in costs), any(unpriced for _, unpriced in costs)
            rows = self._arrange(status, running)
            self._board = Board(rows, status, running, off_board, waiting, self._only is None)
            self._places = {row.key: place for place, row in enumerate(self._board.rows)}
        elif written:  # only jobs have made progress, as they may many times a second
            rows = list(before.rows)
            for key in (self._seated - dead) & self._places.keys():
                rows[self._places[key]] = replace(self._rows[key], depth=rows[self._places[key]].depth)
            self._board = replace(before, rows=rows)
        return self._board

    def _reread(self) -> bool:
        """Whether more has changed than the jobs of seated runs."""
        before, known = self._jobs, self._change
        self._jobs = {job.run: job for job in jobs.unended(self._store)}
        working = self._seated | before.keys() | self._jobs.keys()
        since, keys = known, list(working)
        if self._only is not None:
            since, keys = _NEVER, keys + [row[0] for row in self._store.query(_WITH_BLOCKERS, self._only)]
        for found in self._store.query(_CHANGED, since, keys):
            self._take(*found)
        return self._change != known or working != self._seated

    def _take(self, key: str, target: str, status: str, *columns: Any) -> None:
        state, version, seat, lane, settled, updated, change, needs_start, packed, cost, unpriced = columns
        fields, accepts, blockers, reason = json.loads(packed)
        card, job, active = Card(**fields), self._jobs.get(key), status == Status.ACTIVE
        self._change = max(self._change, change)
        (self._seated.add if seat else self._seated.discard)(key)
        (self._settled.add if settled else self._settled.discard)(key)
        if active and not seat:
            self._queue[key] = target, needs_start
        else:
            self._queue.pop(key, None)
        if card.flag is None and not active and key != self._recalled:
            self._rows.pop(key, None)
            self._off_board[key] = cost, bool(unpriced)
            return
        self._off_board.pop(key, None)
        self._rows[key] = Row(
            key=key,
            flag=_FLAGS[card.flag or _UNFLAGGED.get(status, Flag.WAIT)],
            state=state or _PLAIN_STATES.get(status, "waiting"),
            says=card.says,
            next=card.next,
            card=card,
            version=version,
            accepts=accepts,
            blockers=blockers,
            reason=reason and Reason(**reason),
            seat=job.seat if job else seat,
            lane=lane,
            cost_usd=cost,
            unpriced=bool(unpriced),
            updated=updated,
            job=job,
        )

    def _alive(self, record: JobRecord, running: bool) -> bool:
        job = jobs.files(self._store.project, record)
        # A running engine is about to pick up an exit, or to start what it has just recorded.
        return job.alive() or (
            running and (job.exit() is not None or time.time() - record.started < _CLAIM_SECONDS)
        )

    def _arrange(self, status: Line, running: bool) -> list[Row]:
        idle = "the line is not running" if not running else "paused" if status.paused else None
        for key, (target, needs_start) in self._queue.items():
            row = self._rows[key]
            unstarted = "" if needs_start in status.targets else needs_start
            why = idle or ("not started" if unstarted else None if row.card.pr else status.spent)
            flag, says, following, absent = self._queued(row, target, why)
            unstarted = unstarted if flag is Flag.READY else ""
            shown = row.flag, row.says, row.next, row.absent, row.unstarted
            if (flag, says, following, absent, unstarted) != shown:
                self._rows[key] = replace(
                    row, flag=flag, says=says, next=following, absent=absent, unstarted=unstarted
                )
        depths = _stacked({key: row.blockers for key, row in self._rows.items() if row.flag is Flag.DONE})
        for key, depth in depths.items():
            if self._rows[key].depth != depth:
                self._rows[key] = replace(self._rows[key], depth=depth)
        keys = [*depths, *(key for key in self._rows if key not in depths)]
        rows = [
            self._checked(self._rows[key], running) if key in self._dead else self._rows[key] for key in keys
        ]
        return sorted(rows, key=lambda row: _ORDER[row.flag])

    def _queued(self, row: Row, target: str, why: str | None) -> tuple[Flag, str, str, Sequence[str]]:
        if waits := [key for key in row.blockers if key not in self._settled]:
            absent = tuple([key for key in waits if key not in self._rows])
            names = [
                key.removeprefix(f"{target}/") + " (not on this board)" * (key in absent) for key in waits
            ]
            return Flag.WAIT, f"blocked by {', '.join(names)}", "", absent
        return Flag.READY, "queued", why or "a free lane", ()

    @staticmethod
    def _checked(row: Row, running: bool) -> Row:
        return replace(
            row, flag=Flag.CHECK, says="no worker is alive", next="" if running else "start the line"
        )


def _ids(name: str) -> tuple[str, str]:
    number = name.removeprefix("#")
    return number, number.lstrip("0")


def money(usd: float, unpriced: bool) -> str:
    """An unknown cost shows as unknown, never as zero."""
    if not usd:
        return "$?" if unpriced else ""
    return f"${usd:.2f}{'+?' if unpriced else ''}"


def _stacked(drafts: dict[str, Sequence[str]]) -> dict[str, int]:
    """Each draft's depth, given its blockers, in an order to merge them in that keeps each stack together."""
    unplaced = dict.fromkeys(drafts, 0)  # how many of the drafts under each
    over: dict[str, list[str]] = {}
    for key, blockers in drafts.items():
        for blocker in blockers:
            if blocker in drafts:
                over.setdefault(blocker, []).append(key)
                unplaced[key] += 1
    least, depths = dict.fromkeys(drafts, 0), {}
    todo = [key for key in reversed(drafts) if not unplaced[key]]
    while todo:
        key = todo.pop()
        depth = depths[key] = least[key]
        for above in reversed(over.get(key, ())):
            least[above], unplaced[above] = max(least[above], depth + 1), unplaced[above] - 1
            if not unplaced[above]:
                todo.append(above)
    return depths | {key: 0 for key in drafts if key not in depths}  # those in a cycle
