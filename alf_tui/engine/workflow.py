"""A workflow: a table of steps and, for each outcome of a step, what follows."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Final

from alf_tui.engine.data import Data
from alf_tui.engine.states import MOVES, State
from alf_tui.store.runs import Flag, Run, Status
from alf_tui.store.signals import Signal
from alf_tui.tickets.graph import cycles
lazy from alf_tui.engine.context import Context
lazy from alf_tui.engine.factory import Factory
lazy from alf_tui.engine.triggers import Trigger

Lane: Final = "Lane"  # as a step's `needs`; any other name there is a seat's
Text = str | Callable[[Any], str]  # or made from the run's data


@dataclass(frozen=True)
class Start:
    """Asks for a run. If one has this key already, nothing new starts."""

    workflow: str
    key: str
    data: Data
    target: str = ""


@dataclass(frozen=True)
class Result:
    outcome: str
    text: str = ""  # the evidence, should this park the run: a summary line, then the rest
    signals: Sequence[Signal] = ()
    starts: Sequence[Start] = ()


@dataclass(frozen=True)
class Again:
    """The same step, in a new visit. With a time, the run gives up its seat until then."""

    text: str = ""
    at: float | None = None


class Stop(Exception):
    """Parks the run from inside any step, whatever the table says."""

    def __init__(self, code: str, text: str, *, pause: bool = False, failed: bool = False) -> None:
        super().__init__(text)
        self.code, self.text = code, text
        self.pause = pause  # every other run would meet the same trouble
        self.failed = failed  # the line's own fault, not the work's


class Action(ABC):
    """What a step does in the pool. It may change `context.data`, which is its own copy."""

    writes: bool = False  # which of a lane's seats it works in
    spends: bool = False
    reviews: bool = False  # the work is reviewed here, or by the run that it is handed to

    @abstractmethod
    def run(self, context: Context[Any]) -> Result | Again | str: ...


@dataclass
class Code(Action):
    function: Callable[[Context[Any]], Result | str]
    writes: bool = False

    def run(self, context: Context[Any]) -> Result | str:
        return self.function(context)


@dataclass(frozen=True)
class Wait:
    """For the signals that the step's `next` names, or for `deadline` there after `seconds`."""

    question: Text | None = None  # makes it the person's step
    choices: Sequence[str] | Callable[[Any], Sequence[str]] = ()
    seconds: float | None = None
    flag: Flag | None = Flag.WAIT  # None keeps it off the board
    settled: bool = False  # whether the runs that it blocks may go on
    until: Callable[[Factory, Any], str | None] | None = None  # polled, until it gives an outcome


@dataclass(frozen=True)
class Park:
    code: str


@dataclass(frozen=True)
class End:
    says: str = "ended"
    state: State = State.DONE
    flag: Flag | None = None
    settled: bool = True


@dataclass(frozen=True)
class Loop:
    """Back to a step, for `max` passes in all."""

    step: str
    counter: str
    max: int
    spent: Edge


Edge = str | Park | End | Loop
CANCELLED = End("cancelled", State.CANCELLED, Flag.SKIP, settled=False)


def unended(run: Run, data: Any) -> bool:
    return run.status is not Status.ENDED


@dataclass(frozen=True)
class On:
    """A signal that is taken at any step. It reports a fact, so no legal move is asked of it."""

    next: Edge
    when: Callable[[Run, Any], bool] = unended


@dataclass(frozen=True)
class Step:
    name: str
    action: Action | Wait
    next: Mapping[str, Edge]
    state: State | None = None  # None keeps the run's
    needs: str | None = None
    says: Text = ""  # on the board
    ahead: Text = ""


@dataclass
class Workflow:
    name: str
    data: type[Data]
    steps: Sequence[Step]  # a run begins at the first
    on: Mapping[str, On] = field(default_factory=dict)
    unpark: str | None = None  # where a parked run goes on; by default at the step that parked it
    flag: Flag = Flag.LANE  # while it is at work in a seat
    prompts: Sequence[Path] = ()  # the folders of its Agent steps' prompts
    when: Sequence[Trigger] = ()  # makes it a standing task
    every: int = 1  # it runs for one event in so many
    subject: str | None = None  # what a person who starts it has to name; by default, what its trigger does
    edition: str = ""  # a digest of the file, for a person's own

    def __post_init__(self) -> None:
        self._steps = {step.name: step for step in self.steps}
        self.on = {"cancel": On(CANCELLED), **self.on}
        for fault in self._faults():
            raise ValueError(f"The workflow {self.name} is broken: {fault}.")

    def __getitem__(self, name: str) -> Step:
        return self._steps[name]

    def __contains__(self, name: str) -> bool:
        return name in self._steps

    def _faults(self) -> list[str]:
        edges = [edge for step in self.steps for edge in step.next.values()]
        edges += [on.next for on in self.on.values()] + [self.unpark or self.steps[0].name]
        named = {end for edge in edges for end in ends(edge) if isinstance(end, str)}
        if unknown := named - self._steps.keys():
            return [f"there is no step {name}" for name in sorted(unknown)]
        faults = ["two steps have one name"] * (len(self._steps) < len(self.steps))
        for step in self.steps:
            if not step.next:
                faults.append(f"nothing follows {step.name}")
            if step.name not in named and step is not self.steps[0]:
                faults.append(f"nothing leads to {step.name}")
            if isinstance(step.action, Wait):
                if step.needs:
                    faults.append(f"{step.name} would hold a seat while it waits")
                if (step.action.seconds is None) == ("deadline" in step.next):
                    faults.append(f"{step.name} needs both `seconds` and a `deadline` outcome, or neither")
            elif step.action.spends and not step.needs:
                faults.append(f"{step.name} needs a lane or a seat")
            elif step.action.spends and step.action.writes and step.needs != Lane:
                faults.append(f"{step.name} edits files, so it needs a Lane")
        unbounded = {
            step.name: [end for edge in step.next.values() if isinstance(end := ends(edge)[-1], str)]
            for step in self.steps
            if not isinstance(step.action, Wait)
        }
        faults += [f"{', '.join(group)} go round with no Loop or Wait" for group in cycles(unbounded)]
        return faults + self._illegal_moves()

    def _illegal_moves(self) -> list[str]:
        entries = [self.steps[0].name, self.unpark, *(on.next for on in self.on.values())]
        todo = [(name, state) for name in entries if isinstance(name, str) and (state := self[name].state)]
        seen, faults = set(todo), []
        while todo:
            name, state = todo.pop()
            for end in (end for edge in self[name].next.values() for end in ends(edge)):
                if isinstance(end, Park):
                    continue
                following = end.state if isinstance(end, End) else self[end].state or state
                if following not in MOVES[state]:
                    faults.append(f"{name} would move a run from {state} to {following}")
                if isinstance(end, str) and (end, following) not in seen:
                    seen.add((end, following))
                    todo.append((end, following))
        return faults


def ends(edge: Edge) -> list[str | Park | End]:
    """Where an edge may lead. The last is where it leads in the end."""
    return [edge.step, *ends(edge.spent)] if isinstance(edge, Loop) else [edge]
