"""What waits for approval: a spec, a plan or a repair, as `plan.json` has it."""

import json
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from alf_tui.store import history
from screens.client import Client, Node
from screens.words import count, rendered, said
from seats.text import printable
from widgets.graph import NODE, graph
from widgets.page import Block
from widgets.text import Line, Para, Rule, joined, para

_RISKS = {"low": "success", "medium": "warning"}
_SIGNS = {"+": ("success", "added"), "-": ("error", "removed"), " ": ("muted", "")}


class Proposal(NamedTuple):
    title: str
    text: str
    tickets: Sequence[Node]
    risk: str | None = None
    kind: str = "plan"
    flags: Sequence[str] = ()
    opinion: str = ""
    changes: str = ""  # a diff: since it was sent back, or a repair's edits

    @property
    def is_prose(self) -> bool:
        """It is not meant to hold tickets."""
        return self.kind in ("spec", "proposal")


def proposal(client: Client, key: str) -> Proposal | None:
    stored = history.artefact(client.store, key, "plan.json")
    return _parsed(stored) if stored else None


@lru_cache(8)
def _parsed(stored: str) -> Proposal:
    given = json.loads(stored)
    if "changes" in given and not given["tickets"]:  # new words for one ticket, as `explore` writes them
        given.setdefault("kind", "proposal")
    given["flags"] = tuple(given.get("flags", ()))
    given["tickets"] = tuple(
        Node(each["id"], each["title"], tuple(each["blocked_by"]), each["done"], tuple(each["problems"]))
        for each in given["tickets"]
    )
    return Proposal(**{name: given[name] for name in Proposal._fields if name in given})


def risk(shown: Proposal) -> Line:
    return said(shown.risk and f"{shown.risk} risk", f"{_RISKS.get(shown.risk or '', 'error')} bold")


def changes(shown: Proposal) -> list[Block]:
    if not shown.changes:
        return []
    lines: list[Block] = [Rule("What changes", "warning bold")]
    for before, line in pairwise(["", *printable(shown.changes).split("\n")]):
        if line.startswith("@@"):
            lines += [para("⋯", "faint")] * (before[:1] in _SIGNS)
        elif line[:1] in _SIGNS:
            tone, fill = _SIGNS[line[0]]
            lines.append(
                Para(((line[1:].expandtabs(4), tone),), ((f"{line[0]} ", f"{tone} bold"),), fill=fill)
            )
        else:  # a repair names each ticket above its edits
            lines.append(para(line.expandtabs(4), "bold"))
    return lines


@lru_cache(8)
def beside(shown: Proposal) -> Sequence[Block]:
    """The graph, and what code and the critic have to say of it."""
    flags = [Para(said(each, "warning"), (("▲ ", "warning"),)) for each in shown.flags]
    opinion = [Rule("Second opinion"), *rendered(shown.opinion)] if shown.opinion else []
    return spaced([*flags, *drawn(shown.tickets)], opinion)


def spaced(*parts: Sequence[Block]) -> list[Block]:
    return [block for part in parts if part for block in (para(), *part)][1:]


class _Drawn(NamedTuple):
    """A ticket in the graph. A plan may have thousands, so its words are put together when it is shown."""

    ticket: Node
    drawing: str
    rails: Line

    def rows(self, room: int) -> Sequence[Line]:
        ticket, rails = self.ticket, self.rails
        tone = "muted" if ticket.done else "error" if ticket.problems else "success"
        left, _, right = self.drawing.partition(NODE)
        after = f"after {', '.join(ticket.blocked_by)}" * bool(ticket.blocked_by)
        name = (*said(ticket.id, "muted"), (" ", ""), *said(ticket.title, "muted" if ticket.done else ""))
        text = joined([name, said("done" if ticket.done else after, "muted")], ("  ", ""))
        rows = Para(text, ((left, "muted"), (NODE, tone), (right, "muted")), rails).rows(room)
        for problem in () if ticket.done else ticket.problems:
            rows += Para(said(problem, "error"), (*rails, ("✗ ", "error")), (*rails, ("  ", ""))).rows(room)
        return rows


def drawn(tickets: Sequence[Node]) -> Iterator[Block]:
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
        else:
            yield from (_Drawn(ticket, drawing.ljust(widest), rails) for ticket in by_id[key])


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
