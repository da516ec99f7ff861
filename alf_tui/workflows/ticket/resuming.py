"""What reaches a ticket that has stopped or is drafted: the person's word, findings, or its closing."""

from alf_tui.branches.desk import left_at_desk
from alf_tui.branches.work import Work
from alf_tui.engine import checks
from alf_tui.engine.agent import Agent
from alf_tui.engine.context import Context
from alf_tui.engine.data import Crew
from alf_tui.engine.workflow import Result, Stop
from alf_tui.store.runs import Status
from alf_tui.workflows.ticket import basing, gating, subjects
from alf_tui.workflows.ticket.data import Raised, Stages, Subject, TicketData, Todo


def resume(context: Context[TicketData]) -> Result | str:
    """After an unpark, or a draft that was sent back."""
    data, signal, factory = context.data, context.signal, context.factory
    parked = signal.get("parked") or {}
    data.work.insisted = True
    if signal.get("restart"):
        _start_afresh(context)
    _keep_the_persons_part(context, parked)  # first, so that none of it is lost to a refusal below
    if agent := signal.get("agent"):
        _hand_to(context, agent, parked)
    _overrule(context, parked)
    found = subjects.current(factory, context.run.target, data.ticket.id)
    gating.take(context, found or Subject(ticket=data.ticket, blockers=data.blockers))
    if data.ticket.done:
        return withdraw(context)
    data.stopped = parked.get("text", "")
    if (parked.get("step"), parked.get("code")) == ("wait", "critical_survived"):  # a thread that came back
        data.todo.failure = data.stopped
    data.shipped = parked.get("code", "cancelled") if signal.get("ship") else None
    return "ship" if data.shipped else gating.readiness(context)


def rework(context: Context[TicketData]) -> str:
    """Findings on a waiting draft, from the Guardian or a review of its pull request."""
    data = context.data
    for raised in map(Raised.model_validate, context.signal.get("raised", ())):
        finding, raised.tree = raised.finding, data.work.tree
        who = raised.thread.author if raised.thread else "a review"
        context.decide(f"Raised by {who}, {finding.verdict}: {finding.claim}")
        data.raised.append(raised)
        if finding.call == "fixed":
            data.todo.findings.append(finding)
        elif finding.call != "dropped":
            data.listed.append(finding)
    if note := context.signal.get("note"):
        data.notes.append(note)
        data.todo.notes.append(note)
    return "fix" if data.todo else "noted"


def withdraw(context: Context[TicketData]) -> str:
    """A closed ticket holds nothing up, unless what it blocks would stand on its unmerged draft."""
    context.data.closed = True
    return "abandoned" if context.data.work.draft else "closed"


def orphan(context: Context[TicketData]) -> Result:
    context.data.orphaned = True
    return Result("orphaned", context.signal["text"])


def _keep_the_persons_part(context: Context[TicketData], parked: dict[str, str]) -> None:
    """Their note, and what they have built by hand."""
    data, signal, factory = context.data, context.signal, context.factory
    if note := signal.get("note"):
        if not signal.get("ship"):
            data.notes.append(note)
            data.todo.notes.append(note)
        context.decide(f"You {'sent it back' if signal['name'] == 'reject' else 'said'}: {note}")
    left = parked and left_at_desk(factory.repository, factory.project, context.key, context.run.card.sha)
    if commit := signal.get("commit") or (left if left != data.work.kept else None):
        basing.take_over(context, commit)


def _hand_to(context: Context[TicketData], agent: str, parked: dict[str, str]) -> None:
    crew, known = context.data.crew, context.factory.config.agents
    if agent not in known:
        raise Stop("cannot_start", f"No agent is named {agent}\nThere are {', '.join(known)}.")
    role = _at_fault(context, parked)
    crew.pins[crew.parts.get(role, role)] = agent


def _overrule(context: Context[TicketData], parked: dict[str, str]) -> None:
    """To resume is to go on in spite of a blocker that will never come, and of a red base."""
    data, factory = context.data, context.factory
    for key in data.blockers:
        if (run := factory.ledger.get(key)) and run.status is Status.ENDED and not run.settled:
            data.passed_over.append(key)
            context.decide(f"You said to go on without {key}")
    if data.hold and data.hold.red:
        checks.waive(factory, data.hold.red)
    if parked.get("code") == "unrelated_failure":
        checks.waive(factory, data.work.on.commit)
        data.forgiven = data.work.on.commit if context.signal.get("note") else None


def _at_fault(context: Context[TicketData], parked: dict[str, str]) -> str:
    """The role whose own agent failed. A verdict on the work is the Developer's to meet."""
    action = context.workflow[parked["step"]].action if parked else None
    verdict = parked.get("code") in ("approach_wrong", "critical_survived") or context.data.todo.failure
    return action.role if isinstance(action, Agent) and not verdict else "developer"


def _start_afresh(context: Context[TicketData]) -> None:
    data = context.data
    if data.work.head:
        context.decide(
            f"Built afresh; the earlier work is kept as {context.factory.repository.rescue(data.work.head)}"
        )
    basing.absorb(context)
    old = data.work
    # The draft stays, to be moved when the new work is ready. So do the person's commits on it.
    data.work = Work(draft=old.draft)
    if old.kept:
        data.work = old.model_copy(
            update={"head": old.kept, "tree": context.factory.repository.tree(old.kept)}
        )
    data.crew = Crew(pins=data.crew.pins, parts=data.crew.parts, boundary=data.crew.boundary)
    data.findings, data.listed, data.stages = [], [], Stages()
    again = "Build it afresh. The earlier attempt is under my own commits: keep mine, and replace the rest."
    data.todo = Todo(notes=[again] * bool(old.kept))
    data.report = data.review = data.seen = data.reviewed = data.proof = None
