"""`alf-tui adopt`."""

import click

from alf_tui.cli import _rows
lazy from alf_tui.project import Project
lazy from alf_tui.workflows import vetting


@click.command("adopt")
@click.argument("key")
@click.argument("branch", help="The branch that holds your work. The line never moves it.")
def command(key: str, branch: str) -> None:
    """Say that you built a ticket by hand. What depends on it stacks on BRANCH."""
    vetting.branch(Project.find(), branch)
    _rows.act(key, "adopt", branch=branch)
