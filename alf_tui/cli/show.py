"""`alf-tui show`: one run's evidence and draft."""

import json
from datetime import datetime

import click

from alf_tui.cli import _rows
from alf_tui.cli.verify import table
from seats.text import one_line, printable
lazy from alf_tui.store import history, notes

_BESIDE = {"opinion": "Second opinion", "changes": "What has changed"}
_OWN_EVENTS = {"outcome", "gate", "decision", "signal", "wait", "park", "end", "refusal", "leak"}


@click.command("show")
@click.argument("key")
def command(key: str) -> None:
    """Print one run's evidence, its history and its draft."""
    store, board = _rows.read(key, off_board=True)
    row = board.find(key)
    card = row.card
    facts = {
        "state": f"{row.state}: {row.says}",
        "reason": row.reason.code if row.reason else None,
        "waiting": ", ".join(f"{name}, once the line runs" for name in board.waiting_for(row)),
        "source": card.source,
        "branch": card.branch,
        "base": card.base,
        "commit": card.sha,
        "cost": row.cost,
        "files": store.project.artefacts(row.key),
        "merge": history.artefact(store, row.key, "merge.txt") if row.flag == "DONE" else None,
    }
    parts = [f"{row.flag}  {row.key}  {one_line(row.title)}"]
    parts[0] += "".join(f"\n{name:<8}{value}" for name, value in facts.items() if value)
    if plan := history.artefact(store, row.key, "plan.json"):
        shown = json.loads(plan)
        parts += [shown["text"], *(f"Flagged: {flag}" for flag in shown.get("flags", ()))]
        parts += [f"## {name}\n\n{shown[field]}" for field, name in _BESIDE.items() if shown.get(field)]
    parts += [row.reason.text if row.reason else "", card.question or "", "\n".join(card.choices)]
    parts.append(table(store, row.key))
    events = [event for event in history.told(store, row.key) if event.kind in _OWN_EVENTS]
    parts.append(
        "\n".join(
            f"{datetime.fromtimestamp(event.at):%H:%M:%S}  {event.step:<8} {event.kind:<8} {event.text}"
            for event in events
        )
    )
    parts.append(history.artefact(store, row.key, "draft.md") or "")
    for note in notes.of(store, card.pr or ""):
        place = ":".join(map(str, filter(None, [note.file, note.line])))
        replies = "".join(f"\nReply: {reply}" for reply in note.replies.values())
        parts.append(f"Your note{f' at {place}' if place else ''}: {note.text}{replies}")
    click.echo(printable("\n\n".join(part.strip("\n") for part in parts if part)))
