"""Asking for a draft's preview, and finding it on the board."""

from functools import partial

from alf_tui.store import commands
from alf_tui.store.board import Board, Row
from alf_tui.store.database import Store
from alf_tui.store.facts import Facts
from alf_tui.store.runs import Flag

NAME = "preview"


def offered(store: Store) -> bool:
    """Whether one is configured, as an engine last saw it."""
    return bool(Facts(store, NAME).get("configured"))


def offer(store: Store, configured: bool) -> None:
    Facts(store, NAME).set("configured", configured)


def is_preview(row: Row) -> bool:
    return "over" in row.accepts


def address(row: Row | None) -> str | None:
    """Of a preview's own row, while it is up."""
    up = row and is_preview(row) and row.flag is Flag.LANE and row.says.startswith(("http://", "https://"))
    return row.says if row and up else None


def of(board: Board, row: Row) -> Row | None:
    """The preview that is up, or on its way, for this draft; or the row itself, if it is one."""
    if is_preview(row):
        return row
    return next((each for each in board.live if is_preview(each) and each.card.base == row.key), None)


def why_not(row: Row) -> str | None:
    if row.flag in (Flag.MERGED, Flag.SKIP):
        return f"{row.key} has ended ({row.says})"
    return None if row.card.branch and row.card.sha else f"{row.key} has no draft yet"


def ask(store: Store, board: Board, row: Row) -> str:
    """The key of the preview's run. One that failed is tried again."""
    begin = partial(commands.begin, store, NAME, row.key, of=row.key, sha=row.card.sha)
    key = begin()
    if (known := board.by_key.get(key)) and known.flag is Flag.PARK:
        commands.command(store, known, "unpark")
    elif known and not is_preview(known):  # it is on its way down, so this is not the same thing asked again
        return begin(after=key)
    return key
