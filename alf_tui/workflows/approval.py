"""A plan file waits for the person's approval, which holds for that text alone."""

import hashlib
import json
from collections.abc import Iterator

from alf_tui.engine.context import Context
from alf_tui.engine.data import Data
from alf_tui.engine.factory import Factory
from alf_tui.engine.states import State
from alf_tui.engine.workflow import Code, On, Result, Start, Step, Wait, Workflow
from alf_tui.errors import Delayed, UsageError
from alf_tui.forges.tracker import Listing, Plan
from alf_tui.gates import risk
from alf_tui.store.runs import Run, Status
from alf_tui.store.signals import Signal
from alf_tui.tickets.markdown import scan
from alf_tui.tickets.traits import read_traits


class Approval(Data):
    shown: str = ""  # the digest of the text that the person is asked about
    tickets: int = 0
    refused: int = 0
    note: str = ""


def key_of(target: str) -> str:
    return f"{target}/plan"


def digest(plan: Plan) -> str:
    return hashlib.sha256(plan.essence.encode(errors="replace")).hexdigest()


def is_approved(factory: Factory, target: str, plan: Plan) -> bool:
    run = factory.ledger.get(key_of(target))
    return bool(run and run.settled and run.data["shown"] == digest(plan))


def _listing(context: Context[Approval]) -> tuple[Listing, Plan]:
    listing = context.factory.targets.tracker(context.run.target).read()
    assert listing.plan
    return listing, listing.plan


def read(context: Context[Approval]) -> str:
    (listing, plan), data = _listing(context), context.data
    still_open = [ticket for ticket in listing.tickets if not ticket.done]
    data.title, data.source, data.shown = plan.title, plan.source, digest(plan)
    data.tickets, data.refused = len(still_open), sum(not ticket.ready for ticket in still_open)
    tickets = [
        {
            "id": ticket.id,
            "title": ticket.title,
            "blocked_by": ticket.blocked_by,
            "done": ticket.done,
            "problems": [] if ticket.done else [problem.message for problem in ticket.problems],
        }
        for ticket in listing.tickets
    ]
    context.write(
        "plan.json",
        json.dumps(
            {"title": plan.title, "text": plan.text, "risk": _risk(listing, plan), "tickets": tickets}
        ),
    )
    return "read"


def _risk(listing: Listing, plan: Plan) -> risk.Risk | None:
    """The highest that the plan or a ticket of it states."""
    traits = [read_traits(scan(plan.text)), *(ticket.traits for ticket in listing.tickets)]
    stated = [risk.stated(each.risk, each.labels) for each in traits]
    return risk.highest(*stated) if any(stated) else None


def approve(context: Context[Approval]) -> Result | str:
    tracker = context.factory.targets.tracker(context.run.target)
    if digest(_listing(context)[1]) != context.data.shown:
        return "changed"
    if context.data.note:
        tracker.note(None, None)
        context.data.note = ""
    return Result("approved", signals=[Signal("start", None, {"target": tracker.target})])


def reject(context: Context[Approval]) -> str:
    context.data.note = f"Sent back: {context.signal.get('note', 'no reason given')}"
    context.factory.targets.tracker(context.run.target).note(None, context.data.note)
    return "noted"


def _question(data: Approval) -> str:
    refused = f" The readiness gate refuses {data.refused}." if data.refused else ""
    return f"Approve this plan of {data.tickets} ticket{'s' * (data.tickets != 1)}?{refused}"


def _cancelled(run: Run, data: Approval) -> bool:
    return run.status is Status.ENDED


_DECIDE = {"approve": "approve", "reject": "reject", "changed": "read"}

WORKFLOW = Workflow(
    "approval",
    Approval,
    [
        Step("read", Code(read), {"read": "ask"}, State.PLAN, says="reading the plan"),
        Step("ask", Wait(_question), _DECIDE, State.AWAITING_APPROVAL, says="plan to approve"),
        Step("reject", Code(reject), {"noted": "rejected"}),
        Step(
            "rejected",
            Wait(lambda data: f"{data.note}\nEdit the plan, or approve it as it is."),
            _DECIDE,
            says="plan sent back",
            ahead="edit the plan",
        ),
        Step("approve", Code(approve), {"approved": "approved", "changed": "read"}),
        Step("approved", Wait(flag=None, settled=True), {"changed": "read"}, says="approved"),
    ],
    on={"changed": On("read", _cancelled), "unpark": On("read", _cancelled)},
)


class PlanWatcher:
    def __init__(self, factory: Factory) -> None:
        self._factory = factory

    def __call__(self) -> Iterator[Signal | Start]:
        factory = self._factory
        names = {name for name, _ in factory.targets.started.values()}
        for name in names | {run.target for run in factory.ledger.of(WORKFLOW.name)}:
            try:
                plan = factory.targets.tracker(name).read().plan
            except UsageError, Delayed:
                continue  # the tickets' watcher says so
            run = factory.ledger.get(key_of(name))
            if plan and run is None:
                yield Start(WORKFLOW.name, key_of(name), Approval(title=plan.title, source=plan.source), name)
            elif plan and run and "changed" in run.accepts and run.data["shown"] != digest(plan):
                yield Signal("changed", run.key, version=run.version)
