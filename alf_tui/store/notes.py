"""The local forge's threads: notes that the person leaves on a draft, and the line's replies."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field

from alf_tui.store.database import Store
from alf_tui.store.facts import Facts


@dataclass(frozen=True)
class DraftNote:
    id: str
    text: str
    file: str | None = None
    line: int | None = None
    replies: Mapping[str, str] = field(default_factory=dict)  # by the key that keeps each from repeating


def of(store: Store, draft_id: str) -> list[DraftNote]:
    return [DraftNote(**note) for note in _facts(store, draft_id).all().values()]


def stamp(store: Store) -> tuple[int, float]:
    """Differs after any note or reply."""
    sql = "SELECT count(*), total(length(value)) FROM facts WHERE kind > 'notes ' AND kind < 'notes!'"
    count, length = store.query(sql)[0]
    return count, length


def add(store: Store, draft_id: str, text: str, file: str | None = None, line: int | None = None) -> None:
    note = DraftNote(str(time.time_ns()), text, file, line)
    _facts(store, draft_id).set(note.id, vars(note))


def reply(store: Store, draft_id: str, note_id: str, key: str, text: str) -> None:
    facts = _facts(store, draft_id)
    with store.transaction():
        note = facts.get(note_id)
        note["replies"].setdefault(key, text)
        facts.set(note_id, note)


def _facts(store: Store, draft_id: str) -> Facts:
    return Facts(store, f"notes {draft_id}")
