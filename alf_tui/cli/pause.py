"""`alf-tui pause`."""

import click

from alf_tui.cli import _rows


@click.command("pause")
def command() -> None:
    """Start no more lanes. Those at work go on."""
    _rows.tell_engine("pause")
