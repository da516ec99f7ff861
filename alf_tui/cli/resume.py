"""`alf-tui resume`."""

import click

from alf_tui.cli import _rows


@click.command("resume")
def command() -> None:
    """Go on after a pause."""
    _rows.tell_engine("resume")
