"""The Shell step: a command on the run's work. An agent may have written what it runs, so it is a job."""

from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter

from alf_tui.config.kinds import Duration
from alf_tui.engine import jobs, seating
from alf_tui.engine.context import Context
from alf_tui.engine.workflow import Action, Result, Stop

_DURATION: TypeAdapter[float] = TypeAdapter(Duration)


@dataclass
class Shell(Action):
    """It ends `passed` or `failed`. Whatever it writes in its seat is thrown away."""

    command: str  # fixed, so that no outside text can become its words
    into: str | None = None  # the field of the run's data that gets the end of its output
    timeout: float | str = "30m"

    def __post_init__(self) -> None:
        self._seconds = _DURATION.validate_python(self.timeout)

    def run(self, context: Context[Any]) -> Result:
        data, seat = context.data, context.seat(writes=False)

        def order() -> jobs.Order:
            seating.prepare(context, seat, data.work.tip if data.work.base else context.factory.trunk.tip())
            return jobs.shell(self.command, self._seconds, env={"ALF_SUBJECT": data.subject})

        done = jobs.run(context, context.run.step, "check", seat, order)
        if done.exit.ending == "lost":  # which says nothing of the command
            raise Stop("died", f"`{self.command}` lost its supervisor\n{done.evidence()}")
        if self.into:
            setattr(data, self.into, done.output())
        outcome = "passed" if done.exit.ok else "failed"
        return Result(outcome, f"`{self.command}` {outcome} ({done.outcome})\n{done.evidence()}")
