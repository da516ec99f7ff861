"""`alf-tui board`: the board, once."""

import json
import shutil
import sys
from typing import TYPE_CHECKING

import click

from alf_tui.cli import _rows
from seats.text import one_line

if TYPE_CHECKING:
    from alf_tui.store.board import Board, Row
    from alf_tui.store.database import Store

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
        json.dumps({"rows": [_as_json(store, row) for row in board.rows]}) if as_json else table(board)
    )


def _as_json(store: "Store", row: "Row") -> dict[str, object]:
    from alf_tui.store.history import artefact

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
        "cost_usd": None if row.unpriced and not row.cost_usd else round(row.cost_usd, 6),
    }


def table(board: "Board") -> str:
    from rich.cells import cell_len, set_cell_size

    if not board.rows:
        return "Nothing is on the board. `alf-tui TARGET` starts the line on some tickets."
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

    shown = ["  ".join(map(fitted, line, widths)).rstrip() for line in lines]
    shown = [
        click.style(line[0], fg=_COLOURS.get(line[0])) + text[len(line[0]) :]
        for line, text in zip(lines, shown, strict=True)
    ]
    warnings = (one_line(warning, 400) for warning in board.warnings())
    return "\n".join([*shown, "", f"{board.counts()}     {board.gauges()}".strip(), *warnings])
