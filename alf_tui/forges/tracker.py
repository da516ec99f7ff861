"""The tracker protocol: where a target's tickets come from, and where the line answers."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Protocol

from alf_tui.tickets.ticket import Ticket


@dataclass(frozen=True)
class Plan:
    """A target that needs the person's approval before any of its tickets starts."""

    title: str
    source: str
    text: str
    essence: str  # as a ticket's: an approval holds for as long as this stays the same


@dataclass(frozen=True)
class Listing:
    """A target at one moment, with the readiness gate's problems on each ticket."""

    tickets: tuple[Ticket, ...]  # those to build
    others: tuple[Ticket, ...] = ()  # outside the target, though a ticket in it may wait for them
    plan: Plan | None = None


class Tracker(Protocol):
    """Safe to call from several threads. Each write is safe to repeat. A forge's may raise Delayed."""

    name: str  # a slug that heads its tickets' keys: `export` for `.scratch/export/issues`
    home: str  # the same for all targets that share tickets, such as a folder and one file in it
    target: str  # what opens this tracker again, from any folder
    hosted: bool  # whether its tickets are a forge's issues

    def follow(self, ids: Collection[str]) -> None:
        """From now on have these in the listing too, among `others` if they are outside the target."""

    def expire(self) -> None:
        """The next read is as of then."""

    def read(self) -> Listing:
        """Cheap enough to poll: while nothing has changed, it returns the very same object."""

    def documents(self) -> Mapping[str, str]:
        """The spec and decisions that go with the tickets, by name."""

    def owns(self, path: str) -> bool:
        """Whether this absolute path is, or would be, one of its ticket files."""

    def note(self, ticket_id: str | None, text: str | None) -> None:
        """Put the line's one note on a ticket (on the plan itself for None); no text removes it."""

    def rewrite(self, ticket_id: str, old: str, new: str) -> None:
        """Give a ticket a new `text`, unless it no longer has the old one."""

    def close(self, ticket_id: str) -> None:
        """Mark a ticket done."""
