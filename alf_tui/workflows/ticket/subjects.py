"""A target's tickets, as their runs see them."""

from alf_tui.engine import related
from alf_tui.engine.factory import Factory
from alf_tui.errors import Delayed, UsageError
from alf_tui.forges.tracker import Listing
from alf_tui.tickets.ticket import Ticket
from alf_tui.workflows import approval
from alf_tui.workflows.ticket.data import Subject
from seats.text import changes


class Subjects:
    def __init__(self, factory: Factory, target: str, listing: Listing) -> None:
        self._factory = factory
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
        keys += [name for name in ticket.traits.elsewhere if not self._merged_elsewhere(name)]
        return [approval.key_of(self._target), *keys] if self.listing.plan else keys

    def _merged_elsewhere(self, reference: str) -> bool:
        """No run has such a key, so it blocks for as long as it is among the blockers."""
        factory, (name, _, target) = self._factory, reference.partition(" ")
        if name not in factory.config.related or target.startswith(("/", "~")) or ".." in target:
            return False
        try:
            checkout = related.folder(factory.project.checkout, factory.config.related[name])
            return factory.targets.is_done(checkout, target.strip())
        except UsageError, Delayed:
            return False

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


def edited(old: Ticket, new: Ticket) -> str:
    """The evidence for a park."""
    said = "The ticket was edited after its work began\nUnpark to build it as it is now."
    return f"{said}\n\n{changes(old.text, new.text)}"
