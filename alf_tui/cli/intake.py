"""`alf-tui intake`."""

import json
from typing import BinaryIO

import click

lazy from alf_tui.project import Project
lazy from alf_tui.workflows.intake.filing import file_now
lazy from alf_tui.workflows.intake.report import Report, read_body


@click.command("intake")
@click.option("--source", required=True, help="Who reports it, such as feedback or sentry.")
@click.option("--title", required=True, help="The problem, in one line.")
@click.option("--fingerprint", help="The same for each report of one problem. Default: its title and body.")
@click.option("--body-file", type=click.File("rb"), help="The report's text; - is standard input.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
def command(
    source: str, title: str, fingerprint: str | None, body_file: BinaryIO | None, as_json: bool
) -> None:
    """File a report as a ticket, or add it to the ticket that has its fingerprint."""
    report = Report.of(source, title, read_body(body_file) if body_file else "", fingerprint)
    key, action = file_now(Project.find(), report)
    click.echo(json.dumps({"key": key, "action": action}) if as_json else f"{key} {action}")
