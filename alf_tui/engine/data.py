"""What every run remembers. A workflow's own model adds to it."""

from typing import Any

from pydantic import BaseModel

from alf_tui.branches.work import Work
from alf_tui.config.schema import Check


class Hand(BaseModel):
    """An agent that really did a role's work."""

    name: str
    vendor: str
    model: str | None = None
    effort: str | None = None
    role: str = ""


class Conversation(BaseModel):
    agent: str
    handle: dict[str, Any] | None  # None where the agent keeps none


class Crew(BaseModel):
    """The Agent step's own books. The dictionaries are by role."""

    conversations: dict[str, Conversation] = {}
    pins: dict[str, str] = {}  # the agent that the person handed the role to
    routes: dict[str, list[str]] = {}  # the agents that this run has in place of the role's own
    parts: dict[str, str] = {}  # the role that plays a table's role in this run, as docs does the Developer
    boundary: list[str] = []  # where this run may write, whatever the role's own boundary
    spent: dict[str, float] = {}  # since the run last set off
    authors: list[Hand] = []
    stood_in: bool = False  # whether an agent that writes was passed over
    reviewers: list[Hand] = []
    complaint: str = ""  # what was wrong with the last call
    rejected: str = ""  # its envelope, for an agent that keeps no conversation
    corrections: int = 0
    cut_short: bool = False  # whether the last call was ended before its report


class Data(BaseModel):
    title: str = ""
    subject: str = ""  # what its trigger named: a ticket's or a pull request's id, or a run's key
    chain: list[str] = []  # the standing tasks that led to it, in order
    edition: str = ""  # of its workflow
    checks: dict[str, Check] = {}  # its own, after the configuration's. They may well fail on the base
    source: str | None = None  # the file that the person edits to change the run's subject
    blockers: list[str] = []  # the keys of the runs that must settle before it gets a seat
    work: Work = Work()
    crew: Crew = Crew()
    counters: dict[str, int] = {}  # of its Loops
    decisions: list[str] = []  # what the line decided without the person
    lane: int | None = None  # the last it had: its conversations belong to those seats

    def count(self, counter: str) -> int:
        return self.counters.get(counter, 1)
