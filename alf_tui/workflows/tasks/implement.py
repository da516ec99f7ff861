"""Implement and decompose: a label puts a ticket on the line, which builds it, or plans a spec."""

from alf_tui.forges.inbox import Entry
from alf_tui.workflows.kit import (
    Code,
    Context,
    Data,
    End,
    Result,
    Step,
    Stop,
    TicketLabelled,
    Workflow,
    build,
    label_ticket,
)


def ticket_of(context: Context[Data]) -> Entry:
    """The run's subject, as it is now."""
    wanted = context.data.subject
    entry = context.factory.inbox.get((wanted.lstrip("0") or wanted) if wanted.isdecimal() else wanted)
    if entry is None:
        raise Stop("not_ready", f"There is no ticket {wanted}")
    context.data.subject, context.data.title = (
        entry.id,
        f"{context.workflow.name.title()} {entry.key}: {entry.title}",
    )
    return entry


def take(context: Context[Data]) -> Result | str:
    entry, labels = ticket_of(context), context.factory.config.labels
    if not entry.open:
        return "closed"
    result = build(context, entry, "taken")
    # Left on, the label would build it again when it is reopened. With none, a stranger's is not trusted.
    label_ticket(context, entry.id, [labels.accepted], [labels.ready, labels.waiting])
    return result


_STEPS = [Step("take", Code(take), {"taken": End("put on the line"), "closed": End("its ticket is closed")})]
IMPLEMENT = Workflow("implement", Data, _STEPS, when=[TicketLabelled(lambda config: config.labels.ready)])
DECOMPOSE = Workflow("decompose", Data, _STEPS, when=[TicketLabelled(lambda config: config.planning.label)])
