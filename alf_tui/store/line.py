"""What the engine says of itself, for every board to show."""

from collections.abc import Sequence
from dataclasses import dataclass

lazy import psutil

from alf_tui.store.database import Store
from alf_tui.store.facts import Facts


@dataclass(frozen=True)
class Line:
    pid: int | None = None
    born: float = 0  # that process's start time
    targets: Sequence[str] = ()  # the names of those it has been started on
    lanes: int = 2
    budget: int = 25
    drafted: int = 0
    sandbox: str = ""
    agents: Sequence[str] = ()  # the names that a parked lane can be handed to
    scripted: bool = False  # the demo's agents
    paused: str | None = None  # why
    spent: str | None = None  # which allowance has run out
    notices: Sequence[str] = ()  # trouble that belongs to no one run

    def running(self) -> bool:
        if self.pid is None:
            return False
        try:
            process = psutil.Process(self.pid)
            return abs(process.create_time() - self.born) < 2 and process.status() != psutil.STATUS_ZOMBIE
        except psutil.Error:
            return False


def read(store: Store) -> Line:
    return Line(**Facts(store, "line").get("engine") or {})


def write(store: Store, line: Line) -> None:
    Facts(store, "line").set("engine", vars(line))
