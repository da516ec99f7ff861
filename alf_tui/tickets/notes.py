"""The line's own note and comments on a ticket. They are never parsed, so they can say anything."""

import re
from collections.abc import Sequence

from alf_tui.tickets.markdown import LINE_END
from seats.text import printable

MAX_NOTE = 8_000
MAX_COMMENT = 60_000

_START = "<!-- alf-tui note: rewritten by the line, so answer outside it -->"
_END = "<!-- end of alf-tui note -->"
_EOL = r"(?:\r\n|\r|\n|\Z)"
_QUOTES = rf"(?:[ \t]*+>[^\r\n]*+{_EOL})"
_BLANKS = r"(?:[ \t]*+(?:\r\n|\r|\n))*+"
# A formatter may have spaced the note out. Whatever a person typed into it, unquoted, is theirs and stays.
_NOTE = re.compile(
    rf"{re.escape(_START)}[ \t]*+{_EOL}(?:{_BLANKS}{_QUOTES}++)?"
    rf"(?:{_BLANKS}[ \t]*+{re.escape(_END)}[ \t]*+{_EOL})?"
    rf"|{re.escape(_END)}[ \t]*+{_EOL}"
)
_COMMENT = re.compile(rf"(?<![^\r\n])<!-- alf:comment/(\w+) -->[ \t]*+{_EOL}(?:{_BLANKS}{_QUOTES}++)?")

Note = tuple[int, str]  # where it stands in the text without notes, and what is written there


def split_notes(text: str) -> tuple[str, list[Note]]:
    kept: list[str] = []
    notes: list[Note] = []
    at = length = 0
    for found in _NOTE.finditer(text) if "alf-tui note" in text else ():
        start = found.start()
        if start and text[start - 1] not in "\r\n":
            continue
        if not found[0].endswith(("\r", "\n")):  # it ends a file with no last line end, and brought its own
            start = max(at, start - (2 if text.endswith("\r\n", 0, start) else 1))
        kept.append(text[at:start])
        length += start - at
        notes.append((length, text[start : found.end()]))
        at = found.end()
    return "".join(kept) + text[at:], notes


def without_notes(text: str) -> str:
    return split_notes(text)[0]


def join_notes(text: str, notes: Sequence[Note]) -> str:
    parts, at = [], 0
    for place, written in sorted(notes, key=lambda note: note[0]):
        parts += [text[at:place], written]
        at = place
    return "".join(parts) + text[at:]


def line_starts(text: str) -> list[int]:
    """Where each line starts, and then where the text ends."""
    return [0, *(end.end() for end in LINE_END.finditer(text)), len(text)]


def insertion(text: str, place: int, lines: Sequence[str]) -> str:
    """What to put at `place` so that `lines` stand there, ended as the lines around them are."""
    nearest = LINE_END.search(text, max(0, place - 2)) or LINE_END.search(text)
    ending = next((end for end in ("\r\n", "\r", "\n") if text.endswith(end, 0, place)), None)
    if ending or not place:
        return "".join(line + (ending or (nearest[0] if nearest else "\n")) for line in lines)
    return "".join((nearest[0] if nearest else "\n") + line for line in lines)


def new_note(text: str, place: int, message: str) -> Note:
    return place, insertion(text, place, [_START, *_quoted(message, MAX_NOTE), _END])


def with_comment(text: str, name: str, message: str) -> str:
    """With that comment in place of the one of the same name, or else at the end."""
    lines = [f"<!-- alf:comment/{name} -->", *_quoted(message, MAX_COMMENT)]
    if old := next((found for found in _COMMENT.finditer(text) if found[1] == name), None):
        return text[: old.start()] + insertion(text, old.start(), lines) + text[old.end() :]
    return text + insertion(text, len(text), ["", *lines])


def comments(text: str) -> list[str]:
    return [found[0] for found in _COMMENT.finditer(text)]


def without_comments(text: str) -> str:
    return _COMMENT.sub("", text).rstrip() + "\n" if "<!-- alf:comment/" in text else text


def blank_comments(text: str) -> str:
    """Every other line keeps its number."""
    if "<!-- alf:comment/" not in text:
        return text
    return _COMMENT.sub(lambda found: "".join(LINE_END.findall(found[0])), text)


def _quoted(message: str, limit: int) -> list[str]:
    if len(message) > limit:
        message = message[:limit] + "…"
    # Escaped so that no comment, tag or image in the message does anything when the ticket is shown.
    shown = re.sub(r"<|!(?=\[)", r"\\\g<0>", printable(message.strip()))
    opening = "**alf-tui:**" + ("\n" if shown.startswith(("#", "```")) else " ")
    return [f"> {line}".rstrip() for line in (opening + shown).split("\n")]
