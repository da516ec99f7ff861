"""`alf-tui clean`."""

import click

from alf_tui.errors import EngineRunning, UsageError
from seats.text import printable
lazy from alf_tui.engine.tidy import tidy
lazy from alf_tui.project import Project
lazy from alf_tui.workflows.line import lock


@click.command("clean")
def command() -> None:
    """Free seats and old logs. No unmerged work is removed."""
    project = Project.find()
    try:
        held = lock(project)
    except EngineRunning:
        raise UsageError("The line is running, and its seats are in use. Quit it first.") from None
    click.echo(printable("\n".join(tidy(project)) or "There is nothing to free."))
    held.release()
