"""`alf-tui demo`."""

import os
import signal
import sys
from dataclasses import replace

import click

from alf_tui.cli._line import headless, on_screen
from alf_tui.cli.board import table
from alf_tui.errors import Exit
from seats.text import printable
lazy from alf_tui.demo import FILED, end_jobs, sample
lazy from alf_tui.engine.options import Options
lazy from alf_tui.store import commands, history
lazy from alf_tui.store.database import Store


@click.command("demo")
@click.option(
    "--headless", "no_screen", is_flag=True, help="Play your part too, with no screen and no pauses."
)
def command(no_screen: bool) -> None:
    """See the whole line, from a request to drafts, on a sample project. No account is needed.

    The engine, git and the tests are real. The agents are scripted.
    """

    def hung_up(number: int, frame: object) -> None:
        """The terminal is closed. The app cannot wind down without one, so it is not asked to."""
        try:
            end_jobs(project)
        finally:  # `exec` ends the engine's threads, which would write into the folder as it goes
            remove = f'rm -rf "$0"; exit {Exit.INTERRUPTED:d}'
            os.execl("/bin/sh", "sh", "-c", remove, project.checkout.parent)

    with sample(paced=not no_screen) as project:
        options = Options(scripted=True)
        if not no_screen:
            signal.signal(signal.SIGHUP, hung_up)
            sys.exit(on_screen(project, replace(options, stay=True), "demo --headless"))
        store = Store(project)
        for name in ("answer", "approve", "approve", "unpark"):
            board = headless(project, options)
            row = board.rows[0]
            asked = row.card.question or (row.reason.text if row.reason else "")
            click.echo(f"{table(board)}\n\n{printable(asked)}\n")
            if name not in row.accepts:
                sys.exit(Exit.FAILED)
            click.echo(f"$ alf-tui {name} {row.key}\n")
            note = "Round a half to the even cent." * (name == "unpark")
            commands.command(store, row, name, text=next(iter(row.card.choices), None), note=note)
        board = headless(project, replace(options, target=str(project.checkout / FILED)))
        click.echo(
            printable(history.artefact(store, board.find("3").key, "draft.md") or "") + f"\n\n{table(board)}"
        )
        sys.exit(Exit.DONE if all(row.flag == "DONE" for row in board.rows) else Exit.FAILED)
