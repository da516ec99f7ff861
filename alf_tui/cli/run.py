"""`alf-tui run`: the engine with no screen."""

import sys

import click

from alf_tui.cli._line import allowances, headless
from alf_tui.cli.board import table
from alf_tui.errors import Exit


@click.command("run")
@click.argument("target")
@allowances
@click.option("--watch", is_flag=True, help="Go on for good. The budget then counts drafts that are open.")
def command(target: str, lanes: int | None, budget: int, max_usd: float | None, watch: bool) -> None:
    """Run the line with no screen, until nothing can move.

    Exits with 3 if a row needs you. Ctrl-C ends the workers and keeps their work.
    """
    from alf_tui.engine.options import Options
    from alf_tui.project import Project

    board = headless(Project.find(), Options(target, lanes, budget, max_usd, stay=watch, count_open=watch))
    click.echo(table(board))
    if any(row.needs_person for row in board.rows):
        sys.exit(Exit.NEEDS_PERSON)
