"""What a sweep remembers, and the Guardian's envelope."""

from typing import Literal

from pydantic import BaseModel, Field

from alf_tui.engine.data import Data
from alf_tui.forges.forge import Thread
from alf_tui.gates.ladder import Finding

NAME = "sweep"


class Verdict(BaseModel):
    thread: int = Field(description="The thread's number")
    kind: Literal["fault", "question", "decision", "nothing"]
    finding: Finding | None = Field(None, description="For a fault")
    reply: str | None = Field(None, description="A question's answer, or a decision put as one question")


class Verdicts(BaseModel):
    verdicts: list[Verdict]


class Item(BaseModel):
    """One thread of one draft."""

    owner: str  # the key of the draft's run
    draft: str
    sha: str
    thread: Thread
    verdict: Verdict | None = None


class Sweep(Data):
    title: str = "Sweep"
    targets: list[str] | None = None  # whose drafts; None is all
    items: list[Item] = []
