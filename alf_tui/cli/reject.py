"""`alf-tui reject`."""

import click

from alf_tui.cli import _rows


@click.command("reject")
@click.argument("key")
@click.option("--note", required=True, help="What has to change.")
@click.option("--restart", is_flag=True, help="Build it afresh. The earlier work is kept on a ref.")
def command(key: str, note: str, restart: bool) -> None:
    """Send a plan or a finished draft back."""
    if not note.strip():
        raise click.UsageError("The note is empty. Say what has to change.")
    _rows.act(key, "reject", note=note, restart=restart)
