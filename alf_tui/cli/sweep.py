"""`alf-tui sweep`."""

import sys

import click

from alf_tui.cli._line import errand
from alf_tui.cli.board import table
from alf_tui.errors import Exit


@click.command("sweep")
def command() -> None:
    """Have the Guardian take up what is new on every waiting draft.

    Exits with 3 if a row needs you.
    """
    board = errand("sweep", "asked")[2]
    click.echo(table(board))
    if any(row.needs_person for row in board.rows):
        sys.exit(Exit.NEEDS_PERSON)
