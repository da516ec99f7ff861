"""`alf-tui repair`."""

import click

from alf_tui.cli import _rows
from alf_tui.cli._line import errand
from alf_tui.cli.board import conclude
lazy from alf_tui.store.commands import refused


@click.command("repair")
def command() -> None:
    """Have what the refused tickets lack drafted, for your approval."""
    conclude(errand("repair", "tickets", keys=refused(_rows.read()[1]))[2])
