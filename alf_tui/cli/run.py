"""`alf-tui run`: the engine with no screen."""

import sys
import time
from functools import partial

import click

from alf_tui.cli._line import allowances, headless
from alf_tui.cli.board import conclude, table
from alf_tui.errors import Exit
lazy from alf_tui.engine.options import Options
lazy from alf_tui.forges.targets import on_a_forge
lazy from alf_tui.project import Project
lazy from alf_tui.workflows.line import lock
lazy from alf_tui.workflows.registry import WORKFLOWS
lazy from alf_tui.workflows.runner.shift import shift


@click.command("run")
@click.argument("target", required=False)
@allowances
@click.option("--watch", is_flag=True, help="Go on for good. The budget then counts drafts that are open.")
@click.option("--runner", is_flag=True, help="Keep the line's state on the forge, as a CI job has to.")
@click.option(
    "--minutes", type=click.FloatRange(0, 1e6), help="Then end the workers, with their work saved, and leave."
)
def command(
    target: str | None,
    lanes: int | None,
    budget: int,
    max_usd: float | None,
    watch: bool,
    runner: bool,
    minutes: float | None,
) -> None:
    """Run the line with no screen, until nothing can move.

    With no TARGET it only goes on with what has begun.

    Exits with 3 if a row needs you, or with --runner if the line has paused. Ctrl-C ends the workers and
    keeps their work.
    """
    options = Options(
        target,
        lanes,
        budget,
        max_usd,
        stay=watch,
        count_open=watch or runner,
        tend_all=runner or target is None,
        tasks=runner,
        until=None if minutes is None else time.time() + minutes * 60,
    )
    if runner:
        _on_a_runner(Project.find(), options)
    else:
        conclude(headless(Project.find(), options))


def _on_a_runner(project: Project, options: Options) -> None:
    """A park is on its issue, and would otherwise fail every scheduled job until it is seen to."""
    if options.target:
        on_a_forge(options.target)
    held, tell = lock(project), partial(click.echo, err=True)
    try:
        with shift(project, WORKFLOWS, options.until or float("inf"), tell) as fresh:
            board = headless(fresh, options)
    finally:
        held.release()
    click.echo(table(board))
    if board.line.paused:
        sys.exit(Exit.NEEDS_PERSON)
