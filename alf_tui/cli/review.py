"""`alf-tui review`."""

import sys

import click

from alf_tui.cli._line import errand
from alf_tui.errors import Exit
from seats.text import printable
lazy from alf_tui.project import Project
lazy from alf_tui.store import history
lazy from alf_tui.workflows import vetting


@click.command("review")
@click.argument("pull", metavar="PR", help="A number or an address; on the local forge, a branch.")
@click.option("--rework", is_flag=True, help="Go on to fix what the review names, and nothing else.")
def command(pull: str, rework: bool) -> None:
    """Review any pull request, as a comment on it.

    Exits with 3 if the review, or its rework, parks.
    """
    vetting.pull(Project.find(), pull)
    name = pull.rstrip("/").rpartition("/")[2]
    store, key, board = errand("review", f"pr {name}", pull=pull, rework=rework)
    click.echo(printable(history.artefact(store, key, "review.md") or ""))
    for row in board.rows:
        if key in (row.key, *row.blockers) and row.reason:
            click.echo(printable(f"{row.key} is parked: {row.reason.text}"), err=True)
            sys.exit(Exit.NEEDS_PERSON)
