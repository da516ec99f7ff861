"""`alf-tui init`: write the configuration from what is found, and prove it."""

import sys

import click

from alf_tui.cli import doctor
from alf_tui.errors import Exit, UsageError
from seats.text import printable


@click.command("init")
@click.option("--force", is_flag=True, help="Replace a configuration that is there.")
def command(force: bool) -> None:
    """Write .alf/config.yaml, and try its setup and checks in a real seat.

    Exits with 3 if one of them fails.
    """
    from alf_tui.branches.trunk import Trunk
    from alf_tui.config.found import survey
    from alf_tui.engine.trial import trial
    from alf_tui.project import CONFIG, Project
    from seats.repository import Repository

    project, problems = Project.find(), []
    if project.config_file.exists() and not force:
        click.echo(f"{CONFIG} is there already, and is kept. --force replaces it.")
    else:
        Trunk(Repository(project.checkout, project.git_dir), None)  # with no base there is nothing to try
        found = survey(project)
        width = max(len(name) for name, _ in found.lines)
        click.echo(printable("\n".join(f"{name:<{width}}  {value}" for name, value in found.lines)))
        found.write()
        problems = found.problems
        click.echo(f"\nWrote {CONFIG}.")
    click.echo("Trying it in a seat…")
    with trial(project) as tried:
        green = doctor.report(doctor.checks(project, tried))
    if problems:
        raise UsageError(" ".join(problems))
    if not green:
        click.echo(f"Mend that, in {CONFIG} or on the base branch. `alf-tui doctor` tries again.", err=True)
        sys.exit(Exit.NEEDS_PERSON)
    click.echo("Ready. `alf-tui TARGET` starts the line on a ticket folder or a plan.")
