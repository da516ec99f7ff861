"""The verdict, and each failure as a ticket that waits for the person's decision."""

import hashlib
import os
import re
from collections.abc import Iterator
from functools import partial

from alf_tui.engine import prompts, seating
from alf_tui.engine.context import Context
from alf_tui.engine.data import Data
from alf_tui.engine.workflow import Code, End, Result, Start, Step, Wait, Workflow
from alf_tui.gates import verdict
from alf_tui.gates.secrets import redact
from alf_tui.gates.verdict import Cell
from alf_tui.store import history
from alf_tui.store.signals import Signal
from alf_tui.workflows.verify import walking
from alf_tui.workflows.verify.data import Fix, Verification
from seats.text import one_line, printable

_QUOTED = 1500  # characters of one report or file, in a ticket
_QUOTED_STATES, _QUOTED_FILES = 4, 2


class Fault(Data):
    ticket: str  # its id in the inbox
    text: str
    question: str


def conclude(context: Context[Verification]) -> Result:
    data = context.data
    data.verdict, data.why = verdict.verdict(data.cells, [state.name for state in data.states])
    failures: dict[str, list[Cell]] = {}  # one ticket a journey, in however many states it fails
    for cell in data.cells:
        if cell.result == "FAIL":
            failures.setdefault("" if data.states[cell.state].down else _journey(data, cell), []).append(cell)
    starts = [start for journey, cells in failures.items() for start in _file(context, journey, cells)]
    signals = [
        Signal("gone", fix.asked, version=run.version)
        for fix in data.fixes
        if data.verdict == "verified" and (run := context.factory.ledger.get(fix.asked))
    ]
    walking.show(context)
    skipped = [
        f"Journey {cell.journey}, with {data.states[cell.state].name}: {one_line(cell.saw)}"
        for cell in data.cells
        if cell.result == "NOT RUN"
    ]
    said = "\n".join([f"Not verified: {data.why}", *skipped[:50], "", "Unpark it to walk them again."])
    return Result(data.verdict, said, signals, starts)


def _journey(data: Verification, cell: Cell) -> str:
    return data.journeys[cell.journey - 1]


def _file(context: Context[Verification], journey: str, cells: list[Cell]) -> Iterator[Start]:
    """The same failure is the same ticket, until it survives that ticket's draft."""
    data, first = context.data, cells[0]
    fault = hashlib.sha256(journey.encode(errors="replace")).hexdigest()[:12]
    tried = sum(fix.fault == fault and fix.key in data.changes for fix in data.fixes)
    clean = partial(_clean, seating.copied_secrets(context.factory))
    by_state = list({cell.state: cell for cell in cells}.values())  # one that never started fails them all
    where = "; ".join(data.states[cell.state].name for cell in by_state)
    what = one_line(clean(first.saw).strip().partition("\n")[0] or f"A journey fails: {journey}", 100)
    values = {
        "journey": journey,
        "cells": by_state,
        "quoted": by_state[:_QUOTED_STATES],
        "fenced": lambda text: _fenced(clean(text)),
        "exhibits": partial(_readable, context),
    }
    body = prompts.render(context, "fault.md", values)
    entry = context.factory.inbox.file(what, body, (), key=f"{context.key} {fault} {tried}")
    for cell in cells:
        cell.ticket = entry.key
    if all(fix.key != entry.key for fix in data.fixes):
        data.fixes.append(Fix(fault=fault, key=entry.key, asked=f"{context.key}-fix-{entry.id}"))
        context.note("leak", f"{first.stage}: {what}")
        question = (
            f"Build a fix? It is filed as {entry.key}.\n\nIt fails with {where}."
            f" The {first.stage} stage should have caught it.\n\n{clean(first.saw)[:_QUOTED]}"
        )
        source = entry.target if os.path.isfile(entry.target) else None
        asked = Fault(title=what, source=source, ticket=entry.id, text=body, question=question)
        yield Start(WORKFLOW.name, data.fixes[-1].asked, asked)


def _readable(context: Context[Verification], cell: Cell) -> list[tuple[str, str]]:
    """The Developer cannot open the evidence, so the ticket quotes what is text."""
    found = ((name, history.excerpt(context.factory.store, context.key, name)) for name in cell.evidence)
    return [(os.path.basename(name), text) for name, text in found if text][:_QUOTED_FILES]


def _clean(secrets: set[str], text: str) -> str:
    for value in sorted(secrets, key=len, reverse=True):
        text = text.replace(value, "[redacted]")
    return printable(redact(text))


def _fenced(text: str) -> str:
    """Inside a fence nothing is a field, a criterion or a placeholder of the ticket's."""
    if len(text) > _QUOTED:
        text = f"{text[: _QUOTED // 2]}\n…\n{text[-_QUOTED // 2 :]}"
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text.strip()}\n{fence}"


def _show(context: Context[Fault]) -> str:
    context.write("ticket.md", context.data.text)
    return "shown"


def _build(context: Context[Fault]) -> Result | str:
    entry = context.factory.inbox.get(context.data.ticket)
    if not (entry and entry.open):
        return "closed"
    return Result("started", signals=[Signal("start", None, {"target": entry.target})])


WORKFLOW = Workflow(
    "fault",
    Fault,
    [
        Step("show", Code(_show), {"shown": "ask"}, says="filing"),
        Step(
            "ask",
            Wait(lambda data: data.question),
            {"approve": "build", "reject": End("left in the inbox"), "gone": End("it fails no longer")},
            says="a failure: build its fix?",
        ),
        Step("build", Code(_build), {"started": End("started"), "closed": End("its ticket is closed")}),
    ],
)
