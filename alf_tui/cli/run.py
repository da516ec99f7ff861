"""`alf-tui run`: the engine with no screen."""

import click

from alf_tui.cli._line import allowances, headless
from alf_tui.cli.board import conclude


@click.command("run")
@click.argument("target", required=False)
@allowances
@click.option("--watch", is_flag=True, help="Go on for good. The budget then counts drafts that are open.")
def command(target: str | None, lanes: int | None, budget: int, max_usd: float | None, watch: bool) -> None:
    """Run the line with no screen, until nothing can move.

    With no TARGET it only goes on with what has begun.

    Exits with 3 if a row needs you. Ctrl-C ends the workers and keeps their work.
    """
    from alf_tui.engine.options import Options
    from alf_tui.project import Project

    board = headless(
        Project.find(),
        Options(target, lanes, budget, max_usd, stay=watch, count_open=watch, tend_all=target is None),
    )
    conclude(board)
