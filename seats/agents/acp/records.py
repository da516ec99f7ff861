"""What a CLI keeps on disk of a conversation, as it goes.

The protocol gives tokens only when a call has ended, or never, which is too late for a cap on money.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from glob import escape
from pathlib import Path
from typing import Any

from seats.jobs.lines import Tail
from seats.jobs.reader import json_object

_BYTES = 1 << 30
_LINE_BYTES = 32 << 20
_UNKNOWN_SHAPE = (AttributeError, LookupError, TypeError, ValueError, OSError, sqlite3.Error)


@dataclass(frozen=True)
class Entry:
    """A request, or a running total. It may come again under the same key, with more in it."""

    key: str
    model: str = ""
    tokens: dict[str, int] = field(default_factory=dict)
    usd: float = 0  # by the CLI's own account
    error: str = ""
    status: int | None = None


class Record:
    def __init__(self, folder: str, session: str) -> None:
        self.folder, self.session = Path(folder), session
        self._seen: dict[str, Entry] = {}

    def entries(self) -> Iterator[Entry]:
        raise NotImplementedError

    def release(self) -> None:
        """Before the conversation is resumed: clear what its last call left in the way of this record."""

    def news(self) -> Iterator[dict[str, Any]]:
        """The bridge's events for what was added since the last time."""
        with suppress(*_UNKNOWN_SHAPE):
            for entry in self.entries():
                before, self._seen[entry.key] = self._seen.get(entry.key, Entry("")), entry
                added = {name: max(0, n - before.tokens.get(name, 0)) for name, n in entry.tokens.items()}
                if any(added.values()):
                    yield {"used": added, "model": entry.model, "usd": entry.usd - before.usd}
                if entry.error and not before.error:
                    yield {"failed": entry.error, "status": entry.status}


class LinesRecord(Record):
    """Files with one JSON event a line."""

    patterns: tuple[str, ...]

    def __init__(self, folder: str, session: str) -> None:
        super().__init__(folder, session)
        self._tails: dict[Path, Tail] = {}

    def entry(self, event: dict[str, Any]) -> Entry | None:
        raise NotImplementedError

    def entries(self) -> Iterator[Entry]:
        for pattern in self.patterns:
            for path in self.folder.glob(pattern.format(id=escape(self.session))):
                for line in self._tails.setdefault(path, Tail(str(path), _LINE_BYTES)).read(_BYTES):
                    with suppress(*_UNKNOWN_SHAPE):
                        if entry := self.entry(json_object(line) or {}):
                            yield entry
