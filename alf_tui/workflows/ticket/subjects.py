"""A target's tickets, as their runs see them."""

import difflib

from alf_tui.engine.factory import Factory
from alf_tui.forges.tracker import Listing
from alf_tui.tickets.ticket import Ticket
from alf_tui.workflows import approval
from alf_tui.workflows.ticket.data import Subject


class Subjects:
    def __init__(self, factory: Factory, target: str, listing: Listing) -> None:
        self._ledger, self._target, self.listing = factory.ledger, target, listing
        self.tickets = {ticket.id: ticket for ticket in reversed((*listing.tickets, *listing.others))}
        self._inside = {ticket.id for ticket in listing.tickets}

    def key(self, ticket_id: str) -> str:
        return f"{self._target}/{ticket_id}"

    def blockers(self, ticket: Ticket) -> list[str]:
        """One outside the target that was done before the line ever saw it holds nothing up."""
        keys = [
            self.key(each)
            for each in ticket.blocked_by
            if each in self.tickets
            and (each in self._inside or not self.tickets[each].done or self._ledger.get(self.key(each)))
        ]
        return [approval.key_of(self._target), *keys] if self.listing.plan else keys

    def subject(self, ticket: Ticket) -> Subject:
        return Subject(ticket=ticket, blockers=self.blockers(ticket))


def current(factory: Factory, target: str, ticket_id: str) -> Subject | None:
    """None if its tracker no longer has it, or it never had one."""
    if not target:
        return None
    tracker = factory.targets.tracker(target)
    tracker.follow([ticket_id])
    subjects = Subjects(factory, target, tracker.read())
    ticket = subjects.tickets.get(ticket_id)
    return subjects.subject(ticket) if ticket else None


def difference(old: Ticket, new: Ticket) -> str:
    lines = difflib.unified_diff(old.text.splitlines(), new.text.splitlines(), lineterm="", n=1)
    return "\n".join(list(lines)[2:])


def edited(old: Ticket, new: Ticket) -> str:
    """The evidence for a park."""
    said = "The ticket was edited after its work began\nUnpark to build it as it is now."
    return f"{said}\n\n{difference(old, new)}"
