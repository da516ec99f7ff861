"""What the commands that read the board, or act on one of its rows, have in common."""

import time

import click

from alf_tui.errors import UsageError
lazy from alf_tui.project import Project
lazy from alf_tui.store import commands, line, signals
lazy from alf_tui.store.board import Board, BoardReader
lazy from alf_tui.store.database import Store

_PATIENCE = 15  # seconds


def read(name: str | None = None, *, off_board: bool = False) -> tuple[Store, Board]:
    """With a row's key or id, only so much of the board as it takes to find that row."""
    store = Store(Project.find())
    return store, (
        BoardReader(store) if name is None else BoardReader.of(store, name, off_board=off_board)
    ).read()


def act(key: str, name: str, **payload: object) -> None:
    store, board = read(key)
    row = board.find(key)
    if why := commands.why_not(row, name):
        takes = ", ".join(each for each in commands.PERSONS if each in row.accepts) or "no command"
        raise UsageError(f"{why}. It is {row.flag} ({row.says}), and takes {takes}.")
    if not board.running:
        for earlier in signals.withdraw(store, row.key):
            click.echo(f"This replaces your earlier {earlier}.", err=True)
    sent = commands.command(store, row, name, **payload)
    if board.running:
        confirm(store, sent, f"{row.key}: {name}")
    else:
        click.echo(f"{row.key}: {name} takes effect at the next `alf-tui run`.", err=True)


def tell_engine(name: str) -> None:
    store = Store(Project.find())
    if not line.read(store).running():
        raise UsageError("The line is not running. `alf-tui run TARGET` starts it.")
    confirm(store, commands.tell_engine(store, name), name)


def confirm(store: Store, signal_id: int, what: str) -> None:
    deadline = time.monotonic() + _PATIENCE
    while not (receipt := signals.receipt(store, signal_id)) and time.monotonic() < deadline:
        time.sleep(0.01)
    if receipt and receipt.refusal:
        raise UsageError(f"{what} was refused: {receipt.refusal}.")
    click.echo(f"{what} {'done' if receipt else 'is sent, and the engine has yet to take it'}.", err=True)
