"""`alf-tui adopt`."""

import click

from alf_tui.cli import _rows
from alf_tui.errors import UsageError


@click.command("adopt")
@click.argument("key")
@click.argument("branch")
def command(key: str, branch: str) -> None:
    """Say that you built a ticket by hand. What depends on it stacks on BRANCH."""
    from alf_tui.forges.local import local_heads
    from alf_tui.project import Project
    from seats.repository import Repository

    project = Project.find()
    if branch.startswith("-") or not local_heads(Repository(project.checkout, project.git_dir), [branch]):
        raise UsageError(f"There is no local branch {branch}. `git branch` lists them.")
    _rows.act(key, "adopt", branch=branch)
