"""What a request's run remembers, and its envelopes."""

from typing import Literal

from pydantic import BaseModel, Field

from alf_tui.engine.data import Data
from alf_tui.gates.plan import Slice
from alf_tui.gates.risk import Risk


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


class Spec(BaseModel):
    summary: str = Field(min_length=1, description="The problem, and what users can do afterwards")
    criteria: list[str] = Field(min_length=1, max_length=100)
    out_of_scope: list[str] = []


class Plan(BaseModel):
    summary: str = Field(description="The approach, and why the tickets come in this order")
    tickets: list[Slice] = Field(min_length=1, max_length=60)


class Concern(BaseModel):
    kind: Literal["gap", "first_principles", "reuse"]
    text: str


class Opinion(BaseModel):
    summary: str
    concerns: list[Concern]


class Request(Data):
    text: str
    floor: Risk | None = None  # the person's
    issue: str | None = None  # the spec ticket that it came from, if that is a forge's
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
