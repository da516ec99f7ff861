"""`alf-tui retro`."""

import click

from alf_tui.cli import _rows
from seats.text import one_line


@click.command("retro")
def command() -> None:
    """Print why runs are parked."""
    for row in _rows.read()[1].rows:
        if row.reason:
            click.echo(one_line(f"{row.key} {row.reason.code}"))
