"""`alf-tui unpark`."""

import click

from alf_tui.cli import _rows
from alf_tui.errors import UsageError
lazy from alf_tui.config.load import load
lazy from alf_tui.project import Project
lazy from seats.repository import Repository


@click.command("unpark")
@click.argument("key")
@click.option("--note", help="What the Developer should know or do.")
@click.option("--agent", help="Hand the work to this agent.")
@click.option("--ship", is_flag=True, help="Open the draft as it is, with its findings listed.")
@click.option("--commit", help="Go on from a commit of yours. It is checked and reviewed.")
def command(key: str, note: str | None, agent: str | None, ship: bool, commit: str | None) -> None:
    """Send a parked run on, from its saved work and with fresh attempts."""
    if agent or commit:
        project = Project.find()
        if agent and agent not in (known := load(project).agents):
            raise UsageError(f"No agent is named {agent}. There are {', '.join(known)}.")
        if commit and not (
            commit := Repository(project.checkout, project.git_dir).resolve(f"{commit}^{{commit}}")
        ):
            raise UsageError("--commit names no commit. Give a branch or a commit's id.")
    _rows.act(key, "unpark", note=note, agent=agent, ship=ship, commit=commit)
