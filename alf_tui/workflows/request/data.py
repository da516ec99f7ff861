"""What a request's run remembers, and its envelopes."""

from typing import Literal

from pydantic import BaseModel, Field

from alf_tui.engine.data import Data
from alf_tui.gates.plan import Slice
from alf_tui.gates.risk import Risk

NAME = "request"


class Triage(BaseModel):
    title: str = Field(min_length=1, description="The request in a few words")
    type: Literal["feature", "bug", "refactor", "chore", "docs"]
    size: Literal["small", "medium", "large"]
    risk: Risk
    paths: list[str] = Field([], description="The files and folders that it is likely to touch")


class Question(BaseModel):
    topic: str = Field(min_length=1, description="What is being decided, in a few words")
    text: str = Field(min_length=1)
    why: str = Field(description="What the code says, and what depends on the answer")
    recommended: str = Field(min_length=1, description="Your answer, in a sentence that stands alone")
    others: list[str] = Field([], max_length=5, description="The other answers that are worth weighing")


class Asking(BaseModel):
    question: Question | None = Field(description="Null when nothing is left open")


class Decision(BaseModel):
    question: Question
    answer: str


class Record(BaseModel):
    """A decision as it finally stands, which becomes an ADR."""

    topic: str = Field(min_length=1)
    context: str = Field(description="What was open, and what depended on it")
    decision: str = Field(min_length=1, description="What the person chose, as a sentence that stands alone")
    declined: list[str] = []


class Spec(BaseModel):
    summary: str = Field(min_length=1, description="The problem, and what users can do afterwards")
    criteria: list[str] = Field(min_length=1, max_length=100)
    out_of_scope: list[str] = []
    decisions: list[Record] = []


class Plan(BaseModel):
    summary: str = Field(description="The approach, and why the tickets come in this order")
    tickets: list[Slice] = Field(max_length=60)
    respec: bool = Field(False, description="True, with no tickets, if the person's note changes the spec")


class Concern(BaseModel):
    kind: Literal["gap", "first_principles", "reuse"]
    text: str


class Opinion(BaseModel):
    summary: str
    concerns: list[Concern]


class Request(Data):
    text: str
    floor: Risk | None = None  # the person's
    origin: str | None = None  # the run of the spec ticket that it came from
    filed: str | None = None  # the target that holds its tickets here
    issue: str | None = None  # the spec ticket that it came from, if that is an issue
    triage: Triage | None = None
    risk: Risk = "low"
    short: bool = False  # one ticket and one approval
    question: Question | None = None
    settled: list[Decision] = []
    answer: str = ""  # the last, until the planner has had it
    spec: Spec | None = None
    plan: Plan | None = None
    opinion: Opinion | None = None
    objection: str = ""  # the person's note on what they last sent back
    objections: list[str] = []
    shown: str = ""  # the text that they sent back
    folders: dict[str, str] = {}  # where its ticket files go, by repository; "" is this one

    def records(self) -> list[Record]:
        """As the spec states them. If it states none, each topic's last answer is kept as given."""
        if self.spec and self.spec.decisions:
            return self.spec.decisions
        last = {each.question.topic: each for each in self.settled}
        return [
            Record(topic=topic, context=f"{each.question.text}\n\n{each.question.why}", decision=each.answer)
            for topic, each in last.items()
        ]
