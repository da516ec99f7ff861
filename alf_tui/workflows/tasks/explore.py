"""Explore: check a ticket against the code, and sort it. An easy one gets its criteria, and is made ready."""

import json
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from alf_tui.engine.effects import public
from alf_tui.engine.factory import Factory
from alf_tui.forges import markup
from alf_tui.gates.readiness import assess
from alf_tui.store.runs import Status
from alf_tui.tickets.parse import parse_ticket
from alf_tui.workflows import intake
from alf_tui.workflows.kit import (
    Agent,
    Code,
    Context,
    Data,
    End,
    Flag,
    Loop,
    Park,
    Step,
    TicketCreated,
    TicketLabelled,
    Wait,
    Workflow,
    comment,
    label_ticket,
)
from alf_tui.workflows.tasks.citing import Citation, unfounded
from alf_tui.workflows.tasks.implement import ticket_of
from seats.text import changes

_SORTED = {
    "easy": "An easy call",
    "needs_person": "Needs a person",
    "not_a_bug": "Not a bug",
    "outage": "Not a bug here: a third party's outage",
}


class Verdict(BaseModel):
    category: Literal["easy", "needs_person", "not_a_bug", "outage"]
    why: str = Field(max_length=4000, description="What you found, and for a person what they must decide")
    evidence: list[Citation] = Field(max_length=10)
    what: str | None = Field(None, max_length=4000, description="For an easy one, what to build")
    criteria: list[str] | None = Field(
        None, max_length=20, description="For an easy one, checks that it is done"
    )


class Explore(Data):
    text: str = ""  # the ticket, as it was explored
    key: str = ""
    heading: str = ""
    verdict: Verdict | None = None
    note: str = ""


def read(context: Context[Explore]) -> str:
    entry, data = ticket_of(context), context.data
    data.text, data.heading, data.note = entry.text, entry.title, context.signal.get("note", data.note)
    labelled, data.key = context.factory.config.intake.label.casefold() in entry.labels, entry.key
    if not (entry.open and entry.text):
        return "left"
    if _on_the_line(context.factory, entry.key):
        # A report may reopen a ticket before the line has seen its merge, so a label is never dropped.
        return "busy" if labelled else "left"
    return "read"


def freed(factory: Factory, data: Explore) -> str | None:
    return None if _on_the_line(factory, data.key) else "free"


def overtaken(factory: Factory, data: Explore) -> str | None:
    """While the person is asked, they may close the ticket or put it on the line themselves."""
    is_open = any(entry.id == data.subject for entry in factory.inbox.entries())
    return None if is_open and not ((run := factory.ledger.get(data.key)) and run.lane) else "overtaken"


def holds(context: Context[Explore], verdict: Verdict) -> str:
    faults = unfounded(context, verdict.evidence)
    if verdict.category == "easy":
        if not (verdict.evidence and verdict.what and verdict.criteria):
            return "An easy ticket needs `evidence`, `what` and `criteria`."
        [ticket] = assess(
            [parse_ticket(_body(context, verdict), context.data.subject, title=context.data.heading)]
        )
        faults += [each.message for each in ticket.problems if each.code != "unknown_blocker"]
    return "\n".join(faults)


def sorted_(context: Context[Explore], verdict: Verdict) -> str:
    context.data.verdict = verdict
    return "sorted"


def report(context: Context[Explore]) -> str:
    data, config, verdict = context.data, context.factory.config, context.data.verdict
    assert verdict
    if _on_the_line(context.factory, ticket_of(context).key):
        return "left"
    cited = "".join(f"\n- {each.shown()}" for each in verdict.evidence)
    said = f"**{_SORTED[verdict.category]}.** {markup.block(verdict.why)}\n{cited}"
    comment(context, data.subject, said)
    # A stranger's words reach a Developer only by a person's leave, whatever else is waived.
    source = intake.source_of(context.factory, data.subject)
    waived = (
        (task := config.tasks.get("explore"))
        and not task.approve
        and source in (None, *config.intake.trusted)
    )
    if verdict.category == "easy" and waived:
        return "waived"
    label_ticket(context, data.subject, [config.labels.waiting], [config.intake.label])
    if verdict.category == "easy":
        text = _body(context, verdict)
        shown: dict[str, object] = {
            "title": data.heading,
            "text": f"{text}\n\n---\n\n{said}",
            "risk": None,
            "tickets": [],
        }
        context.write("plan.json", json.dumps({**shown, "changes": changes(_under_title(data), text)}))
    return verdict.category


def make_ready(context: Context[Explore]) -> str:
    data, config, entry = context.data, context.factory.config, ticket_of(context)
    assert data.verdict
    if not entry.open or _on_the_line(context.factory, entry.key):
        return "left"
    body = _body(context, data.verdict)
    now = parse_ticket(entry.text, entry.id, title=entry.title).essence
    written = parse_ticket(f"# {data.heading}\n\n{body}", entry.id, title=entry.title).essence
    if now == parse_ticket(data.text, entry.id, title=entry.title).essence:
        context.factory.inbox.rewrite(entry.id, body)
    elif now != written:  # an approval is of that exact text
        return "edited"
    label_ticket(context, entry.id, [config.labels.ready], [config.intake.label, config.labels.waiting])
    return "ready"


def _on_the_line(factory: Factory, key: str) -> bool:
    run = factory.ledger.get(key)
    return bool(
        run
        and run.status is not Status.ENDED
        and run.step != "gate"
        and not (run.reason and run.reason.code == "not_ready")
    )


def _under_title(data: Explore) -> str:
    first, _, rest = data.text.strip().partition("\n")
    return rest.strip() if first.startswith("# ") else data.text.strip()


def _body(context: Context[Explore], verdict: Verdict) -> str:
    """What it lacks goes above what was written, and that stays."""
    data = context.data
    [was] = assess([parse_ticket(data.text, data.subject, title=data.heading)])
    criteria = "\n".join(f"- [ ] {markup.inline(each)}" for each in verdict.criteria or ())
    edges = "**Blocked by:** None\n\n" * any(each.code == "no_blocked_by" for each in was.problems)
    what = markup.block(verdict.what or "")
    new = f"## What to build\n\n{what}\n\n{edges}## Acceptance criteria\n\n{criteria}"
    return f"{public(context.factory, new)}\n\n## As it was written\n\n{_under_title(data)}"


_LEFT = End("closed, not trusted, or already on the line")
WORKFLOW = Workflow(
    "explore",
    Explore,
    [
        Step("read", Code(read), {"read": "explore", "busy": "busy", "left": _LEFT}),
        Step("busy", Wait(until=freed, flag=None), {"free": "read"}),
        Step(
            "explore",
            Agent("explorer", "explore.md", Verdict, sorted_, [holds], bare=True),
            {"sorted": "report"},
            needs="Explorer",
            says="checking it against the code",
        ),
        Step(
            "report",
            Code(report),
            {
                "easy": "ask",
                "waived": "ready",
                "left": _LEFT,
                "needs_person": End("needs a person", flag=Flag.SKIP),
                "not_a_bug": End("not a bug", flag=Flag.SKIP),
                "outage": End("a third party's outage", flag=Flag.SKIP),
            },
        ),
        Step(
            "ask",
            Wait("Build this ticket?", until=overtaken),
            {"approve": "ready", "reject": "read", "overtaken": _LEFT},
            says="criteria to approve",
        ),
        Step(
            "ready",
            Code(make_ready),
            {
                "ready": End("ready"),
                "left": _LEFT,
                "edited": Loop("read", "edits", 3, spent=Park("ticket_changed")),
            },
        ),
    ],
    when=[TicketCreated(), TicketLabelled(lambda config: config.intake.label)],
    prompts=[Path(__file__).parent],
)
