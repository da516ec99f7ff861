"""The inbox protocol: the repository's tickets as a whole, for what files them and what they trigger."""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Protocol
from urllib.parse import quote


@dataclass(frozen=True)
class Entry:
    id: str
    key: str  # as its run has it on the board
    target: str  # what starts the line on this ticket alone, from any folder
    title: str
    text: str  # as its tracker gives it to an agent; empty if its author is not trusted
    labels: frozenset[str]  # case-folded; on a forge, only those that a trusted person has put there
    open: bool
    filed: str = ""  # `filed_as` of the key that the line filed it under. It is kept in the ticket itself


def filed_as(key: str) -> str:
    """A key as a ticket can hold it. A short one of letters, digits and `/_.-` is itself."""
    plain = quote(key, errors="replace")
    return plain if len(plain) <= 120 else f"{plain[:100]}~{hashlib.sha256(plain.encode()).hexdigest()[:16]}"


class Inbox(Protocol):
    """Safe to call from several threads, and each write is safe to repeat. A forge's may raise Delayed."""

    def entries(self) -> Sequence[Entry]:
        """The open tickets. Cheap to poll: while nothing has changed, it returns the very same object."""

    def get(self, ticket_id: str) -> Entry | None:
        """As of now, open or closed."""

    def find(self, key: str) -> Entry | None:
        """What was filed under this key, as of now."""

    def file(self, title: str, body: str, labels: Collection[str], *, key: str) -> Entry:
        """Once for each key, also if the store is lost."""

    def rewrite(self, ticket_id: str, body: str) -> None:
        """Replace all that is under its title. Its labels and comments stay."""

    def comment(self, ticket_id: str, text: str, *, key: str) -> None:
        """One for each key: a second call edits it. It is no edit of the ticket, and no agent reads it."""

    def label(self, ticket_id: str, add: Collection[str] = (), remove: Collection[str] = ()) -> None:
        """It is no edit of the ticket. A label would vouch for a stranger's issue, so that gets none."""

    def reopen(self, ticket_id: str) -> None: ...
