"""`alf-tui trust`."""

import sys
from pathlib import Path

import click

from alf_tui.errors import UsageError
from seats.text import printable
lazy from alf_tui.project import Project
lazy from alf_tui.store.database import Store
lazy from alf_tui.workflows import own
lazy from alf_tui.workflows.registry import WORKFLOWS


@click.command("trust")
@click.argument("file", required=False, type=click.Path(), help="One of them, as in tidy.py. Default: all.")
@click.option("--yes", is_flag=True, help="Trust it without being shown it or asked.")
def command(file: str | None, yes: bool) -> None:
    """Let your own workflows in .alf/workflows/ run, exactly as they read now.

    They run as you, outside the sandbox. A file that changes has to be trusted again.
    """
    store = Store(Project.find())
    sources = [each for each in own.sources(store.project) if not file or each.path.stem == Path(file).stem]
    if not sources:
        raise UsageError(f"There is no {Path(file).name if file else 'Python file'} in .alf/workflows/.")
    faults = []
    for source in sources:
        if not (yes or own.is_trusted(store, source)):
            if not sys.stdin.isatty():
                raise UsageError(
                    f"There is no terminal to ask on. Read {printable(source.name)}, then add --yes."
                )
            click.echo(source.shown())
            if not click.confirm(f"Run {printable(source.name)} as you, outside the sandbox?"):
                continue
        try:
            names = [workflow.name for workflow in own.load(source, WORKFLOWS)]
        except UsageError as fault:
            faults.append(str(fault))
            continue
        own.trust(store, source)
        click.echo(printable(f"Trusted {source.name}. `alf-tui task {names[0]}` starts it."))
    if faults:
        raise UsageError("\n".join(faults))
