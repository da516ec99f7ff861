"""`alf-tui cancel`."""

import click

from alf_tui.cli import _rows


@click.command("cancel")
@click.argument("key")
def command(key: str) -> None:
    """End a run. Its work is kept, and `unpark` takes it up again."""
    _rows.act(key, "cancel")
