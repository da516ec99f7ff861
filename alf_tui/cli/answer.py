"""`alf-tui answer`."""

import click

from alf_tui.cli import _rows


@click.command("answer")
@click.argument("key")
@click.argument("text", help="Your answer, in quotes.")
def command(key: str, text: str) -> None:
    """Answer a run's question."""
    if not text.strip():
        raise click.UsageError("The answer is empty.")
    _rows.act(key, "answer", text=text)
