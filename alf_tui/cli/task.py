"""`alf-tui task`."""

import json
import time
from dataclasses import asdict

import click

from alf_tui.cli import _words
from alf_tui.cli._line import see_through
from alf_tui.cli.board import conclude
from alf_tui.errors import UsageError, did_you_mean
from seats.text import one_line
lazy from alf_tui.project import Project
lazy from alf_tui.store import history, tasks
lazy from alf_tui.workflows.line import survey_tasks


@click.command("task")
@click.argument(
    "name",
    required=False,
    type=_words.Known(_words.tasks),
    help="The task to start, whether it is on or off.",
)
@click.argument("subject", default="", help="What its trigger would have named, such as a ticket's number.")
@click.option("--json", "as_json", is_flag=True, help="Print the list as JSON.")
def command(name: str | None, subject: str, as_json: bool) -> None:
    """List the standing tasks, or start one now.

    Exits with 3 if a row needs you.
    """
    rows, faults = survey_tasks(Project.find())
    for fault in faults:
        click.echo(one_line(fault, 1000), err=True)
    if name:
        known = {row.name: row for row in rows}
        if name not in known:
            meant = did_you_mean(name, known)
            raise UsageError(f"There is no task {name}.{meant} `alf-tui task` lists them.")
        store, key, board = see_through(lambda store: tasks.start(store, known[name], subject))
        for event in history.latest(store, key, "end", 1):
            click.echo(one_line(f"{key}: {event.text}"), err=True)
        conclude(board)
    elif as_json:
        click.echo(json.dumps({"tasks": [asdict(row) for row in rows]}))
    else:
        table = [("TASK", "", "LAST", "NEXT", "WHEN"), *(row.cells(time.time()) for row in rows)]
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        for cells in table:
            click.echo("  ".join(map(str.ljust, cells, widths, strict=True)).rstrip())
