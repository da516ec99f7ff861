"""`alf-tui [TARGET]`: the full-screen app."""

import os
import re
import shlex
import sys
from pathlib import Path
lazy from difflib import get_close_matches

import click

from alf_tui.cli._commands import COMMANDS
from alf_tui.cli._line import allowances, on_screen
from alf_tui.errors import UsageError
lazy from alf_tui.engine.options import Options
lazy from alf_tui.forges.targets import open_target
lazy from alf_tui.project import Project

_ELSEWHERE = {"help": "--help", "version": "--version", "status": "board", "list": "board", "start": "run"}


@click.command("alf-tui", context_settings={"allow_extra_args": True})
@click.argument("target", required=False)
@allowances
def command(target: str | None, lanes: int | None, budget: int, max_usd: float | None) -> None:
    """Open the board. With a TARGET, start the line on it."""
    if target:
        target = _understood(target, click.get_current_context().args)
    sys.exit(on_screen(Project.find(), Options(target, lanes, budget, max_usd, stay=True)))


def _understood(target: str, more: list[str]) -> str:
    """Whatever is no command ends up here. A mistake in it reads better now than on a screen."""
    if not os.path.exists(target):
        _refuse_unless_on_a_forge(target, more)
    if more:  # as after `alf-tui tickets/*`
        raise UsageError(
            "The line takes one target. For several tickets name their folder, and quote a space."
        )
    return os.path.abspath(target) if os.path.exists(target) else target


def _refuse_unless_on_a_forge(target: str, more: list[str]) -> None:
    if target == "merge":
        raise UsageError(
            "The line never merges: you do. `alf-tui show KEY` prints a draft, and how to merge it."
        )
    for word in get_close_matches(target, [*COMMANDS, *_ELSEWHERE], 1, 0.7):
        meant = shlex.join([_ELSEWHERE.get(word, word), *more])
        raise UsageError(f"{target} is neither a command nor a target. Did you mean `alf-tui {meant}`?")
    words = " ".join([target, *more])
    if re.fullmatch(r"\w+ [^/]+", words):
        raise UsageError(
            f"{target} is neither a command nor a target. `alf-tui --help` lists the commands,"
            f" and a request goes to `alf-tui plan {shlex.quote(words)}`."
        )
    open_target(target, Path.cwd())
