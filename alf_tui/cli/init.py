"""`alf-tui init`: write the configuration from what is found, and prove it."""

import os
import shlex
import sys

import click

from alf_tui.cli import doctor
from alf_tui.errors import Exit, UsageError
from seats.text import printable
lazy from alf_tui.branches.trunk import Trunk
lazy from alf_tui.config import actions, editors
lazy from alf_tui.config.found import survey
lazy from alf_tui.config.load import load
lazy from alf_tui.forges.targets import suggest
lazy from alf_tui.project import CONFIG, Project
lazy from seats import files
lazy from seats.repository import Repository


@click.command("init")
@click.option(
    "--force", is_flag=True, help="Replace a configuration that is there, or with --actions a workflow."
)
@click.option(
    "--actions", is_flag=True, help="Write a workflow that runs the line on GitHub or Gitea Actions."
)
@click.option("--target", help="With --actions: a milestone, label or issue that the runner works.")
@click.option("--source", help="With --actions: where the runner installs alf-tui from.")
def command(force: bool, actions: bool, target: str | None, source: str | None) -> None:
    """Write .alf/config.yaml, and try its setup and checks in a real seat.

    Exits with 3 if one of them fails, and with 2 if the line cannot work, as when no agent is signed in.
    """
    project, problems, probed = Project.find(), [], {}
    if (target or source) and not actions:
        raise UsageError("--target and --source go with --actions.")
    if project.configured and actions:
        _write_workflow(project, target, source, force)
        return
    if project.configured and not force:
        click.echo(f"{CONFIG} is there already, and is kept. --force replaces it.")
        editors.write(project)
    else:
        Trunk(Repository(project.checkout, project.git_dir), None)  # with no base there is nothing to try
        found = survey(project)
        width = max(len(name) for name, _ in found.lines)
        click.echo(printable("\n".join(f"{name:<{width}}  {value}" for name, value in found.lines)))
        found.write()
        problems, probed = found.problems, found.agents
        click.echo(f"\nWrote {CONFIG}.")
    click.echo("Trying it in a seat…")
    with doctor.trying(project) as tried:
        # The survey's own problems say the same in fewer words.
        faults = (line for line in doctor.needs(tried, probed) if line[0] is False)
        works = not problems and doctor.report(faults)
        green = doctor.report(doctor.checks(project, tried))
    if not works:
        raise UsageError(" ".join(problems) or "The line cannot work yet. `alf-tui doctor` says more.")
    if not green:
        click.echo(f"Mend that, in {CONFIG} or on the base branch. `alf-tui doctor` tries again.", err=True)
        sys.exit(Exit.NEEDS_PERSON)
    if actions:
        _write_workflow(project, target, source, force)
    else:
        click.echo(printable(_next_steps(project)))


def _next_steps(project: Project) -> str:
    targets = [shlex.quote(os.path.relpath(project.checkout / each)) for each in suggest(project)[:3]]
    steps = [
        *((each, "builds these tickets") for each in targets),
        *([] if targets else [("TARGET", "builds a folder of tickets, a plan, or a forge's issues")]),
        ('plan "What you want"', "starts from a request"),
    ]
    width = max(len(words) for words, _ in steps)
    return "\n".join(["\nReady.", *(f"  alf-tui {words:<{width}}  {does}" for words, does in steps)])


def _write_workflow(project: Project, target: str | None, source: str | None, force: bool) -> None:
    config = load(project)
    path, text = actions.workflow(project, config, target, source)
    name = path.relative_to(project.checkout)
    if path.exists() and not force:
        click.echo(f"{name} is there already, and is kept. --force replaces it.")
        return
    files.write(path, text)
    click.echo(f"Wrote {name}. Commit it with {CONFIG}, and push them to the base branch.")
    click.echo("\n".join(actions.still_to_do(text, config)))
