"""`alf-tui restack`."""

import click

from alf_tui.cli import _rows


@click.command("restack")
@click.argument("key")
def command(key: str) -> None:
    """Move a draft onto its base as that is now."""
    _rows.act(key, "restack")
