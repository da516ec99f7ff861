"""A request's question, spec and plan, as the person reads them."""

import json
from collections.abc import Sequence
from typing import Literal

from alf_tui.engine.context import Context
from alf_tui.gates import plan as gate
from alf_tui.workflows.request.data import Request
from seats.text import changes, one_line, printable


def question(data: Request) -> str:
    assert data.question
    return f"{data.question.text}\n\n{data.question.why}\n\nRecommended: {data.question.recommended}"


def choices(data: Request) -> list[str]:
    assert data.question
    return list(dict.fromkeys([data.question.recommended, *data.question.others]))


def topic(data: Request) -> str:
    return f"to decide: {one_line(data.question.topic, 60) if data.question else ''}"


def approval(data: Request) -> str:
    count = len(data.plan.tickets) if data.plan else 0
    return f"Approve this plan of {count} ticket{'s' * (count > 1)}, of {data.risk} risk?"


def spec(data: Request) -> str:
    """Its criteria are numbered and not boxes, so that on a forge it does not read as a ticket."""
    if data.spec is None:
        return ""
    sections = {
        "Criteria": [
            f"{number}. {one_line(each, 2000)}" for number, each in enumerate(data.spec.criteria, 1)
        ],
        "Out of scope": [f"- {one_line(each, 2000)}" for each in data.spec.out_of_scope],
        "Decided": [f"- {one_line(each.topic)}: {one_line(each.decision, 2000)}" for each in data.records()],
    }
    parts = (f"## {name}\n\n" + "\n".join(lines) for name, lines in sections.items() if lines)
    return "\n\n".join([printable(data.spec.summary).strip(), *parts])


def plan(data: Request) -> str:
    if data.plan is None:
        return ""
    parts = [printable(data.plan.summary).strip()]
    for each in gate.in_order(data.plan.tickets):
        fields = {"Repository": each.repository or "", "Covers": ", ".join(map(str, each.covers))}
        body = each.body([str(number) for number in each.blocked_by], fields)
        parts.append(f"## {each.id}. {each.heading}\n\n" + body.replace("\n## ", "\n### "))
    return "\n\n".join(parts)


def present(context: Context[Request], kind: Literal["spec", "plan"], flags: Sequence[str] = ()) -> None:
    """Write the artefact that the screens and `show` read."""
    data = context.data
    text = spec(data) if kind == "spec" else plan(data)
    slices = data.plan.tickets if data.plan and kind == "plan" else []
    tickets = [
        {
            "id": str(each.id),
            "title": each.heading,
            "blocked_by": list(map(str, each.blocked_by)),
            "done": False,
            "problems": [],
        }
        for each in slices
    ]
    shown = {"kind": kind, "title": data.title, "text": text, "risk": data.risk, "tickets": tickets}
    beside = {
        "flags": [*flags, *gate.overlaps(slices)],
        "opinion": _opinion(data),
        "changes": data.shown and changes(data.shown, text),
    }
    context.write("plan.json", json.dumps(shown | beside))
    context.write(f"{kind}.md", text)
    data.objection = data.shown = ""


def _opinion(data: Request) -> str:
    if data.opinion is None:
        return ""
    critic = data.crew.reviewers[-1]
    same = ", the planner's own vendor" * any(hand.vendor == critic.vendor for hand in data.crew.authors)
    concerns = (
        f"- **{each.kind.replace('_', ' ').capitalize()}:** {one_line(each.text, 2000)}"
        for each in data.opinion.concerns
    )
    return "\n\n".join(
        filter(
            None, [f"By {critic.name} ({critic.vendor}{same}). {data.opinion.summary}", "\n".join(concerns)]
        )
    )
