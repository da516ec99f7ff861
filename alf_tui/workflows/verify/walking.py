"""Joining a target's drafts, and walking its journeys in one flag state after another."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from alf_tui.branches import stack
from alf_tui.branches.work import Work, work_ref
from alf_tui.config.product import Verify
from alf_tui.engine import exhibits, jobs, servers
from alf_tui.engine.agent import CORRECTIONS, Agent
from alf_tui.engine.context import Context
from alf_tui.engine.data import Crew
from alf_tui.engine.workflow import Again, Result, Stop
from alf_tui.errors import UsageError
from alf_tui.forges.targets import open_target
from alf_tui.forges.tracker import Tracker
from alf_tui.gates import verdict
from alf_tui.gates.risk import touches
from alf_tui.gates.secrets import redact
from alf_tui.gates.verdict import Cell
from alf_tui.workflows.verify import milestone
from alf_tui.workflows.verify.data import Verification, Walked
from seats.jobs.job import Job
from seats.text import one_line

ROLE = "verifier"
MAX_JOURNEYS = 200
_LOG_BYTES = 1 << 20
_SPARE_SECONDS = 120  # a server outlasts its agent's cap, or its end would pass for a fault


def join(context: Context[Verification]) -> Result | str:
    """The cells are listed here, before any agent has a say."""
    factory, data, config = context.factory, context.data, _config(context)
    data.target = context.signal.get("target", data.target)
    tracker = _tracker(context)
    data.tickets = milestone.subject(factory, data.name, tracker)[1].tickets
    standing = milestone.standing(factory, data)
    standing.refuse()
    factory.forge.heads([])  # fetches the trunk
    base = stack.choose(factory.repository, factory.trunk, standing.drafts, current=True)
    if isinstance(base, stack.Clash):
        said = f"The drafts cannot be merged: they conflict in {', '.join(base.conflicts[:3])}"
        return Result("conflict", "\n".join([said, *base.branches, "", "Restack one, or send one back."]))
    factory.repository.move(work_ref(context.key), base.commit)
    data.work, data.changes = Work(base=base, head=base.commit), standing.changes(factory.repository)
    beneath = {key for each in standing.unmerged if (run := factory.ledger.get(each)) for key in run.blockers}
    data.tips = [key for key in standing.unmerged if key not in beneath]
    data.journeys, data.states = milestone.to_walk(config, data, tracker)
    if not 0 < len(data.journeys) <= MAX_JOURNEYS:
        raise UsageError(
            f"There are {len(data.journeys)} journeys to walk. List from 1 to {MAX_JOURNEYS} in the spec,"
            ' under a heading "Journeys".'
        )
    numbers = range(1, len(data.journeys) + 1)
    data.cells = [
        Cell(journey=number, state=state) for state in range(len(data.states)) for number in numbers
    ]
    data.walks, data.at, data.verdict, data.why, data.counters = data.walks + 1, 0, None, "", {}
    data.note, agent = context.signal.get("note", ""), context.signal.get("agent")
    data.crew = Crew(pins={ROLE: agent} if agent in factory.config.agents else {})
    show(context)
    return "joined"


class Walk(Agent):
    """One flag state. Code starts the product in it, so the agent cannot be walking another."""

    def run(self, context: Context[Any]) -> Result | Again | str:
        if jobs.recorded(context):  # its server went with the last engine, so what it saw is worth nothing
            return Again("the product is started again")
        data: Verification = context.data
        config, state = _config(context), data.states[data.at]
        if not config.start:
            servers.take_seat(context)
            data.touched = []
            with jobs.given(state.env):
                return super().run(context)
        lasts = context.factory.config.role(ROLE, writes=False).timeout + _SPARE_SECONDS
        log = f"{_folder(data)}/server.log"
        try:
            server = servers.start(
                context, config.start, patience=config.patience, lasts=lasts, env=state.env
            )
            if server.address is None:
                return _down(context, server, log)
            data.touched = _changed(context)
            try:
                with jobs.given({**state.env, "ALF_URL": server.address}):
                    return super().run(context)
            finally:
                _keep_log(context, server.job, log)
        finally:
            servers.end(context.factory, context.key)


def brief(context: Context[Verification]) -> dict[str, object]:
    data = context.data
    return {
        "state": data.states[data.at],
        "served": bool(_config(context).start),
        "documents": _tracker(context).documents(),
        "titles": [run.card.title for key in data.changes if (run := context.factory.ledger.get(key))],
    }


def accounted_for(context: Context[Verification], report: Walked) -> str | None:
    """When the corrections are spent the report is taken for what it is worth, and the matrix shows it."""
    if context.data.crew.corrections >= CORRECTIONS:
        return None
    weighed = _weighed(context, report, lambda name: name if exhibits.find(context, name) else None)
    return "\n".join(f"Journey {cell.journey} {fault}." for cell, fault in weighed if fault)


def walked(context: Context[Verification], report: Walked) -> str:
    keep = partial(exhibits.keep, context, under=f"{_folder(context.data)}/evidence")
    allowed, before = _config(context).writes, context.data.touched
    edited = [path for path in _changed(context) if path not in before and not touches(allowed, [path])]
    for cell, _ in _weighed(context, report, keep):
        if edited and cell.result == "PASS":  # of some other product than the drafts'
            cell.result = "NOT RUN"
            cell.saw = (
                f"{', '.join(edited[:5])} changed during the walk, so its PASS does not count."
                f" If the product itself does that, list it under `verify.writes`.\n{cell.saw}"
            )
        context.data.put(cell)
    return _next(context)


def show(context: Context[Verification]) -> None:
    """The matrix as it stands, for the screen and the command line."""
    data = context.data
    shown = data.model_dump(mode="json", include={"verdict", "why", "journeys", "cells"})
    shown["states"] = [state.name for state in data.states]
    shown["logs"] = [f"{_folder(data, state)}/server.log" for state in range(len(data.states))]
    context.write("matrix.json", json.dumps({**shown, "commit": data.work.tip, "drafts": list(data.changes)}))


def _changed(context: Context[Verification]) -> list[str]:
    seat = context.seat(writes=False)
    seat.mend(context.data.work.tip)
    seat.disturb()  # the server may be writing
    tracked = seat.scan().tracked
    seat.disturb()
    return tracked


def _weighed(
    context: Context[Verification], report: Walked, kept: Callable[[str], str | None]
) -> Iterator[tuple[Cell, str | None]]:
    for number in range(1, len(context.data.journeys) + 1):
        yield verdict.weigh(report.cells, number, context.data.at, kept)


def _down(context: Context[Verification], server: servers.Server, log: str) -> str:
    """A product that starts in no state has the wrong command. One that fails in only some has a fault."""
    data = context.data
    summary = server.trouble.partition("\n")[0]
    if data.at == len(data.states) - 1 and all(state.down for state in data.states[:-1]):
        raise Stop("cannot_start", f"`verify.start` does not start the product\n{server.trouble}")
    data.states[data.at].down = True
    _keep_log(context, server.job, log)
    saw = f"The product did not start. {one_line(summary)}."
    for number in range(1, len(data.journeys) + 1):
        data.put(Cell(journey=number, state=data.at, result="FAIL", saw=saw, evidence=[log], stage="checks"))
    return _next(context)


def _next(context: Context[Verification]) -> str:
    context.data.at += 1
    context.data.crew.spent = {}  # or enough flags would make a walk that can never finish
    show(context)
    return "more" if context.data.at < len(context.data.states) else "walked"


def _keep_log(context: Context[Verification], job: Job, artefact: str) -> None:
    context.write(artefact, redact(job.output(_LOG_BYTES)))


def _folder(data: Verification, state: int | None = None) -> str:
    return f"walk-{data.walks}/state-{(data.at if state is None else state) + 1}"


def _config(context: Context[Verification]) -> Verify:
    if (config := context.factory.config.verify) is None:
        raise UsageError(milestone.UNCONFIGURED)
    return config


def _tracker(context: Context[Verification]) -> Tracker:
    factory = context.factory
    return open_target(context.data.target, factory.project.checkout, factory.forge)
