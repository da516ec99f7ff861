"""`alf-tui adopt`."""

import click

from alf_tui.cli import _rows
from alf_tui.errors import UsageError


@click.command("adopt")
@click.argument("key")
@click.argument("branch")
def command(key: str, branch: str) -> None:
    """Say that you built a ticket by hand. What depends on it stacks on BRANCH."""
    from alf_tui.branches.trunk import Trunk
    from alf_tui.config.load import load
    from alf_tui.forges.local import local_heads
    from alf_tui.project import Project
    from seats.repository import Repository

    project = Project.find()
    repository = Repository(project.checkout, project.git_dir)
    if branch.startswith("-") or not local_heads(repository, [branch]):
        raise UsageError(f"There is no local branch {branch}. `git branch` lists them.")
    trunk, ref = Trunk(repository, load(project).base), f"refs/heads/{branch}"
    # It would count as merged at once, and close the ticket.
    unused = repository.git("log", "-g", "--format=%gs", ref, "--").startswith("branch: Created")
    if branch == trunk.name or (unused and repository.contains(trunk.tip(), ref)):
        raise UsageError(
            f"{branch} has no commits of its own. Commit your work first, or mark the ticket done."
        )
    _rows.act(key, "adopt", branch=branch)
