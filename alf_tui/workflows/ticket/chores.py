"""A ticket that the line writes for itself. It has no tracker, and is checked and reviewed like any other."""

from collections.abc import Sequence

from alf_tui.engine.data import Crew
from alf_tui.engine.workflow import Start
from alf_tui.tickets.ticket import Ticket
from alf_tui.workflows.ticket.data import NAME, TicketData


def chore(
    key: str,
    title: str,
    what: str,
    criteria: Sequence[str],
    *,
    role: str | None = None,
    boundary: Sequence[str] = (),
    **more: object,
) -> Start:
    """`role` plays the Developer, and writes only inside `boundary`. `more` is of `TicketData`."""
    text = f"# {title}\n\n{what}\n\n" + "\n".join(f"- [ ] {each}" for each in criteria)
    if boundary:
        text += f"\n\nChange only these paths: {', '.join(boundary)}"
    ticket = Ticket(key.rpartition("/")[2], title, "", text, text, what, tuple(criteria))
    crew = Crew(parts={"developer": role} if role else {}, boundary=list(boundary))
    return Start(
        NAME, key, TicketData.model_validate({"title": title, "ticket": ticket, "crew": crew, **more})
    )
