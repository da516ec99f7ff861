"""What a step is given."""

import threading
from typing import Any, Generic, TypeVar

from alf_tui.engine.data import Data
from alf_tui.engine.factory import Factory
from alf_tui.engine.moves import lane_seat
from alf_tui.engine.workflow import Workflow
from alf_tui.store.runs import Note, Run
from seats import files
from seats.jobs.job import Job
from seats.seat import Seat
from seats.text import one_line

D = TypeVar("D", bound=Data, covariant=True)


class Interrupted(Exception):
    """The step was asked to end early. What it has put in its data is kept."""


class Left(BaseException):
    """The engine is going. Nothing is stored, and the next one runs the step again."""


class Context(Generic[D]):  # noqa: UP046 (inferred, D would be invariant, and steps could not be shared)
    def __init__(self, factory: Factory, workflow: Workflow, run: Run, data: D) -> None:
        self.factory, self.workflow, self.run, self.data = factory, workflow, run, data
        self.key = run.key
        self.signal: dict[str, Any] = run.signal or {}  # what brought it here: a `name` and its payload
        self.notes: list[Note] = []
        self.interrupted = threading.Event()
        self.job: Job | None = None  # the one that it waits for

    def seat(self, *, writes: bool) -> Seat:
        name = lane_seat(self.run.lane, writes=writes) if self.run.lane else self.run.seat
        assert name, f"the step {self.run.step} runs a job, so it must name what it `needs`"
        return self.factory.seat(name)

    def note(self, kind: str, text: str) -> None:
        """An event, stored with the step's result."""
        self.notes.append(Note(self.key, kind, self.run.step, one_line(text, 500)))

    def decide(self, text: str) -> None:
        """Log a call that the line made without the person."""
        self.data.decisions.append(one_line(text, 500))
        self.note("decision", text)

    def write(self, artefact: str, text: str) -> None:
        files.write(self.factory.project.artefacts(self.key) / artefact, text)

    def interrupt(self) -> None:
        """From the engine's thread."""
        if not self.interrupted.is_set():
            self.interrupted.set()
            if job := self.job:
                job.stop()

    def go_on(self) -> None:
        """Raises if the step is to start nothing more."""
        if self.factory.leave.is_set():
            raise Left
        if self.interrupted.is_set():
            raise Interrupted
