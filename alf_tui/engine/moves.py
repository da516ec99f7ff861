"""How a run moves through its workflow's table. Nothing here has an effect."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from alf_tui.engine.data import Data
from alf_tui.engine.states import State
from alf_tui.engine.workflow import (
    Again,
    Edge,
    End,
    Lane,
    Loop,
    Park,
    Result,
    Start,
    Stop,
    Text,
    Wait,
    Workflow,
)
from alf_tui.store.runs import Card, Flag, Note, Reason, Run, Status
from alf_tui.store.signals import Signal
from seats.text import one_line

OUTDATED = "workflow_changed"
_EVIDENCE = 20_000  # characters


@dataclass(frozen=True)
class Move:
    run: Run
    notes: Sequence[Note] = ()


def lane_seat(lane: int, *, writes: bool) -> str:
    return ("Developer" if writes else "Reviewer") + (f"-{lane}" if lane > 1 else "")


def begin(workflow: Workflow, start: Start, now: float) -> Move:
    first, data = workflow.steps[0], start.data
    data.edition, data.title = (
        workflow.edition,
        data.title or f"{workflow.name.title()} {data.subject}".strip(),
    )
    run = Run(start.key, workflow.name, start.target, first.name, {}, state=first.state, created=now)
    return _follow(workflow, run, data, first.name, "", now)


def seat(workflow: Workflow, run: Run, lane: int | None) -> Move:
    """The run takes what its step needs, and the step begins."""
    step = workflow[run.step]
    assert not isinstance(step.action, Wait)
    name = lane_seat(lane, writes=step.action.writes) if lane else step.needs
    card = replace(run.card, flag=workflow.flag if name else None)
    data = {**run.data, "lane": lane} if lane else run.data
    note = Note(run.key, "step", run.step, card.says)
    return Move(replace(run, lane=lane, seat=name, card=card, data=data), [note])


def unseat(run: Run) -> Move:
    return Move(replace(run, lane=None, seat=None, card=replace(run.card, flag=None)))


def finish(workflow: Workflow, run: Run, data: Data, result: Result | Again | Stop, now: float) -> Move:
    """The run's step has reported."""
    if isinstance(result, Stop):
        return _park(workflow, run, data, result)
    if isinstance(result, Again):
        again = replace(run, visit=run.visit + 1)
        if result.at is None:
            return Move(
                _shown(workflow, again, data, run.card), [Note(run.key, "outcome", run.step, result.text)]
            )
        card = replace(run.card, flag=Flag.WAIT, says=result.text)
        waiting = _shown(workflow, _halted(again, Status.WAITING, deadline=result.at), data, card)
        return Move(waiting, [Note(run.key, "wait", run.step, result.text)])
    edge = workflow[run.step].next.get(result.outcome)
    if edge is None:
        said = f"The step {run.step} gave the outcome {result.outcome}, which its workflow does not know."
        return _park(workflow, run, data, Stop("cannot_start", said, failed=True))
    move = _follow(workflow, replace(run, signal=None), data, edge, result.text, now)
    return Move(move.run, [Note(run.key, "outcome", run.step, result.outcome), *move.notes])


def receive(workflow: Workflow, run: Run, signal: Signal, now: float) -> Move:
    """The signal is one that the run accepts."""
    data = workflow.data.model_validate(run.data)
    edge = _edges(workflow, run, data)[signal.name]
    if run.status is not Status.ACTIVE and signal.name in ("unpark", "reject", "rework", "answer", "approve"):
        data.counters, data.crew.spent = {}, {}
    given = {**signal.payload, "name": signal.name, "parked": run.reason and vars(run.reason)}
    said = signal.payload.get("note") or signal.payload.get("text") or ""
    moved = replace(run, version=run.version + 1, signal=given, lane=None, seat=None)
    move = _follow(workflow, moved, data, edge, said, now)
    note = Note(run.key, "signal", run.step, one_line(f"{signal.name}: {said}" if said else signal.name))
    return Move(move.run, [note, *move.notes])


def outdate(gone: Workflow, run: Run, known: bool) -> Move:
    """Its workflow has changed under it, or is no longer `known`. `gone` stands in for that."""
    what = "has changed since this run began" if known else "has been removed, or changed and not yet trusted"
    remedy = (
        "Once it is trusted, unpark to go on with it as it is now: from the same step, if it still has that."
    )
    said = f"The workflow {run.workflow} {what}\n{remedy}"
    return _park(gone, run, gone.data.model_validate(run.data), Stop(OUTDATED, said))


def renew(workflow: Workflow, run: Run) -> Run:
    """A parked run, on its workflow as that is now. Raises ValueError if its data does not fit."""
    assert run.reason
    data = workflow.data.model_validate({**run.data, "edition": workflow.edition})
    step = run.reason.then if run.reason.then in workflow else workflow.steps[0].name
    return replace(run, data=data.model_dump(mode="json"), step=step, reason=replace(run.reason, then=step))


def expire(workflow: Workflow, run: Run, now: float) -> Move:
    """The deadline of a waiting run has come."""
    step = workflow[run.step]
    edge = step.next["deadline"] if isinstance(step.action, Wait) else step.name
    return _follow(workflow, run, workflow.data.model_validate(run.data), edge, "", now, keep_call=True)


def _follow(
    workflow: Workflow, run: Run, data: Data, edge: Edge, text: str, now: float, *, keep_call: bool = False
) -> Move:
    try:
        return _lead(workflow, run, data, edge, text, now, keep_call)
    except Exception as error:  # a step's words may be the person's own code, which must not stop the line
        return _park(
            workflow,
            run,
            data,
            Stop("cannot_start", f"The step after {run.step} cannot be shown: {error!r}", failed=True),
        )


def _lead(
    workflow: Workflow, run: Run, data: Data, edge: Edge, text: str, now: float, keep_call: bool
) -> Move:
    if not keep_call:
        data.crew.complaint, data.crew.rejected, data.crew.corrections = "", "", 0
    while isinstance(edge, Loop):
        if data.count(edge.counter) < edge.max:
            data.counters[edge.counter] = data.count(edge.counter) + 1
            edge = edge.step
        else:
            edge = edge.spent
    if isinstance(edge, Park):
        return _park(workflow, run, data, Stop(edge.code, text or edge.code))
    if isinstance(edge, End):
        ended = _halted(run, Status.ENDED, state=run.state and edge.state, settled=edge.settled)
        shown = _shown(workflow, ended, data, Card(flag=edge.flag, says=edge.says))
        return Move(shown, [Note(run.key, "end", run.step, edge.says)])
    step = workflow[edge]
    keeps = bool(run.seat) and workflow[run.step].needs == step.needs
    escaped = run.state in (State.NEEDS_INPUT, State.FAILED, State.CANCELLED)
    state = run.state and (step.state or (State.IMPLEMENTING if escaped else run.state))
    run = replace(run, step=step.name, visit=run.visit + 1, state=state)
    card = Card(says=_text(step.says, data) or step.name, next=_text(step.ahead, data))
    if isinstance(wait := step.action, Wait):
        deadline = None if wait.seconds is None else now + wait.seconds
        card = replace(card, flag=wait.flag)
        if wait.question:
            choices = wait.choices(data) if callable(wait.choices) else wait.choices
            asked = _text(wait.question, data)
            card = replace(
                card,
                flag=Flag.ASK,
                question=asked,
                choices=list(map(str, choices)),
                next=card.next or "needs you",
            )
        waiting = _halted(run, Status.WAITING, deadline=deadline, settled=wait.settled)
        return Move(_shown(workflow, waiting, data, card), [Note(run.key, "wait", step.name, card.says)])
    active = replace(
        run,
        status=Status.ACTIVE,
        version=run.version + (run.status is not Status.ACTIVE),
        deadline=None,
        settled=False,
        reason=None,
        lane=run.lane if keeps and step.needs == Lane else None,
        seat=run.seat if keeps else None,
    )
    return Move(_shown(workflow, active, data, card))


def _park(workflow: Workflow, run: Run, data: Data, stop: Stop) -> Move:
    state = run.state and (State.FAILED if stop.failed else State.NEEDS_INPUT)
    reason = Reason(stop.code, stop.text[:_EVIDENCE], run.step, workflow.unpark or run.step)
    summary = one_line(stop.text.partition("\n")[0])
    card = Card(flag=Flag.PARK, says=summary, next="needs you")
    parked = _shown(workflow, _halted(run, Status.PARKED, state=state, reason=reason), data, card)
    return Move(parked, [Note(run.key, "park", run.step, f"{stop.code}: {summary}")])


def _halted(run: Run, status: Status, **changes: Any) -> Run:
    empty = {"lane": None, "seat": None, "deadline": None, "reason": None, "settled": False}
    return replace(run, status=status, version=run.version + 1, **{**empty, **changes})


def _edges(workflow: Workflow, run: Run, data: Data) -> dict[str, Edge]:
    """Where each signal that the run takes now would lead."""
    edges: dict[str, Edge] = {name: on.next for name, on in workflow.on.items() if on.when(run, data)}
    if run.reason:
        edges["unpark"] = run.reason.then
    elif run.status is Status.ENDED and not run.settled and "unpark" not in workflow.on:
        edges["unpark"] = run.step  # it was cancelled there
    elif run.status is Status.WAITING and isinstance((step := workflow[run.step]).action, Wait):
        edges |= {name: edge for name, edge in step.next.items() if name != "deadline"}
    return edges


def _shown(workflow: Workflow, run: Run, data: Data, card: Card) -> Run:
    work, draft = data.work, data.work.draft
    card = replace(
        card,
        title=data.title,
        source=data.source,
        branch=draft.branch if draft else None,
        base=work.base.name if work.base else None,
        sha=draft.sha if draft else work.head,
        pr=draft.id if draft and not draft.adopted else None,
        url=draft.url if draft else None,
    )
    accepts = list(_edges(workflow, run, data))
    return replace(run, data=data.model_dump(mode="json"), blockers=data.blockers, card=card, accepts=accepts)


def _text(text: Text, data: Data) -> str:
    return str(text(data)) if callable(text) else text
