"""The person's commands. Each is a signal, whether it comes from a key or the command line."""

import json
import os
import re
from pathlib import Path

from alf_tui.errors import UsageError
from alf_tui.store import notes, signals
from alf_tui.store.board import Board, Row
from alf_tui.store.database import Store
from alf_tui.store.signals import Signal

MAX_REQUEST = 200_000  # characters

_WHY_NOT = {
    "approve": "has nothing to approve",
    "answer": "has asked no question",
    "reject": "has no plan or finished draft to send back",
    "unpark": "is not parked",
    "restack": "has no waiting draft",
    "cancel": "has already ended",
    "adopt": "is not a ticket that still has to be built",
}


PERSONS = tuple(_WHY_NOT)


def why_not(row: Row, name: str) -> str | None:
    """Why this command does not apply to this row, or None if it does."""
    return None if name in row.accepts else f"{row.key} {_WHY_NOT.get(name, f'does not take {name}')}"


def command(store: Store, row: Row, name: str, **payload: object) -> int:
    """Send a command about the row as it was seen. `signals.receipt` tells what became of it."""
    given = {field: value for field, value in payload.items() if value}
    return signals.send(store, Signal(name, row.key, given, row.version))


def tell_engine(store: Store, name: str, **payload: object) -> int:
    """`start` (with a `target`, as an absolute path), `pause` or `resume`."""
    return signals.send(store, Signal(name, None, payload))


def begin(store: Store, workflow: str, name: str, **data: object) -> str:
    """Ask for a run of a workflow, and return its key. The same thing asked again is the same run."""
    unended = store.query("SELECT key, data FROM runs WHERE workflow = ? AND status != 'ended'", workflow)
    for key, stored in unended if data else ():
        if data.items() <= json.loads(stored).items():
            return str(key)
    words = "-".join(re.findall(r"[^\W_]+", name[:200].lower())[:4])[:24].strip("-")
    key = f"{workflow}/{words or 'new'}-{os.urandom(2).hex()}"
    tell_engine(store, "begin", workflow=workflow, key=key, data=data)
    return key


def leave_note(store: Store, row: Row, text: str, file: str | None = None, line: int | None = None) -> None:
    """A thread on a local draft, which the Guardian then takes up."""
    if row.card.url or not row.card.pr:
        where = f"Comment on its page: {row.card.url}" if row.card.url else "It has no draft of the line's."
        raise UsageError(f"{row.key} takes no notes. {where}")
    if row.flag in ("MERGED", "SKIP"):
        raise UsageError(f"{row.key} has ended ({row.says}), so nobody would take a note up.")
    notes.add(store, row.card.pr, text, file, line)
    begin(store, "sweep", "notes")


def request_text(given: str, folder: Path) -> str:
    """A request as it was typed, or the file that it names."""
    text = given.strip()
    path = folder / os.path.expanduser(text)
    if text and os.path.isfile(path):
        try:
            with path.open(encoding="utf-8-sig") as file:
                text = file.read(MAX_REQUEST + 1).strip()
        except UnicodeDecodeError:
            raise UsageError(f"{given} is not UTF-8 text. Save it as Markdown or plain text.") from None
        except OSError as error:
            raise UsageError(f"Cannot read {given}: {error.strerror}.") from None
    elif re.fullmatch(r"[^\s]+\.(?:md|markdown|txt|rst)", text, re.I):
        raise UsageError(f"There is no file {given}.")
    if not text or len(text) > MAX_REQUEST:
        raise UsageError(
            f"The request is {f'over {MAX_REQUEST:,} characters. Split it' if text else 'empty'}."
        )
    return text


def is_refused(row: Row) -> bool:
    """Whether it is a ticket that the readiness gate has refused."""
    return bool(
        row.reason and row.reason.code == "not_ready" and "adopt" in row.accepts and not row.card.base
    )


def refused(board: Board) -> list[str]:
    keys = [row.key for row in board.rows if is_refused(row)]
    if not keys:
        raise UsageError(
            "No ticket on the board is refused. `alf-tui run TARGET --budget 0` puts a target there."
        )
    return keys
