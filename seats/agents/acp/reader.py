"""Reads the bridge's output."""

import json
import math
import re
import time
from collections.abc import Iterable, Iterator
from typing import Any

from seats.agents import prose
from seats.agents.acp import calls
from seats.agents.cli import EventReader, subject
from seats.agents.prices import price_by_name, tokens, total
from seats.jobs.reader import Note, amount

_AUTH_REQUIRED = -32000
_SOURCES = ("record", "protocol", "tokens")  # of a cost, the best first
_ONE_REQUEST = 100_000  # tokens; a sum of many must not be priced as one long request
_RETRIES, _RETRY_SECONDS = 3, 30  # how long an agent may go on trying at a limit


class AcpReader(EventReader):
    def __init__(
        self, conversation: dict[str, Any] | None, schema: dict[str, Any], model: str | None, retries: str
    ) -> None:
        super().__init__()
        self.opening = prose.opening(schema)
        self._conversation, self._schema, self._model, self._retries = conversation, schema, model, retries
        self._paid: float = (conversation or {}).get("usd", 0)  # the protocol's cost is the conversation's
        self._costs: dict[str, float | None] = {}
        self._calls = calls.Calls()
        self._shown: dict[str, bool] = {}  # of each open call
        self._chunks: list[str] = []
        self._message_id = None
        self._message = ""
        self._failure: tuple[str, object] | None = None
        self._limits: list[tuple[float, str]] = []

    def conversation(self) -> dict[str, Any] | None:
        return self._conversation

    def stderr(self, line: str) -> Iterable[Note]:
        retried = re.search(self._retries, line) if self._retries else None
        if retried and prose.trouble_in(retried[1]) in ("usage_limit", "billing"):
            self._limits.append((time.monotonic(), retried[1]))
        return super().stderr(line)

    def poll(self) -> None:
        limits = self._limits
        spent = limits and (len(limits) >= _RETRIES or time.monotonic() - limits[0][0] > _RETRY_SECONDS)
        if spent and self.result_at is None:
            self._give_up(limits[-1][1], None)
            self.hopeless = True

    def event(self, event: dict[str, Any]) -> Iterable[Note]:
        match event:
            case {"params": {"update": update}}:
                yield from self._update(update)
            case {"params": {"toolCall": call}}:
                yield from self._call(call, asked=True)
            case {"conversation": dict(conversation)}:
                self._conversation = {**(self._conversation or {}), **conversation}
            case {"used": used, "model": model, "usd": usd}:
                self._add("record", amount(usd) or price_by_name(model, used))
                self._failure = None
            case {"usage": usage}:
                yield from self._said()
                self._estimate(usage)
            case {"failed": str(text), "status": status}:
                self._failure = text, status
            case {"notice": text}:
                yield "notice", text
            case {"refusal": text}:
                yield "refusal", text
            case _ if self.result_at is not None:
                pass  # its answer to being ended
            case {"lost": text}:
                self.fail("conversation_lost", text)
            case {"error": {"code": code, "message": text} as error}:
                yield from self._said()
                if data := error.get("data"):
                    text = f"{text}: {data if isinstance(data, str) else json.dumps(data)}"
                self._give_up(*(self._failure or (text, 401 if code == _AUTH_REQUIRED else code)))
                yield "notice", self.detail
            case {"result": {"stopReason": reason} as result}:
                yield from self._said()
                self._conclude(reason)
                self._estimate(result.get("usage"))

    def _update(self, update: dict[str, Any]) -> Iterator[Note]:
        match update:
            case {"sessionUpdate": "agent_message_chunk", "content": {"text": str(text)}}:
                if update.get("messageId") != self._message_id:
                    yield from self._said()
                self._message_id = update.get("messageId")
                self._chunks.append(text)
                self._limits.clear()
            case {"sessionUpdate": "agent_thought_chunk"}:
                self._limits.clear()
            case {"sessionUpdate": "tool_call" | "tool_call_update"}:
                self._limits.clear()
                yield from self._call(update, asked=False)
            case {"sessionUpdate": "usage_update", "cost": {"amount": usd, "currency": "USD"}} if amount(usd):
                if self._conversation:
                    self._conversation = {**self._conversation, "usd": usd}
                self._add("protocol", max(0, usd - self._paid))
                self._paid = usd

    def _call(self, update: dict[str, Any], *, asked: bool) -> Iterator[Note]:
        key, call = update["toolCallId"], self._calls.merge(update)
        if key not in self._shown:
            yield from self._said()
            self.turns += 1
            self._shown[key] = False
        # The first word of a call may be no more than the tool's name.
        given = call.get("rawInput")
        if not self._shown[key] and (asked or calls.ended(call) or subject(given)):
            self._shown[key] = True
            yield "tool", calls.describe(call)
        if calls.ended(call):
            del self._shown[key]
            yield "result", calls.content(update) or ("failed" if call["status"] == "failed" else "")

    def _said(self) -> Iterator[Note]:
        text, self._chunks = "".join(self._chunks), []
        if text.strip():
            self._message = text
            yield "message", text

    def _conclude(self, reason: str) -> None:
        envelope = prose.envelope_in(self._message, self._schema)
        if self._failure:
            self._give_up(*self._failure)
        elif reason == "max_turn_requests":
            self.fail("turns", "It reached its own cap on turns")
        elif reason == "refusal":
            self.fail("error", "The model refused the task")
        else:
            self.finish(envelope)

    def _estimate(self, usage: dict[str, Any] | None) -> None:
        if usage:
            self._add("tokens", _price_of_all(self._model, usage))

    def _add(self, source: str, cost: float | None) -> None:
        self._costs[source] = total([self._costs.get(source, 0), cost])
        known = (self._costs.get(each) for each in _SOURCES)
        self.cost_usd = next((cost for cost in known if cost is not None), None)

    def _give_up(self, error: str, status: object) -> None:
        self.fail(prose.trouble_in(error, status), error)
        self.resets_at = prose.reset_in(error)


def _price_of_all(model: str | None, usage: dict[str, Any]) -> float | None:
    """Agents differ on whether input includes the cache, and agree on the total."""
    parts = math.ceil(usage["totalTokens"] / _ONE_REQUEST) or 1
    whole, read, written, output, thought = (
        (usage.get(f"{name}Tokens") or 0) // parts
        for name in ("total", "cachedRead", "cachedWrite", "output", "thought")
    )
    output += thought
    part = price_by_name(model, tokens(max(0, whole - read - written - output), read, written, output))
    return part and part * parts
