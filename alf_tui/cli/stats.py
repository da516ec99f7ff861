"""`alf-tui stats`."""

import click

from alf_tui.cli import _rows


@click.command("stats")
def command() -> None:
    """Print what the line costs."""
    click.echo(_rows.read()[1].gauges())
