"""Taking in a ticket, and the person's word on one that has stopped."""

from alf_tui.branches.desk import left_at_desk
from alf_tui.branches.work import Work
from alf_tui.engine import checks, claims
from alf_tui.engine.agent import Agent
from alf_tui.engine.context import Context
from alf_tui.engine.data import Crew
from alf_tui.engine.workflow import Result, Stop
from alf_tui.store.runs import Status
from alf_tui.workflows import request
from alf_tui.workflows.ticket import basing, routing, subjects
from alf_tui.workflows.ticket.data import Raised, Stages, Subject, TicketData, Todo
from seats.text import changes, one_line


def gate(context: Context[TicketData]) -> Result | str:
    data = context.data
    if data.work.landed:  # another ticket under an old number
        data = context.data = TicketData(ticket=data.ticket)
    data.chain = context.signal.get("chain", data.chain)
    given = context.signal.get("subject")
    _take(
        context,
        Subject.model_validate(given) if given else Subject(ticket=data.ticket, blockers=data.blockers),
    )
    data.closed, data.shipped = data.ticket.done, None
    if data.closed:
        return "done"
    taken = data.ticket.taken or claims.holder(context.factory, context.key, data.ticket.traits.labels)
    if taken and not data.begun:
        data.aside = taken
        return "taken"
    if context.factory.config.planning.label.casefold() in data.ticket.traits.labels and data.ticket.text:
        start = request.of_ticket(context.factory, context.key, context.run.target, data.ticket)
        data.aside = f"a spec, planned as {start.key}"
        return Result("taken", starts=[start])
    return _readiness(context)


def resume(context: Context[TicketData]) -> Result | str:
    """After an unpark, or a draft that was sent back."""
    data, signal, factory = context.data, context.signal, context.factory
    parked, note = signal.get("parked") or {}, signal.get("note")
    data.work.insisted = True
    if signal.get("restart"):
        _start_afresh(context)
    # First, so that nothing the person has said or made is lost to a refusal below.
    if note and not signal.get("ship"):
        data.notes.append(note)
        data.todo.notes.append(note)
    if note:
        context.decide(f"You {'sent it back' if signal['name'] == 'reject' else 'said'}: {note}")
    left = parked and left_at_desk(factory.repository, factory.project, context.key, context.run.card.sha)
    if commit := signal.get("commit") or (left if left != data.work.kept else None):
        basing.take_over(context, commit)
    if agent := signal.get("agent"):
        if agent not in factory.config.agents:
            raise Stop(
                "cannot_start", f"No agent is named {agent}\nThere are {', '.join(factory.config.agents)}."
            )
        role = _at_fault(context, parked)
        data.crew.pins[data.crew.parts.get(role, role)] = agent
    for key in data.blockers:
        if (run := factory.ledger.get(key)) and run.status is Status.ENDED and not run.settled:
            data.passed_over.append(key)
            context.decide(f"You said to go on without {key}")
    if data.hold and data.hold.red:
        checks.waive(factory, data.hold.red)
    if parked.get("code") == "unrelated_failure":
        checks.waive(factory, data.work.on.commit)
        data.forgiven = data.work.on.commit if note else None
    found = subjects.current(factory, context.run.target, data.ticket.id)
    _take(context, found or Subject(ticket=data.ticket, blockers=data.blockers))
    if data.ticket.done:
        return withdraw(context)
    data.stopped = parked.get("text", "")
    if (parked.get("step"), parked.get("code")) == ("wait", "critical_survived"):  # a thread that came back
        data.todo.failure = data.stopped
    data.shipped = parked.get("code", "cancelled") if signal.get("ship") else None
    return "ship" if data.shipped else _readiness(context)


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


def _at_fault(context: Context[TicketData], parked: dict[str, str]) -> str:
    """The role whose own agent failed. A verdict on the work is the Developer's to meet."""
    action = context.workflow[parked["step"]].action if parked else None
    verdict = parked.get("code") in ("approach_wrong", "critical_survived") or context.data.todo.failure
    return action.role if isinstance(action, Agent) and not verdict else "developer"


def _take(context: Context[TicketData], subject: Subject) -> None:
    data, ticket = context.data, subject.ticket
    if data.begun and ticket.essence != data.ticket.essence:
        data.todo.edit = "\n".join(filter(None, [data.todo.edit, changes(data.ticket.text, ticket.text)]))
        data.reviewed, data.stages.qa, data.stages.exercised = None, [], None
    data.orphaned = False
    data.ticket, data.title, data.source = ticket, ticket.title, ticket.source
    data.blockers = [key for key in subject.blockers if key not in data.passed_over]
    routing.route(context)
    context.write("ticket.md", ticket.text)


def _readiness(context: Context[TicketData]) -> Result | str:
    messages = [problem.message for problem in context.data.ticket.problems]
    named, known = context.data.ticket.traits.agent, context.factory.config.agents
    if named and not routing.named_agent(context):
        messages.append(
            f'Its "Agent:" names {one_line(named, 40)}. Name one of {", ".join(known)}, or remove it.'
        )
    if not messages:
        return "ready"
    return Result("refused", "\n".join([*messages, "", "The gate runs again when the ticket changes."]))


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
