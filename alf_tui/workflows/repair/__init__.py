"""Repair: what refused tickets lack is drafted upstream, and written only when the person approves."""

import json
from pathlib import Path

from pydantic import BaseModel, Field

from alf_tui.engine.agent import Agent
from alf_tui.engine.context import Context
from alf_tui.engine.data import Data
from alf_tui.engine.workflow import Code, End, Step, Stop, Wait, Workflow
from alf_tui.gates.readiness import assess
from alf_tui.tickets.parse import parse_ticket
from alf_tui.tickets.ticket import Ticket
from alf_tui.workflows import request
from seats.text import changes, printable

BATCH = 20
_BEYOND_TEXT = {"unreadable", "untrusted", "duplicate_id", "dropped_blocker"}


class Mended(BaseModel):
    id: str
    text: str = Field(description="The whole ticket, as it should read")


class Mends(BaseModel):
    tickets: list[Mended]


class Repair(Data):
    title: str = "Repair refused tickets"
    keys: list[str]
    target: str = ""
    tickets: dict[str, Ticket] = {}
    mended: dict[str, str] = {}
    objection: str = ""


def gather(context: Context[Repair]) -> str:
    """The first target's, since a blocker is named within its own."""
    data, runs = context.data, list(filter(None, map(context.factory.ledger.get, context.data.keys)))
    data.target = runs[0].target
    for ticket in context.factory.targets.tracker(data.target).read().tickets:
        codes = {problem.code for problem in ticket.problems}
        if (
            f"{data.target}/{ticket.id}" in data.keys
            and codes
            and not codes & _BEYOND_TEXT
            and len(data.tickets) < BATCH
        ):
            data.tickets[ticket.id] = ticket
    if not data.tickets:
        raise Stop(
            "not_ready", "No refused ticket can be mended by its text alone\nEach row says what it needs."
        )
    data.title = f"Repair of {', '.join(data.tickets)} in {data.target}"
    return "found"


def _all(context: Context[Repair]) -> list[Ticket]:
    listing = context.factory.targets.tracker(context.data.target).read()
    return [*listing.tickets, *listing.others]


def brief(context: Context[Repair]) -> dict[str, object]:
    documents = context.factory.targets.tracker(context.data.target).documents()
    return {"documents": documents, "others": _all(context)[:500]}


def _assessed(context: Context[Repair], mended: dict[str, str]) -> list[Ticket]:
    def stand_in(ticket: Ticket) -> str:  # its edges are all that matters of it here
        return f"Blocked by: {', '.join(each for each in ticket.blocked_by if '#' not in each) or 'None'}"

    texts = {ticket.id: (mended.get(ticket.id) or stand_in(ticket), ticket.title) for ticket in _all(context)}
    return assess([parse_ticket(text, number, title=title) for number, (text, title) in texts.items()])


def passes(context: Context[Repair], mends: Mends) -> str | None:
    mended = {each.id: each.text for each in mends.tickets}
    if mended.keys() != context.data.tickets.keys() or not all(mended.values()):
        return f"Give the text of exactly these tickets: {', '.join(context.data.tickets)}."
    tickets = [ticket for ticket in _assessed(context, mended) if ticket.id in mended]
    faults = [f"Ticket {ticket.id}: {problem.message}" for ticket in tickets for problem in ticket.problems]
    return (
        "\n".join(
            faults + [f"Ticket {ticket.id}: leave its status alone." for ticket in tickets if ticket.done]
        )
        or None
    )


def drafted(context: Context[Repair], mends: Mends) -> str:
    data = context.data
    data.mended = {each.id: printable(each.text) for each in mends.tickets}
    nodes = [
        {
            "id": ticket.id,
            "title": ticket.title,
            "blocked_by": ticket.blocked_by,
            "done": False,
            "problems": [],
        }
        for ticket in _assessed(context, data.mended)
        if ticket.id in data.mended
    ]
    edits = (
        f"{ticket.id} {ticket.title}\n{changes(ticket.text, data.mended[ticket.id])}"
        for ticket in data.tickets.values()
    )
    text = "\n\n---\n\n".join(data.mended.values())
    shown = {"title": data.title, "text": text, "risk": None, "tickets": nodes, "changes": "\n\n".join(edits)}
    context.write("plan.json", json.dumps(shown))
    return "drafted"


def sent_back(context: Context[Repair]) -> str:
    context.data.objection = context.signal.get("note", "")
    return "noted"


def apply(context: Context[Repair]) -> str:
    """One that the person has edited meanwhile stays as they left it. The gate then runs by itself."""
    tracker = context.factory.targets.tracker(context.data.target)
    for ticket in _all(context):
        if (old := context.data.tickets.get(ticket.id)) and old.text == ticket.text:
            tracker.rewrite(ticket.id, old.text, context.data.mended[ticket.id])
    return "written"


WORKFLOW = Workflow(
    "repair",
    Repair,
    [
        Step("gather", Code(gather), {"found": "repair"}),
        Step(
            "repair",
            Agent("planner", "repair.md", Mends, drafted, [passes], brief, bare=True),
            {"drafted": "ask"},
            needs=request.SEAT,
            says="drafting what they lack",
            ahead="you approve it",
        ),
        Step(
            "ask",
            Wait("Write these changes onto the tickets?"),
            {"approve": "apply", "reject": "again"},
            says="repairs to approve",
        ),
        Step("again", Code(sent_back), {"noted": "repair"}),
        Step("apply", Code(apply), {"written": End("repaired")}),
    ],
    prompts=[Path(__file__).parent],
)
