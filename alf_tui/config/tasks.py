"""Standing tasks: which are on, and what they may spend."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from alf_tui.config.kinds import Command, Duration, Inside, Section


def schedule(cron: str) -> str:
    from cronsim import CronSim, CronSimError

    try:
        next(CronSim(cron, datetime.now()))
    except (CronSimError, StopIteration):
        raise ValueError(f'"{cron}" is no schedule. Give five fields in quotes, as in "0 3 * * *"') from None
    return cron


class Task(Section):
    cron: Annotated[str, AfterValidator(schedule)] | None = None
    every: int | None = Field(None, gt=0)  # one event in so many
    throttle: Duration | None = None  # between two runs; events wait their turn
    approve: bool = True  # explore's
    rounds: int = Field(2, gt=0)  # rework's
    exceptions: Inside | None = None  # ratchet's
    check: Command | None = None


def _switched(tasks: Any) -> Any:
    """A task with no settings is `on` or `off`."""
    if not isinstance(tasks, dict):
        return dict.fromkeys(map(str, tasks), {}) if isinstance(tasks, list) else tasks  # noqa: RUF024
    word = {name: value.lower() for name, value in tasks.items() if isinstance(value, str)}
    return {
        name: {} if word.get(name) in ("on", "true", "yes") else value
        for name, value in tasks.items()
        if word.get(name) not in ("off", "false", "no")
    }


Tasks = Annotated[dict[str, Task], BeforeValidator(_switched)]


class TaskLimits(Section):
    usd_a_day: float = Field(20, ge=0)
    open_drafts: int = Field(5, ge=0)


class Labels(Section):
    ready: str = "alf:ready"
    accepted: str = "alf:accepted"
    review: str = "alf:review"
    waiting: str = "alf:waiting"
