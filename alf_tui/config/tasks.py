"""Standing tasks: which are on, and what they may spend."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field
lazy from cronsim import CronSim, CronSimError

from alf_tui.config.kinds import Command, Duration, EachOr, Inside, Or, Section, any_case

_ON, _OFF = ("on", "true", "yes"), ("off", "false", "no")


def schedule(cron: str) -> str:
    try:
        next(CronSim(cron, datetime.now()))
    except CronSimError, StopIteration:
        raise ValueError(f'"{cron}" is no schedule. Give five fields in quotes, as in "0 3 * * *"') from None
    return cron


class Task(Section):
    cron: Annotated[str, AfterValidator(schedule)] | None = Field(
        None, description="Its clock, as five cron fields in local time."
    )
    every: int | None = Field(None, gt=0, description="Run for one event in so many.")
    throttle: Duration | None = Field(
        None, description="The least time between two runs. Events wait their turn."
    )
    approve: bool = Field(
        True,
        description="For `explore`: with `false`, easy tickets are built unasked. A report still waits for"
        " you, unless its source is under `intake.trusted`.",
    )
    rounds: int = Field(2, gt=0, description="For `rework`: how many reworks one pull request gets.")
    exceptions: Inside | None = Field(
        None,
        description="For `ratchet`: the file that lists what is still to do, a path a line. `#` begins a "
        "comment.",
    )
    check: Command | None = Field(
        None,
        description="For `ratchet`: the command that must pass for the path taken off the list, which is "
        "`$FILE`.",
    )


def _switched(tasks: Any) -> Any:
    """A task with no settings is `on` or `off`."""
    if not isinstance(tasks, dict):
        return dict.fromkeys(map(str, tasks), {}) if isinstance(tasks, list) else tasks  # noqa: RUF024
    word = {name: value.lower() for name, value in tasks.items() if isinstance(value, str)}
    return {
        name: {} if word.get(name) in _ON else value
        for name, value in tasks.items()
        if word.get(name) not in _OFF
    }


Tasks = Annotated[
    dict[str, Task],
    EachOr(any_case(*_ON, *_OFF) | {"type": ["string", "boolean"]}),
    BeforeValidator(_switched),
    Or({"type": "array", "items": {"type": "string"}}),
]


class TaskLimits(Section):
    usd_a_day: float = Field(20, ge=0, description="What their agents may cost in a day, in dollars.")
    open_drafts: int = Field(5, ge=0, description="How many of their drafts may be open.")


class Labels(Section):
    ready: str = Field("alf:ready", description="Starts `implement` on a ticket.")
    accepted: str = Field("alf:accepted", description="Replaces `ready` once the ticket is on the line.")
    review: str = Field("alf:review", description="Starts `review` on a pull request.")
    waiting: str = Field(
        "alf:waiting", description="Marks a ticket or a pull request that a task has left for a person."
    )
