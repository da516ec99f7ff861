"""A spec, a plan or a repair that waits for approval."""

from collections.abc import Iterable

from textual.widget import Widget

from screens import words
from screens.client import Client
from screens.proposal import Proposal, beside, changes, proposal, risk, spaced, verdict
from screens.triage import RunView
from screens.words import rendered, said
from widgets.canvas import Group
from widgets.page import Page
from widgets.text import Rule, joined, para


class PlanScreen(RunView):
    """A spec, plan or repair: what changed, its text, and beside it the graph, flags and second opinion."""

    DEFAULT_CSS = """
    PlanScreen.-wide > .body { layout: horizontal; }
    PlanScreen.-wide #beside { width: 42%; }
    PlanScreen.-narrow #beside, PlanScreen.-phone #beside { height: auto; max-height: 50%; }
    """
    TAB = "plan"
    HINTS = ("approve", "answer", "reject", "edit", "pane", "back", "next")

    def __init__(self, client: Client, key: str) -> None:
        super().__init__(client, key)
        self._beside, self._text = Page(id="beside"), Page()
        self._beside.empty = para("The plan holds no tickets.", "muted")
        self._beside.more = (("↓ more: ", "warning"), *self.hint("pane", "moves here"))
        self.panes, self._text.lit = (self._text, self._beside), True
        self._shown: Proposal | None = None

    def body(self) -> Iterable[Widget]:
        yield Group(self._beside, self._text, classes="body")

    def do_approve(self) -> None:
        super().do_approve()
        self.do_board()

    def reread(self) -> None:
        row, shown = self.row, proposal(self.client, self.run_key)
        self._text.corner = (
            (*words.flag(row), (" ", ""), *said(row.says)) if row else said("decided", "muted")
        )
        if shown and shown != self._shown:
            self._show(shown)
        self._text.redraw()

    def _show(self, shown: Proposal) -> None:
        before, self._shown, prose = self._shown, shown, shown.is_prose
        remarks, edits = beside(shown), changes(shown)
        self._beside.display = bool(remarks) or not prose
        self.panes = (self._text, self._beside) if self._beside.display else (self._text,)
        self.light(self._text)
        self._beside.heading = () if prose else verdict(shown.tickets)
        self._beside.corner = () if prose else risk(shown) if shown.risk else said("no risk stated", "muted")
        self._beside.show(remarks)
        self._text.heading = joined(
            [
                said(shown.kind.capitalize() * prose, "primary bold"),
                said(shown.title, "bold"),
                risk(shown) * prose,
            ]
        )
        if before:
            self._text.footing = said(f"The {shown.kind} has changed since you opened it.", "warning bold")
        self._text.show(
            spaced(edits, [*[Rule("In full")] * bool(edits), *rendered(shown.text)]),
            keep_place=not edits and before is not None and before.kind == shown.kind,
        )
