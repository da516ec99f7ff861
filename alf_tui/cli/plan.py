"""`alf-tui plan`."""

from pathlib import Path

import click

from alf_tui.cli._line import errand
from alf_tui.cli._words import PATH
from alf_tui.cli.board import conclude
lazy from alf_tui.store.commands import request_text


@click.command("plan")
@click.argument(
    "request", type=PATH, metavar="TEXT|FILE", help="What you want, in quotes, or a file that says it."
)
@click.option(
    "--risk", type=click.Choice(["low", "medium", "high"]), help="The least risk that it may be given."
)
def command(request: str, risk: str | None) -> None:
    """Take a request through decisions, a spec and a plan, to tickets.

    It stops at each question and approval, with exit code 3. Give `answer` or `approve`, then `run`.
    """
    text = request_text(request, Path.cwd())
    conclude(errand("request", text, text=text, floor=risk)[2])
