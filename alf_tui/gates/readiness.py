"""The readiness gate: whether a ticket says enough to be built with nobody there to ask."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from alf_tui.tickets.blockers import Directory, Reading, resolve
from alf_tui.tickets.graph import cycles
from alf_tui.tickets.parse import Parsed
from alf_tui.tickets.ticket import Problem, Ticket
from seats.text import one_line


def assess(parsed: Sequence[Parsed]) -> list[Ticket]:
    """The tickets in the same order, each with its blockers resolved among the rest, and its problems."""
    directory = Directory((ticket.id, ticket.title, ticket.source) for ticket in parsed)
    readings = [resolve(ticket.statements, ticket.id, directory) for ticket in parsed]
    holders: dict[str, list[Parsed]] = defaultdict(list)
    blockers: dict[str, list[str]] = defaultdict(list)
    for ticket, reading in zip(parsed, readings, strict=True):
        holders[ticket.id].append(ticket)
        blockers[ticket.id] += reading.ids
    cycle_of = {id: group for group in cycles(blockers) for id in group}
    return [
        Ticket(
            id=ticket.id,
            title=ticket.title,
            source=ticket.source,
            text=ticket.text,
            essence=ticket.essence,
            what=ticket.what,
            criteria=ticket.criteria,
            blocked_by=tuple(reading.ids),
            done=ticket.done,
            traits=ticket.traits,
            problems=(
                *_own_problems(ticket),
                *_blocker_problems(reading, directory),
                *_place_problems(ticket, holders[ticket.id], cycle_of.get(ticket.id, [])),
            ),
        )
        for ticket, reading in zip(parsed, readings, strict=True)
    ]


def _own_problems(ticket: Parsed) -> Iterator[Problem]:
    if ticket.unreadable:
        yield Problem("unreadable", ticket.unreadable)
        return
    if not ticket.what:
        yield Problem(
            "no_what", 'Add a "What to build" or "Description" that says what should work afterwards.'
        )
    if not ticket.criteria:
        yield Problem(
            "no_criteria", 'Add acceptance criteria as checkboxes, each on a line that starts "- [ ]".'
        )
    if ticket.placeholder:
        yield Problem(
            "placeholder",
            f'Replace the placeholder in "{one_line(ticket.placeholder, 120)}" with what is wanted, '
            "or put it in backticks if it is meant literally.",
        )
    if not ticket.statements:
        yield Problem(
            "no_blocked_by", 'Add "Blocked by:" with the numbers of the tickets it needs, or "None".'
        )


def _blocker_problems(reading: Reading, directory: Directory) -> Iterator[Problem]:
    faults = []
    if unknown := [id for id in reading.ids if id not in directory]:
        faults.append(f"there is no ticket {_some(unknown)}")
    if reading.unclear:
        faults.append(f'it is not clear which tickets "{one_line(reading.unclear[0], 120)}" means')
    if faults:
        yield Problem(
            "unknown_blocker",
            f"List each blocker by an existing ticket's number, with any remark in brackets: "
            f"{' and '.join(faults)}.",
        )


def _place_problems(ticket: Parsed, holders: list[Parsed], cycle: list[str]) -> Iterator[Problem]:
    if len(cycle) == 1:
        yield Problem("cycle", f"Take {ticket.id} out of its own blockers.")
    elif cycle:
        yield Problem("cycle", f"Remove a blocker from one of {_some(cycle)}, which wait for each other.")
    if len(holders) > 1:
        other = next(holder for holder in holders if holder is not ticket)
        name = other.title if other.source == ticket.source else PurePath(other.source).name
        yield Problem(
            "duplicate_id", f'Give this ticket a number of its own: "{one_line(name)}" is also {ticket.id}.'
        )


def _some(ids: list[str], limit: int = 8) -> str:
    return ", ".join(ids[:limit]) + (f" and {len(ids) - limit} more" if len(ids) > limit else "")
