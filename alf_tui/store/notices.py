"""What a person is told of when they are not looking. Keys and codes only: no title, evidence or code."""

import zlib
from collections.abc import Collection

from alf_tui.store.board import Board, Row
from alf_tui.store.runs import Flag
from seats.text import one_line

_APART = 3  # more than this at one moment are one message
_FINISHED = (Flag.DONE, Flag.MERGED, Flag.SKIP)


def due(board: Board) -> dict[str, str]:
    """What holds now, by a name that stays the same for as long as it is the same event."""
    found = {
        f"{row.key} {row.version}": _needs(row)
        for flag in (Flag.PARK, Flag.ASK)
        for row in board.flagged[flag]
    }
    for target in board.line.targets if board.flagged[Flag.DONE] else ():
        rows = [row for row in board.rows if row.key.startswith(f"{target}/")]
        drafts = sum(row.flag is Flag.DONE for row in rows)
        if drafts and all(row.flag in _FINISHED for row in rows):
            # A rework costs something, and so is a new event. A restack does not.
            tickets = zlib.crc32(" ".join(sorted(f"{row.key} {row.cost_usd}" for row in rows)).encode())
            found[f"{target} {tickets:x}"] = (
                f"{target} is finished: {drafts} draft{'s' * (drafts > 1)} to read"
            )
    if (line := board.line).spent and line.budget and board.flagged[Flag.READY] and not board.live:
        found[f"{line.born} {line.spent}"] = f"the line has stopped: {line.spent}"
    return found


def messages(texts: Collection[str]) -> list[str]:
    if len(texts) <= _APART:
        return [one_line(text) for text in texts]
    return [one_line(f"{'; '.join(list(texts)[:_APART])}; and {len(texts) - _APART} more", 500)]


class Terminal:
    """The terminal's own notices. What held when the person opened it, they have seen."""

    def __init__(self) -> None:
        self._seen: set[str] | None = None

    def escapes(self, board: Board) -> str:
        """A desktop notification where the terminal has them (OSC 9), and the bell, which tmux shows too."""
        now = due(board)
        new = [] if self._seen is None else [text for name, text in now.items() if name not in self._seen]
        self._seen = {*(self._seen or ()), *now}
        return "".join(f"\x1b]9;alf-tui: {text}\x1b\\" for text in messages(new)) + "\a" * bool(new)


def _needs(row: Row) -> str:
    if row.reason:
        return f"{row.key} is parked: {row.reason.code}"
    return f"{row.key} needs your {'approval' if 'approve' in row.accepts else 'answer'}"
