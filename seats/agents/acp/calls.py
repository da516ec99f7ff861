"""Tool calls, which the protocol describes a piece at a time."""

from typing import Any

from seats.agents.cli import subject
from seats.jobs.reader import json_object

Call = dict[str, Any]


class Calls:
    def __init__(self) -> None:
        self._open: dict[str, Call] = {}

    def merge(self, update: Call) -> Call:
        """All that is known of the call now."""
        call = self._open.setdefault(update["toolCallId"], {})
        call |= {key: value for key, value in update.items() if value is not None}
        if ended(call):
            del self._open[update["toolCallId"]]
        elif not call.get("rawInput") and (text := content(call)).endswith("}"):
            call["rawInput"] = json_object(text)  # some give the arguments only as text
        return call


def ended(call: Call) -> bool:
    return call.get("status") in ("completed", "failed")


def arguments(call: Call) -> dict[str, Any]:
    given = call.get("rawInput")
    given = given if isinstance(given, dict) else {}
    if call.get("kind") == "execute" and not given:
        return {"command": call.get("title", "")}
    return given


def describe(call: Call) -> str:
    about, title = subject(arguments(call)), str(call.get("title") or call.get("kind") or "tool")
    if call.get("kind") == "execute":
        return about or title
    if about and about.rpartition("/")[2] in title:
        return title
    return f"{title} {about}" if about else title


def content(call: Call) -> str:
    texts = []
    for block in call.get("content") or ():
        match block:
            case {"type": "content", "content": {"text": str(text)}}:
                texts.append(text)
            case {"type": "diff", "path": path}:
                texts.append(f"changed {path}")
    return "\n".join(texts)
