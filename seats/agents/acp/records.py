"""What each CLI keeps on disk of a conversation, as it goes.

The protocol gives tokens only when a call has ended, or never, which is too late for a cap on money.
"""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from glob import escape
from pathlib import Path
from typing import Any

from seats.agents.prices import tokens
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


class _Lines(Record):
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


class GeminiRecord(_Lines):
    patterns = ("tmp/*/chats/session-*-{id:.8}.jsonl", "tmp/*/chats/{id}/*.jsonl")

    def entry(self, event: dict[str, Any]) -> Entry | None:
        if not (used := event.get("tokens")):
            return None
        read, output = used["cached"], used["output"] + used["thoughts"]
        return Entry(event["id"], event["model"], tokens(used["input"] - read, read, 0, output))


class KimiRecord(_Lines):
    patterns = ("sessions/*/{id}/agents/*/wire.jsonl",)

    def entry(self, event: dict[str, Any]) -> Entry | None:
        match event:
            case {"event": {"type": "step.end", "uuid": key, "model": model, "usage": used}}:
                counts = (used[name] for name in ("inputOther", "inputCacheRead", "inputCacheCreation"))
                new, read, written = counts
                return Entry(key, model, tokens(new, read, written, used["output"]))
        return None


class CopilotRecord(_Lines):
    patterns = ("session-state/{id}/events.jsonl",)

    def entry(self, event: dict[str, Any]) -> Entry | None:
        match event:
            case {"type": "session.usage_record", "id": key, "data": {"usage": used}}:
                read, written = used.get("cacheReadTokens", 0), used.get("cacheWriteTokens", 0)
                new = used["inputTokens"] - read - written
                return Entry(key, used["model"], tokens(new, read, written, used["outputTokens"]))
            case {
                "type": "session.error",
                "id": key,
                "data": error,
            }:  # the protocol has it as the model's words
                return Entry(key, error=error["message"], status=error.get("statusCode"))
        return None


class DroidRecord(Record):
    def entries(self) -> Iterator[Entry]:
        for path in self.folder.glob(f"sessions/*/{escape(self.session)}.settings.json"):
            kept = json.loads(path.read_bytes())
            used = kept.get("inclusiveTokenUsage") or kept["tokenUsage"]
            new, read, written = (used[f"{name}Tokens"] for name in ("input", "cacheRead", "cacheCreation"))
            yield Entry("total", kept["model"], tokens(new, read, written, used["outputTokens"]))


class OpenCodeRecord(Record):
    _MESSAGES = """
        SELECT id, time_updated, data FROM message WHERE time_updated >= ?2
        AND session_id IN (SELECT id FROM session WHERE id = ?1 OR parent_id = ?1) ORDER BY time_updated
    """
    _since = 0

    def entries(self) -> Iterator[Entry]:
        for path in self.folder.glob("opencode*.db"):
            with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True, timeout=0.1)) as store:
                rows = store.execute(self._MESSAGES, (self.session, self._since)).fetchall()
            for key, self._since, text in rows:
                message = json.loads(text)
                if used := message.get("tokens"):
                    cache, error = used["cache"], message.get("error", {}).get("data", {})
                    output = used["output"] + used["reasoning"]
                    counts = tokens(used["input"], cache["read"], cache["write"], output)
                    said, status = error.get("message", ""), error.get("statusCode")
                    yield Entry(key, message["modelID"], counts, message["cost"], said, status)
