"""Taking up a ticket as its tracker now has it, and the readiness gate."""

from alf_tui.engine import claims
from alf_tui.engine.context import Context
from alf_tui.engine.workflow import Result
from alf_tui.workflows import request
from alf_tui.workflows.ticket import routing
from alf_tui.workflows.ticket.data import Subject, TicketData
from seats.text import changes, one_line


def gate(context: Context[TicketData]) -> Result | str:
    data = context.data
    if data.work.landed:  # another ticket under an old number
        data = context.data = TicketData(ticket=data.ticket)
    data.chain = context.signal.get("chain", data.chain)
    given = context.signal.get("subject")
    take(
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
    if data.ticket.is_spec(context.factory.config.planning.label):
        start = request.of_ticket(context.factory, context.key, context.run.target, data.ticket)
        data.aside = f"a spec, planned as {start.key}"
        return Result("taken", starts=[start])
    return readiness(context)


def take(context: Context[TicketData], subject: Subject) -> None:
    data, ticket = context.data, subject.ticket
    if data.begun and ticket.essence != data.ticket.essence:
        data.todo.edit = "\n".join(filter(None, [data.todo.edit, changes(data.ticket.text, ticket.text)]))
        data.reviewed, data.stages.qa, data.stages.exercised = None, [], None
    data.orphaned = False
    data.ticket, data.title, data.source = ticket, ticket.title, ticket.source
    data.blockers = [key for key in subject.blockers if key not in data.passed_over]
    routing.route(context)
    context.write("ticket.md", ticket.text)


def readiness(context: Context[TicketData]) -> Result | str:
    messages = [problem.message for problem in context.data.ticket.problems]
    named, known = context.data.ticket.traits.agent, context.factory.config.agents
    if named and not routing.named_agent(context):
        messages.append(
            f'Its "Agent:" names {one_line(named, 40)}. Name one of {", ".join(known)}, or remove it.'
        )
    if not messages:
        return "ready"
    return Result("refused", "\n".join([*messages, "", "The gate runs again when the ticket changes."]))
