"""What a target's Verifier remembers, and its envelope."""

from pydantic import BaseModel, Field

from alf_tui.engine.data import Data
from alf_tui.gates.verdict import Cell, Claim, Verdict

NAME = "verify"
SEAT = "Verifier"


class Walked(BaseModel):
    """The Verifier's report on one flag state."""

    cells: list[Claim] = Field(max_length=1000)


class FlagState(BaseModel):
    name: str
    env: dict[str, str]
    down: bool = False  # the product did not start in it


class Fix(BaseModel):
    """A ticket that was filed for a failure."""

    fault: str  # the same for the same journey, in any walk
    key: str  # of its run, should the person approve it
    asked: str  # the run that asks them


class Verification(Data):
    target: str
    name: str  # the target's, which heads its tickets' keys
    tickets: list[str] = []  # their keys
    fixes: list[Fix] = []
    walks: int = 0
    # Of the latest walk:
    changes: dict[str, str] = {}  # by key, the patch id of each draft in it
    tips: list[str] = []  # the keys of the unmerged drafts on which no other stands
    journeys: list[str] = []
    states: list[FlagState] = []
    cells: list[Cell] = []
    at: int = 0  # the state that is next
    touched: list[str] = []  # the committed files that starting the product changed
    note: str = ""  # from the person
    verdict: Verdict | None = None
    why: str = ""

    @property
    def keys(self) -> list[str]:
        return list(dict.fromkeys([*self.tickets, *(fix.key for fix in self.fixes)]))

    def put(self, cell: Cell) -> None:
        self.cells[cell.state * len(self.journeys) + cell.journey - 1] = cell
