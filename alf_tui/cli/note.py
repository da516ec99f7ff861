"""`alf-tui note`."""

import click

from alf_tui.cli import _rows
lazy from alf_tui.store import commands


@click.command("note")
@click.argument("key")
@click.argument("text", help="What is wrong, or what you want to know.")
@click.option("--file", help="The file that it is about.")
@click.option("--line", type=click.IntRange(1), help="The line of that file.")
def command(key: str, text: str, file: str | None, line: int | None) -> None:
    """Leave a note on a local draft, for the Guardian to answer or have fixed."""
    if not text.strip():
        raise click.UsageError("The note is empty.")
    store, board = _rows.read(key)
    commands.leave_note(store, board.find(key), text, file, line)
    click.echo("The Guardian has it." if board.running else "`alf-tui sweep` takes it up.", err=True)
