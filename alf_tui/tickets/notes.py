"""The line's own note on a ticket. It is cut out before anything is parsed, so it can say anything."""

import re
from collections.abc import Sequence

from alf_tui.tickets.markdown import LINE_END
from seats.text import printable

MAX_NOTE = 8_000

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
    if len(message) > MAX_NOTE:
        message = message[:MAX_NOTE] + "…"
    # Escaped so that no comment, tag or image in the message does anything when the ticket is shown.
    shown = re.sub(r"<|!(?=\[)", r"\\\g<0>", printable(message.strip()))
    quoted = [f"> {line}".rstrip() for line in f"**alf-tui:** {shown}".split("\n")]
    return place, insertion(text, place, [_START, *quoted, _END])
