"""A plan that waits for approval."""

import json
from collections.abc import Iterable, Iterator, Sequence

from textual.widget import Widget

from alf_tui.store import history
from screens import words
from screens.client import Client, Node
from screens.ticket import rendered
from screens.triage import RunView
from screens.words import count, said
from widgets.canvas import Group
from widgets.graph import NODE, graph
from widgets.page import Page
from widgets.text import Line, Para, joined, para

_RISKS = {"low": "success", "medium": "warning"}


def drawn(tickets: Sequence[Node]) -> Iterator[Para]:
    """The dependency graph, with what the gate says against each ticket."""
    by_id: dict[str, list[Node]] = {}
    for ticket in tickets:
        by_id.setdefault(ticket.id, []).append(ticket)
    lines = graph({key: same[0].blocked_by for key, same in by_id.items()})
    widest = max((len(line.drawing) for line in lines), default=0) + 1
    for drawing, key, below in lines:
        rails = ((below.ljust(widest), "muted"),)
        if key is None:
            yield Para((), rails)
        for ticket in by_id[key] if key is not None else ():
            tone = "muted" if ticket.done else "error" if ticket.problems else "success"
            left, _, right = drawing.ljust(widest).partition(NODE)
            after = f"after {', '.join(ticket.blocked_by)}" * bool(ticket.blocked_by)
            name = (*said(ticket.id, "muted"), (" ", ""), *said(ticket.title, "muted" if ticket.done else ""))
            text = joined([name, said("done" if ticket.done else after, "muted")], ("  ", ""))
            yield Para(text, ((left, "muted"), (NODE, tone), (right, "muted")), rails)
            for problem in () if ticket.done else ticket.problems:
                yield Para(said(problem, "error"), (*rails, ("✗ ", "error")), (*rails, ("  ", "")))


def verdict(tickets: Sequence[Node]) -> Line:
    todo = [ticket for ticket in tickets if not ticket.done]
    refused, done = sum(bool(ticket.problems) for ticket in todo), len(tickets) - len(todo)
    return joined(
        [
            said(f"{count(len(todo) - refused, 'ticket')} ready", "success"),
            said(f"{refused} refused" * bool(refused), "error bold"),
            said(f"{done} done" * bool(done), "muted"),
        ]
    )


class PlanScreen(RunView):
    """A plan's text, dependency graph and risk, and what the gate would refuse."""

    DEFAULT_CSS = """
    PlanScreen.-wide > .body { layout: horizontal; }
    PlanScreen.-wide #graph { width: 42%; }
    PlanScreen.-narrow #graph { height: auto; max-height: 50%; }
    """
    TAB = "plan"
    HINTS = ("approve", "reject", "edit", "pane", "back", "next")

    def __init__(self, client: Client, key: str) -> None:
        super().__init__(client, key)
        self._graph, self._text = Page(id="graph"), Page()
        self.panes, self._text.lit = (self._text, self._graph), True
        self._shown: str | None = None

    def body(self) -> Iterable[Widget]:
        yield Group(self._graph, self._text, classes="body")

    def do_approve(self) -> None:
        super().do_approve()
        self.do_board()

    def reread(self) -> None:
        row, stored = self.row, history.artefact(self.client.store, self.run_key, "plan.json")
        self._text.corner = (
            (*words.flag(row), (" ", ""), *said(row.says)) if row else said("decided", "muted")
        )
        if stored and stored != self._shown:
            plan = json.loads(stored)
            tickets = [Node(*(each[name] for name in Node._fields)) for each in plan["tickets"]]
            risk = plan.get("risk")
            self._graph.heading = verdict(tickets)
            self._graph.corner = (
                said(f"{risk} risk", f"{_RISKS.get(risk, 'error')} bold")
                if risk
                else said("no risk stated", "muted")
            )
            self._graph.show(list(drawn(tickets)) or [para("The plan holds no tickets.", "muted")])
            self._text.heading = said(plan["title"], "bold")
            if self._shown:
                self._text.footing = said("The plan has changed since you opened it.", "warning bold")
            self._text.show(rendered(plan["text"]), keep_place=True)
            self._shown = stored
        self._text.redraw()
