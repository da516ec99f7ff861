"""`alf-tui retro`."""

import json

import click

from alf_tui.cli._line import errand
from alf_tui.cli.board import conclude
from alf_tui.cli.stats import show
from alf_tui.errors import UsageError
lazy from alf_tui.project import Project
lazy from alf_tui.store import leaks
lazy from alf_tui.store.database import Store
lazy from screens import figures


@click.command("retro")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
@click.option(
    "--propose", is_flag=True, help="Have an agent propose changes to prompts or checks, as a draft."
)
def command(as_json: bool, propose: bool) -> None:
    """Trace rework and parks to the stage that leaked them."""
    if as_json and propose:
        raise UsageError("--propose prints the board, so it cannot go with --json.")
    store = Store(Project.find())
    if propose:
        if why := leaks.why_not_propose(store):
            raise UsageError(f"No changes are proposed: {why}.")
        return conclude(errand("retro", "asked")[2])
    traced = leaks.trace(store)
    if as_json:
        symptoms = [
            {"stage": leak.stage, "what": each.what, "times": each.times}
            | {"cases": [{"key": case.run, "text": case.text} for case in each.cases]}
            for leak in traced
            for each in leak.symptoms
        ]
        return click.echo(json.dumps({"leaks": symptoms}))  # a script's reading is no retro
    show(figures.retro(traced))
    leaks.held(store)
    if not leaks.why_not_propose(store):
        click.echo("\n`alf-tui retro --propose` has an agent act on this, as a draft.", err=True)
    return None
