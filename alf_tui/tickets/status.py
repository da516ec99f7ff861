"""Setting a ticket's status, in the form it already has."""

import re

from alf_tui.tickets.markdown import LINE_END
from alf_tui.tickets.notes import Note, insertion, join_notes, line_starts
from alf_tui.tickets.parse import Parsed

_LABEL = re.compile(r"(?:<!--.*?-->|.)*?status(?:\s*\([^()]*\))?[\"']?", re.I)
_MARKS = re.compile(r"(?:<!--.*?-->|\d+[.)]\s|[\s*_:：`\"'>+\u200b–—-])*+")
_VALUE = re.compile(r".*?(?=\s*(?:$|<!--|[*`\",;(|·—–]|_+(?!\w)|'(?!\w)|\.(?!\w))|\s+[-#]\s)")

Edit = tuple[int, int, str]  # from where to where, and what stands there afterwards


def set_status(text: str, notes: list[Note], ticket: Parsed, status: str) -> str:
    """The whole file, from its text without notes and the notes, with `ticket` in that status."""
    starts = line_starts(text)
    edits = [_edit(text, starts[number], labelled, status) for number, labelled in ticket.statuses]
    if not edits:
        edits = [new_field(text, starts[ticket.top], f"**Status:** {status}")]
    return edited(text, notes, edits)


def new_field(text: str, place: int, field: str) -> Edit:
    blank_follows = re.match(r"[ \t]*(?:[\r\n]|$)", text[place : place + 200])
    return place, place, insertion(text, place, ["", field, ""][not place : 2 if blank_follows else 3])


def edited(text: str, notes: list[Note], edits: list[Edit]) -> str:
    for start, end, new in sorted(edits, reverse=True):
        text = text[:start] + new + text[end:]
        shift = len(new) - (end - start)
        notes = [(at + shift if at > start or _trails(at, end, note) else at, note) for at, note in notes]
    return join_notes(text, notes)


def _trails(at: int, end: int, note: str) -> bool:
    """A note that brought its own line end has to stay last in the file."""
    return at == end and note[0] in "\r\n"


def _edit(text: str, start: int, labelled: bool, status: str) -> Edit:
    line = LINE_END.split(text[start : start + 2_000], 1)[0]
    label = _LABEL.match(line) if labelled else None
    marks = _MARKS.match(line, label.end() if label else 0)
    at = marks.end() if marks else 0
    value = _VALUE.match(line, at)
    if value and value[0]:
        return start + at, start + value.end(), status
    # An empty status: the word goes right after the label, or between its empty quotes.
    if line[at - 2 : at] in ('""', "''"):
        return start + at - 1, start + at - 1, status
    head = line[:at].split("<!--")[0].rstrip()
    return start + len(head), start + len(head), f" {status}" if re.search("[:：]", head) else f": {status}"
