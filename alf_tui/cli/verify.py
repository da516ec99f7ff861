"""`alf-tui verify`."""

import os
import sys
import time
from pathlib import Path

import click

from alf_tui.cli import _rows
from alf_tui.cli._line import headless
from alf_tui.errors import Exit
from seats.text import one_line, printable
lazy from alf_tui.engine.factory import Factory
lazy from alf_tui.engine.options import Options
lazy from alf_tui.forges.targets import absolute
lazy from alf_tui.project import Project
lazy from alf_tui.store import line, matrix, runs, signals
lazy from alf_tui.store.database import Store
lazy from alf_tui.workflows.verify import milestone


@click.command("verify")
@click.argument("target")
def command(target: str) -> None:
    """Merge a target's drafts, start the product, and walk its journeys in every flag state.

    Exits with 0 only if it is verified, and otherwise with 3. Each failure is filed as a ticket.
    """
    factory = Factory(Project.find())
    store, key = factory.store, milestone.ask(factory, absolute(target, Path.cwd()))
    told = ""
    while milestone.is_asked(signals.pending(store), key) or runs.status(store, key) is runs.Status.ACTIVE:
        if not (status := line.read(store)).running():
            headless(store.project, Options())
            break
        if told != (told := f"paused: {status.paused}" if status.paused else "running"):
            click.echo(one_line(f"{key} is with the line, which is {told}"), err=True)
        time.sleep(0.2)
    run = runs.load(store)[key]
    if verdict := milestone.verdict_of(run):
        click.echo(table(store, key))
    else:
        said = run.reason.text if run.reason else run.card.says
        click.echo(printable(f"{key} has no verdict: {said}"), err=True)
    for row in _rows.read()[1].rows:
        if row.key.startswith(f"{key}-") and "approve" in row.accepts:
            click.echo(printable(f"`alf-tui approve {row.key}` builds a fix for: {one_line(row.title)}"))
    sys.exit(Exit.DONE if verdict == "verified" else Exit.NEEDS_PERSON)


def table(store: Store, key: str) -> str:
    """A run's matrix, then each cell that is no PASS, then the verdict. Empty if it has none."""
    if not (shown := matrix.read(store, key)):
        return ""
    states, folder = [one_line(name) for name in shown.states], store.project.artefacts(key)
    widths = [max(len(name), len("NOT RUN")) for name in states]
    lines = ["  ".join([*map(str.ljust, states, widths, strict=True), "journey"])]
    for row, journey in enumerate(shown.journeys):
        marks = [shown.cell(row, column).result.ljust(width) for column, width in enumerate(widths)]
        lines.append("  ".join([*marks, f"{row + 1}. {one_line(journey, 100)}"]))
    for cell in (each for each in shown.cells if each.result != "PASS" and shown.verdict):
        lines += [
            "",
            f"{cell.result}  journey {cell.journey}, {states[cell.state]}: {one_line(cell.saw, 400)}",
        ]
        lines += [f"      evidence: {one_line(os.path.join(folder, name), 4096)}" for name in cell.evidence]
        if cell.ticket:
            lines.append(f"      ticket {cell.ticket}; the {cell.stage} stage should have caught it")
    said = f"{shown.verdict.capitalize()}: {shown.why}" if shown.verdict else "No verdict yet"
    return printable("\n".join([*lines, "", f"{said}, at {shown.commit[:7]}."]))
