"""`alf-tui log`: what a run's agents printed."""

import time
from pathlib import Path

import click

from alf_tui.cli import _rows
from seats.text import one_line
lazy from alf_tui.store import jobs
lazy from alf_tui.store.board import BoardReader


@click.command("log")
@click.argument("key")
@click.option("--follow", "-f", is_flag=True, help="Go on printing for as long as the run is at work.")
@click.option("--all", "every", is_flag=True, help="Its setup, hooks and checks too.")
def command(key: str, follow: bool, every: bool) -> None:
    """Print the output of a run's agents."""
    store, board = _rows.read(key, off_board=True)
    key = board.find(key).key
    reader = BoardReader.of(store, key, off_board=True)
    printed: dict[int, int] = {}
    while True:
        board = reader.read()
        row = board.find(key)
        for record in jobs.of_run(store, key):
            if every or record.kind == "agent":
                if record.id not in printed:
                    click.secho(
                        one_line(f"── {record.step}: {record.agent or record.name} in {record.seat}"),
                        bold=True,
                    )
                printed[record.id] = _print(
                    jobs.files(store.project, record).transcript, printed.get(record.id, 0)
                )
        if not (
            follow and (row.flag in ("LANE", "SWEEP") or (board.running and row.flag in ("READY", "WAIT")))
        ):
            break
        time.sleep(0.2)
    if not printed:
        click.echo(f"No agent has worked on {key}.", err=True)


def _print(transcript: Path, offset: int) -> int:
    """Its whole lines from `offset` on. They were made printable when they were written."""
    if not transcript.exists():
        return offset
    with transcript.open("rb") as file:
        file.seek(offset)
        while lines := [line for line in file.readlines(1 << 20) if line.endswith(b"\n")]:
            offset += sum(map(len, lines))
            pairs = (line.partition(b"\t") for line in lines)
            click.echo(
                b"".join(text if kind == b"output" else b"%-8s %s" % (kind, text) for kind, _, text in pairs),
                nl=False,
            )
    return offset
