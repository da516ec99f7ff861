"""`alf-tui [TARGET]`: the full-screen app."""

import os
import sys
from pathlib import Path

import click

from alf_tui.cli import COMMANDS
from alf_tui.cli._line import allowances, on_screen
from alf_tui.errors import UsageError


@click.command("alf-tui")
@click.argument("target", required=False)
@allowances
def command(target: str | None, lanes: int | None, budget: int, max_usd: float | None) -> None:
    """Open the board. With a TARGET, start the line on it."""
    from alf_tui.engine.options import Options
    from alf_tui.project import Project

    if target and not os.path.exists(target):
        import difflib

        from alf_tui.forges.targets import open_target

        for meant in difflib.get_close_matches(target, COMMANDS, 1, 0.7):
            raise UsageError(f"{target} is neither a command nor a target. Did you mean `alf-tui {meant}`?")
        open_target(target, Path.cwd())  # a mistake reads better here than on a screen
    elif target:
        target = os.path.abspath(target)
    sys.exit(on_screen(Project.find(), Options(target, lanes, budget, max_usd, stay=True)))
