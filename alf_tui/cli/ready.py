"""`alf-tui ready`: the readiness gate alone."""

import json
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
lazy from pathlib import Path

import click

from alf_tui.errors import Exit, UsageError
from seats.text import one_line
lazy from alf_tui.config.load import load
lazy from alf_tui.forges.targets import open_target
lazy from alf_tui.project import Project
lazy from alf_tui.tickets.labels import SPEC
lazy from alf_tui.tickets.ticket import Ticket


@click.command("ready")
@click.argument("target")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
def command(target: str, as_json: bool) -> None:
    """Check that tickets say enough to be built.

    Nothing is changed. Exits with 3 if an open ticket is refused.
    """
    tickets = open_target(target, Path.cwd()).read().tickets
    if as_json:
        click.echo(json.dumps({"tickets": [_as_json(ticket) for ticket in tickets]}))
    else:
        click.echo("\n".join(_listing(tickets)))
    if any(_verdict(ticket) == "refused" for ticket in tickets):
        sys.exit(Exit.NEEDS_PERSON)


def _as_json(ticket: Ticket) -> dict[str, object]:
    return {
        "id": ticket.id,
        "title": ticket.title,
        "ready": ticket.ready and not _aside(ticket),
        **({"aside": _aside(ticket)} if _aside(ticket) else {}),
        "done": ticket.done,
        "blocked_by": ticket.blocked_by,
        "criteria": len(ticket.criteria),
        "problems": [{"code": problem.code, "message": problem.message} for problem in ticket.problems],
    }


def _verdict(ticket: Ticket) -> str:
    return "done" if ticket.done else "aside" if _aside(ticket) else "ready" if ticket.ready else "refused"


def _aside(ticket: Ticket) -> str:
    """Why the line will not put it to the gate at all."""
    spec = ticket.traits.labels and ticket.is_spec(_spec_label())
    return ticket.taken or ("a spec, which is planned and not built" if spec else "")


@cache
def _spec_label() -> str:
    with suppress(UsageError, OSError):  # this command needs neither a repository nor a configuration
        project = Project.find()
        if re.search(rb"(?s)planning.*label", project.config_file.read_bytes()):  # loading it is slow
            return load(project).planning.label
    return SPEC


def _listing(tickets: Sequence[Ticket]) -> Iterator[str]:
    colours = {"ready": "green", "refused": "red", "done": "bright_black", "aside": "yellow"}
    width = max((len(ticket.id) for ticket in tickets), default=0)
    verdicts = [_verdict(ticket) for ticket in tickets]
    for ticket, verdict in zip(tickets, verdicts, strict=True):
        after = f"  (after {one_line(', '.join(ticket.blocked_by), 60)})" if ticket.blocked_by else ""
        flag = click.style(f"{verdict:<7}", fg=colours[verdict])
        yield f"{flag}  {ticket.id:>{width}}  {one_line(ticket.title, 80)}{after}"
        if verdict == "aside":
            yield f"{'':{width + 11}}{one_line(_aside(ticket))}"
        for problem in ticket.problems if verdict == "refused" else ():
            yield f"{'':{width + 11}}{problem.code}: {problem.message}"
    counted = (verdict for verdict in colours if verdict != "aside" or verdict in verdicts)
    yield "\n" + ", ".join(f"{verdicts.count(verdict)} {verdict}" for verdict in counted)
