"""`alf-tui clean`."""

import click

from alf_tui.errors import EngineRunning, UsageError
from seats.text import printable


@click.command("clean")
def command() -> None:
    """Free seats and old logs. No unmerged work is removed."""
    from alf_tui.engine.tidy import tidy
    from alf_tui.project import Project
    from alf_tui.workflows.line import lock

    project = Project.find()
    try:
        held = lock(project)
    except EngineRunning:
        raise UsageError("The line is running, and its seats are in use. Quit it first.") from None
    click.echo(printable("\n".join(tidy(project)) or "There is nothing to free."))
    held.release()
