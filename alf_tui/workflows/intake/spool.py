"""Reports that have been accepted, kept in the store until their tickets show them."""

import time
from collections.abc import Sequence

from pydantic import BaseModel

from alf_tui.errors import Delayed
from alf_tui.store.database import Store
from alf_tui.store.facts import Facts
from alf_tui.workflows.intake.report import KEY, Report

MAX_WAITING = 1000  # different problems of one source
_WAITING = "report waiting"


class Waiting(BaseModel):
    """However many copies there are."""

    first: Report
    latest: Report
    count: int  # ever, those that are on the ticket included
    at: float


class Tally(BaseModel):
    """How far a problem's reports have got."""

    since: float  # when its ticket was last opened. Each opening has a comment of its own
    unknown: int = 0  # reports from before this store
    met: int = 0  # how many have found the ticket open, or have opened it
    met_at: float = 0
    shown: int = 0  # how many the ticket tells of, since that opening
    shown_at: float = 0


class Spool:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._waiting, self._tallies = Facts(store, _WAITING), Facts(store, "report tally")

    def accept(self, reports: Sequence[Report]) -> None:
        """All of them or none."""
        with self._store.transaction():
            for report in reports:
                if old := self.waiting(report.key):
                    first, count = old.first, old.count
                elif len(self.keys(f"{KEY}{report.source}/")) >= MAX_WAITING:
                    text = f"{MAX_WAITING:,} problems from {report.source} wait to be filed. Send it later."
                    raise Delayed(text, time.time() + 60)
                else:
                    first, count = report, tally.met if (tally := self.tally(report.key)) else 0
                new = Waiting(first=first, latest=report, count=count + 1, at=time.time())
                self._waiting.set(report.key, new.model_dump())

    def keys(self, prefix: str = KEY) -> list[str]:
        sql = "SELECT key FROM facts WHERE kind = ? AND key >= ? AND key < ? ORDER BY key"
        return [row[0] for row in self._store.query(sql, _WAITING, prefix, f"{prefix}~")]

    def waiting(self, key: str) -> Waiting | None:
        return Waiting.model_validate(found) if (found := self._waiting.get(key)) else None

    def tally(self, key: str) -> Tally | None:
        return Tally.model_validate(found) if (found := self._tallies.get(key)) else None

    def record(self, key: str, tally: Tally) -> None:
        with self._store.transaction():
            self._tallies.set(key, tally.model_dump())
            if (waiting := self.waiting(key)) and waiting.count == tally.shown:
                self._waiting.forget(key)
