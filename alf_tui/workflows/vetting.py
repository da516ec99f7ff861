"""Checks on what the person names, so that a mistake is an error now and not a parked row later."""

from contextlib import suppress

from alf_tui.branches.trunk import Trunk
from alf_tui.config.load import load
from alf_tui.engine.factory import Factory
from alf_tui.errors import Delayed, UsageError
from alf_tui.forges.local import local_heads
from alf_tui.project import Project
from seats.repository import Repository


def pull(project: Project, name: str) -> None:
    with suppress(Delayed):  # the review's run will wait for the forge
        factory = Factory(project)
        found = factory.forge.pull(name)
        if factory.repository.fork(found.base_tip, found.head) == found.head:
            raise UsageError(f"{found.id} has no change to review against {found.base}.")


def branch(project: Project, name: str) -> None:
    """One to adopt."""
    repository = Repository(project.checkout, project.git_dir)
    if not local_heads(repository, [name]):
        raise UsageError(f"There is no local branch {name}. `git branch` lists them.")
    trunk, ref = Trunk(repository, load(project).base), f"refs/heads/{name}"
    # It would count as merged at once, and close the ticket.
    unused = repository.git("log", "-g", "--format=%gs", ref, "--").startswith("branch: Created")
    if name == trunk.name or (unused and repository.contains(trunk.tip(), ref)):
        raise UsageError(
            f"{name} has no commits of its own. Commit your work first, or mark the ticket done."
        )
