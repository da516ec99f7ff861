"""The inbox protocol: the repository's tickets as a whole, for what files them and what they trigger."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class Entry:
    id: str
    key: str  # as its run has it on the board
    target: str  # what starts the line on this ticket alone, from any folder
    title: str
    text: str  # as its tracker gives it to an agent; empty if its author is not trusted
    labels: frozenset[str]  # case-folded; on a forge, only those that a trusted person has put there
    open: bool


class Inbox(Protocol):
    """Safe to call from several threads, and each write is safe to repeat. A forge's may raise Delayed."""

    def entries(self) -> Sequence[Entry]:
        """The open tickets. Cheap to poll: while nothing has changed, it returns the very same object."""

    def get(self, ticket_id: str) -> Entry | None:
        """As of now, open or closed."""

    def file(self, title: str, body: str, labels: Collection[str], *, key: str) -> Entry:
        """Once for each key, also if the store is lost."""

    def rewrite(self, ticket_id: str, body: str) -> None:
        """Replace all that is under its title. Its labels and comments stay."""

    def comment(self, ticket_id: str, text: str, *, key: str) -> None:
        """One for each key: a second call edits it. It is no edit of the ticket, and no agent reads it."""

    def label(self, ticket_id: str, add: Collection[str] = (), remove: Collection[str] = ()) -> None: ...

    def reopen(self, ticket_id: str) -> None: ...
