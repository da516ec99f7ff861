"""`alf-tui sweep`."""

import click

from alf_tui.cli._line import errand
from alf_tui.cli.board import conclude


@click.command("sweep")
def command() -> None:
    """Have the Guardian take up what is new on every waiting draft.

    Exits with 3 if a row needs you.
    """
    conclude(errand("sweep", "asked")[2])
