"""How one call of the engine is to run. Light to import: the app needs it before its first paint."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Options:
    target: str | None = None
    lanes: int | None = None  # None: as configured
    budget: int = 25
    max_usd: float | None = None
    stay: bool = False  # keep going when nothing can move
    count_open: bool = False  # the budget counts drafts that are still open, not this call's
    tend_all: bool = False  # sweep every open draft, and not only those of the targets that are started
    tasks: bool = False  # fire triggers, though it does not stay
    until: float | None = None  # then its workers are ended. It does not wait long for anything, either
    agents: bool = True  # whether it may start any
    scripted: bool = False
