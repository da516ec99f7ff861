"""`alf-tui approve`."""

import click

from alf_tui.cli import _rows


@click.command("approve")
@click.argument("key")
def command(key: str) -> None:
    """Approve a plan, as it reads now."""
    _rows.act(key, "approve")
