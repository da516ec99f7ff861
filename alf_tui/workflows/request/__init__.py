"""The request workflow: from a sentence or a document, through decisions, spec and plan, to tickets."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from alf_tui.engine.agent import Agent, Gate
from alf_tui.engine.factory import Factory
from alf_tui.engine.states import State
from alf_tui.engine.workflow import Code, End, On, Start, Step, Wait, Workflow
from alf_tui.tickets.ticket import Ticket
from alf_tui.workflows.request import filing, planning, showing
from alf_tui.workflows.request.data import NAME, Asking, Opinion, Plan, Request, Spec, Triage

SEAT = "Planner"


def _planner(prompt: str, envelope: type[BaseModel], then: Callable[[Any, Any], str], *gates: Gate) -> Agent:
    """One role, so one conversation: the code is read once. It only reads, and code writes the artefacts."""
    return Agent("planner", prompt, envelope, then, gates, planning.brief, drafts=True, bare=True)


STEPS = [
    Step("open", Code(planning.begin), {"opened": "triage"}, state=State.SPEC, says="reading the request"),
    Step(
        "triage",
        _planner("triage.md", Triage, planning.triaged),
        {"short": "plan", "long": "decide"},
        State.SPEC,
        SEAT,
        says="triage",
        ahead="decisions",
    ),
    Step(
        "decide",
        _planner("decide.md", Asking, planning.asked),
        {"asked": "ask", "settled": "spec"},
        State.SPEC,
        SEAT,
        says="finding what is open",
        ahead="a question, or the spec",
    ),
    Step(
        "ask", Wait(showing.question, showing.choices), {"answer": "record"}, State.SPEC, says=showing.topic
    ),
    Step("record", Code(planning.record), {"recorded": "decide"}, State.SPEC),
    Step(
        "spec",
        _planner("spec.md", Spec, planning.specified, planning.checkable),
        {"written": "ask_spec"},
        State.SPEC,
        SEAT,
        says="writing the spec",
        ahead="you approve it",
    ),
    Step(
        "ask_spec",
        Wait("Approve this spec?"),
        {"approve": "plan", "reject": "respec"},
        State.AWAITING_APPROVAL,
        says="spec to approve",
    ),
    Step("respec", Code(planning.sent_back), {"noted": "decide"}, State.SPEC),
    Step(
        "plan",
        _planner("plan.md", Plan, planning.planned, planning.sound),
        {"planned": "opinion", "short": "policy", "larger": "decide", "respec": "decide"},
        State.PLAN,
        SEAT,
        says="planning",
        ahead="you approve it",
    ),
    Step(
        "opinion",
        Agent(
            "critic", "opinion.md", Opinion, planning.weighed, brief=planning.brief, reviews=True, bare=True
        ),
        {"given": "policy"},
        State.PLAN,
        SEAT,
        says="second opinion",
        ahead="you approve it",
    ),
    Step("policy", Code(planning.policy), {"ask": "ask_plan", "through": "place"}, State.AWAITING_APPROVAL),
    Step(
        "ask_plan",
        Wait(showing.approval),
        {"approve": "place", "reject": "replan"},
        State.AWAITING_APPROVAL,
        says="plan to approve",
    ),
    Step("replan", Code(planning.sent_back), {"noted": "plan"}, State.PLAN),
    Step("place", Code(filing.place), {"placed": "file"}, State.AWAITING_APPROVAL),
    Step(
        "file", Code(filing.file), {"filed": End("planned")}, State.AWAITING_APPROVAL, says="filing tickets"
    ),
]

WORKFLOW = Workflow(
    NAME,
    Request,
    STEPS,
    {"reject": On("respec", lambda run, data: bool(run.reason and data.spec))},
    prompts=[Path(__file__).parent],
)


def of_ticket(factory: Factory, key: str, target: str, ticket: Ticket) -> Start:
    """A spec ticket is a request like any other. On a forge it becomes the parent of its tickets."""
    issue = ticket.id if factory.targets.tracker(target).hosted else None
    data = Request(title=ticket.title, text=ticket.text, origin=key, issue=issue)
    return Start(WORKFLOW.name, f"{WORKFLOW.name}/{key.replace('/', '-')}", data)
