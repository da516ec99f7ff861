"""`alf-tui board`: the board, once."""

import json
import shutil
import sys
from collections.abc import Iterator

import click
lazy from rich.cells import cell_len, set_cell_size

from alf_tui.cli import _rows
from alf_tui.errors import Exit
from seats.text import one_line, printable
lazy from alf_tui.forges.names import Names
lazy from alf_tui.project import Project
lazy from alf_tui.store.board import Board, Row
lazy from alf_tui.store.database import Store
lazy from alf_tui.store.history import artefact

_COLOURS = {
    "PARK": "red",
    "ASK": "yellow",
    "CHECK": "red",
    "LANE": "cyan",
    "DONE": "green",
    "MERGED": "magenta",
}


@click.command("board")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
def command(as_json: bool) -> None:
    """Print the board, with what needs you first."""
    store, board = _rows.read()
    click.echo(
        json.dumps({"rows": [_as_json(store, board, row) for row in board.rows]}) if as_json else table(board)
    )


def _as_json(store: Store, board: Board, row: Row) -> dict[str, object]:
    card, reason = row.card, row.reason
    return {
        "key": row.key,
        "id": row.id,
        "title": row.title,
        "flag": row.flag,
        "state": row.state,
        "says": row.says,
        "seat": row.seat,
        "branch": card.branch,
        "base": card.base,
        "sha": card.sha,
        "pr": {"id": card.pr, "url": card.url, "body": artefact(store, row.key, "draft.md")}
        if card.pr
        else None,
        "reason": {"code": reason.code, "text": reason.text} if reason else None,
        "question": card.question,
        "waiting": board.waiting_for(row),
        "cost_usd": None if row.unpriced and not row.cost_usd else round(row.cost_usd, 6),
    }


def conclude(board: Board) -> None:
    """How a command that ran the line ends: the board, what is asked, and 3 if a row needs the person."""
    click.echo(table(board))
    for row in board.rows:
        if row.card.question:
            taken = "|".join(name for name in ("approve", "reject") if name in row.accepts) or "cancel"
            how = f"answer {row.key} TEXT" if "answer" in row.accepts else f"show|{taken} {row.key}"
            choices = "".join(f"\n- {choice}" for choice in row.card.choices)
            click.echo(printable(f"\n{row.title}\n{row.card.question}{choices}\n(alf-tui {how})"))
    if key := next((row.key for row in board.rows if row.flag == "PARK"), None):
        said = f"`alf-tui show {key}` says why a row is parked, and `alf-tui unpark {key}` sends it on."
        click.echo(printable(f"\n{said}"))
    for said in _unstarted(board):
        click.echo(printable(f"\n{said}"))
    if any(row.needs_person for row in board.rows):
        sys.exit(Exit.NEEDS_PERSON)


def _unstarted(board: Board) -> Iterator[str]:
    for name in sorted({row.unstarted for row in board.rows if row.unstarted}):
        if typed := Names(Store(Project.find())).typed(name):
            yield f"Tickets of {name} are ready, and `alf-tui run {typed}` builds them."


def table(board: Board) -> str:
    if not board.rows:
        empty = "Nothing is on the board. `alf-tui TARGET` starts the line on some tickets."
        return "\n".join([empty, *(one_line(notice, 400) for notice in board.line.notices)])
    lines = [["FLAG", "TICKET", "SHA", "SEAT", "STATE", "NEXT", "COST"]]
    for row in board.rows:
        ticket = "  " * min(row.depth, 4) + one_line(f"{row.key} {row.title}", 70)
        says, following = one_line(row.says, 90), one_line(row.next, 40)
        lines.append(
            [row.flag, ticket, (row.card.sha or "-")[:7], row.seat or "-", says, following or "-", row.cost]
        )
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    room = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    while sum(widths) + 2 * len(widths) > room and max(widths) > 12:
        widths[widths.index(max(widths))] -= 1

    def fitted(text: str, width: int) -> str:
        return set_cell_size(text, width - 1) + "…" if cell_len(text) > width else set_cell_size(text, width)

    shown = ["  ".join(map(fitted, line, widths, strict=True)).rstrip() for line in lines]
    shown = [
        click.style(line[0], fg=_COLOURS.get(line[0])) + text[len(line[0]) :]
        for line, text in zip(lines, shown, strict=True)
    ]
    orphaned = ["The line is not running. `alf-tui run` takes up the jobs at work."] * bool(
        board.live and not board.running
    )
    warnings = (one_line(warning, 400) for warning in [*orphaned, *board.warnings()])
    return "\n".join([*shown, "", f"{board.counts()}     {board.gauges()}".strip(), *warnings])
