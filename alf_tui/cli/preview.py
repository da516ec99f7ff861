"""`alf-tui preview`."""

import sys
import threading
lazy import time

import click

from alf_tui.cli import _rows
from alf_tui.cli._line import headless
from alf_tui.errors import Exit, UsageError
from seats.text import printable
lazy from alf_tui.config.load import load
lazy from alf_tui.engine.options import Options
lazy from alf_tui.store import commands, history, line, previews, runs
lazy from alf_tui.store.board import Board, BoardReader
lazy from alf_tui.store.database import Store
lazy from alf_tui.workflows.preview import settings


@click.command("preview")
@click.argument("key")
@click.option("--stop", is_flag=True, help="Stop this draft's preview.")
def command(key: str, stop: bool) -> None:
    """Start a draft's preview, and print its address.

    It belongs to the line that is running. With none, this command stays until Ctrl-C or the preview's end.
    """
    store, board = _rows.read()
    row = board.find(key)
    if stop:
        return _stop(store, board, key)
    settings(load(store.project).preview)
    if why := previews.why_not(row):
        raise UsageError(f"{why}, so there is nothing to preview.")
    if not board.running and previews.of(board, row):
        headless(store.project, Options(agents=False))  # it clears away what a killed engine left
    run, over = previews.ask(store, board, row), threading.Event()
    if board.running:
        if _announce(run, over, board):
            return None
    else:
        announcer = threading.Thread(target=_announce, args=(run, over, board))
        announcer.start()
        try:
            headless(store.project, Options(agents=False))
        finally:
            over.set()
            announcer.join()
    if (left := _rows.read()[1].by_key.get(run)) and left.reason:
        click.echo(printable(f"{run} is parked: {left.reason.text}"), err=True)
        sys.exit(Exit.NEEDS_PERSON)
    ends = [f"The preview is {end.text}." for end in history.latest(store, run, "end", 1)]
    click.echo(ends[0] if ends else "The line stopped before the preview was up.", err=True)
    sys.exit(Exit.FAILED if board.running else Exit.DONE)


def _announce(run: str, over: threading.Event, before: Board) -> bool:
    """Print the address once there is one. False if there will be none."""
    store = _rows.read()[0]
    reader, seen = BoardReader(store), before.by_key.get(run)
    while not over.wait(0.05):
        board = reader.read()
        row = board.by_key.get(run)
        if address := previews.address(row):
            click.echo(address)
            return True
        failed = row and row.reason and not (seen and seen.version == row.version)
        if failed or runs.status(store, run) is runs.Status.ENDED or (before.running and not board.running):
            break
    return False


def _stop(store: Store, board: Board, key: str) -> None:
    if not (shown := previews.of(board, board.find(key))):
        raise UsageError(f"{key} has no preview that is up.")
    sent = commands.command(store, shown, "cancel")
    if not board.running:
        headless(store.project, Options(agents=False))
    else:
        _rows.confirm(store, sent, f"{shown.key}: stop")
        while runs.status(store, shown.key) is runs.Status.ACTIVE and line.read(store).running():
            time.sleep(0.05)
    if (left := _rows.read()[1].by_key.get(shown.key)) and left.reason:
        click.echo(printable(f"{shown.key} is parked: {left.reason.text}"), err=True)
        sys.exit(Exit.NEEDS_PERSON)
