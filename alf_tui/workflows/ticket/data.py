"""What a ticket's run remembers, and its two envelopes."""

from typing import Literal

from pydantic import BaseModel, Field, model_validator

from alf_tui.engine.data import Data, Hand
from alf_tui.forges.forge import Thread
from alf_tui.gates.ladder import Finding, Judged
from alf_tui.gates.risk import Risk
from alf_tui.tickets.ticket import Ticket

NAME = "ticket"
CI = "ci "  # heads the id of a failed check that is treated as a thread


class Report(BaseModel):
    """The Developer's report."""

    status: Literal["done", "stop"]
    stop: Literal["out_of_scope", "unrelated_failure", "not_ready"] | None = None
    summary: str = Field(description="What the whole change does and why, or why you stop")
    commit: str | None = Field(None, description="The commit's subject, in this repository's style")
    evidence: list[str] | None = Field(
        None, description="For each criterion in order, the test that shows it"
    )
    reply: str | None = Field(None, description="To the Reviewer, on any finding that you did not act on")

    @model_validator(mode="after")
    def _stop_has_a_reason(self) -> Report:
        if self.status == "stop" and self.stop is None:
            raise ValueError("`stop` must say which: out_of_scope, unrelated_failure or not_ready")
        return self


class Reach(BaseModel):
    contract: str | None = Field(None, description="How it alters an outward contract, or null")
    shared_paths: str | None = Field(None, description="Which other paths run through changed code, or null")
    decisions: str | None = Field(None, description="Which deliberate decision it undoes, or null")


class Review(BaseModel):
    """The Reviewer's report."""

    approach: Literal["sound", "wrong"]
    summary: str
    reach: Reach
    findings: list[Finding] = Field(max_length=200)


class Exercised(BaseModel):
    criterion: int = Field(description="Its number")
    result: Literal["pass", "fail", "not_run"]
    saw: str = Field(description="What you did and what happened, or why it cannot be exercised")
    artefact: str | None = Field(None, description="The file in $ALF_EVIDENCE that shows it")


class Qa(BaseModel):
    """QA's report."""

    criteria: list[Exercised] = Field(max_length=500)


class Simplified(BaseModel):
    """The report of the simplification."""

    summary: str = Field(description="What you measured and removed, or why nothing needed to go")


class Audit(BaseModel):
    """Security's report."""

    summary: str
    findings: list[Finding] = Field(max_length=200)


class Fallback(BaseModel):
    """The work as it was before it was simplified."""

    footing: list[str | None]  # its base and the person's last commit: on any other, the tree is stale
    tree: str
    authors: list[Hand]


class Stages(BaseModel):
    """What the deeper stages have done."""

    qa: list[Exercised] = []
    tried: str | None = None  # the tree that those results are of
    exercised: str | None = None  # the tree that QA let through
    simplified: str | None = None  # what came of it; empty while it is under way
    fallback: Fallback | None = None
    security: str = ""
    audited: str | None = None  # the tree that Security last read


class Subject(BaseModel):
    """A ticket as its tracker has it now."""

    ticket: Ticket
    blockers: list[str]


class Todo(BaseModel):
    """What the Developer has yet to deal with."""

    notes: list[str] = []
    edit: str = ""  # to the ticket
    conflicts: list[str] = []
    failure: str = ""
    objection: str = ""  # to the whole approach
    findings: list[Judged] = []

    def __bool__(self) -> bool:
        return any(vars(self).values())


class Raised(BaseModel):
    """A finding from outside the ticket's own review, and the thread that is owed a reply about it."""

    finding: Judged
    thread: Thread | None = None
    key: str = "swept"  # tells this reply from another to the same comment
    tree: str | None = None  # the work's, when it was raised


class Hold(BaseModel):
    """Why the ticket cannot start on its base, and how things stood then."""

    says: str
    tip: str
    footing: dict[str, str]
    red: str | None = None  # the base commit, if its checks fail


class TicketData(Data):
    ticket: Ticket
    risk: Risk = "medium"
    optional: bool = False  # a chore for which finding nothing to change is a good end
    about: list[str] = []  # the merged runs that a docs chore follows
    aside: str = ""  # why it is not the line's to build
    closed: bool = False
    orphaned: bool = False  # parked for a cancelled blocker
    passed_over: list[str] = []  # cancelled blockers that the person said to go on without
    hold: Hold | None = None
    notes: list[str] = []  # all that the person has said of it
    todo: Todo = Todo()
    stopped: str = ""  # why it last parked, until the Developer has been told
    forgiven: str | None = None  # a red base whose failures are the Developer's all the same
    report: Report | None = None  # the last "done"
    review: Review | None = None
    findings: list[Judged] = []
    raised: list[Raised] = []  # yet to be replied to
    listed: list[Judged] = []  # what was raised, and left
    health: str = ""  # what its forge says of the draft
    seen: str | None = None  # the tree that the Reviewer last read
    reviewed: str | None = None  # the tree that a review let through
    stages: Stages = Stages()
    proof: str | None = None  # what the tests do without the change
    shipped: str | None = None  # why it was parked when the person shipped it

    @property
    def by_hand_last(self) -> bool:
        """Whether the person has changed it since a review let it through."""
        return bool(self.work.kept) and self.reviewed != self.work.tree and not self.shipped

    @property
    def begun(self) -> bool:
        return self.work.base is not None
