"""The tasks, as `alf-tui task` and the screen list them."""

import time
from collections.abc import Iterator, Mapping

from alf_tui.config.schema import Config
from alf_tui.config.tasks import Task
from alf_tui.engine import firing
from alf_tui.engine.triggers import Clock
from alf_tui.engine.workflow import Workflow
from alf_tui.errors import did_you_mean
from alf_tui.project import CONFIG
from alf_tui.store import tasks
from alf_tui.store.database import Store
from alf_tui.store.facts import Facts
from alf_tui.store.tasks import TaskRow

BOOKS = "task"


def is_task(workflow: Workflow) -> bool:
    """A person's own is one even with no trigger: they start it by hand."""
    return bool(workflow.when or workflow.edition)


def unknown_tasks(config: Config, workflows: Mapping[str, Workflow]) -> Iterator[str]:
    known = [name for name, workflow in workflows.items() if is_task(workflow)]
    for name in config.tasks.keys() - known:
        yield f"{CONFIG} turns on {name}, which is no task.{did_you_mean(name.lower(), known)}"


def listed(store: Store, config: Config, workflows: Mapping[str, Workflow]) -> list[TaskRow]:
    rows, books = [], Facts(store, BOOKS)
    for name, workflow in workflows.items():
        if is_task(workflow):
            on, settings = name in config.tasks, config.tasks.get(name, Task())
            triggers, every = firing.triggers(workflow, settings), settings.every or workflow.every
            clocks = [each.next(time.time()) for each in triggers if isinstance(each, Clock) and on]
            when = ", or ".join(each.says(config) for each in triggers) or "you start it"
            named = next((each.subject for each in workflow.when), "")
            rows.append(
                TaskRow(
                    name,
                    on,
                    when + f" (one in {every})" * (every > 1),
                    named if workflow.subject is None else workflow.subject,
                    tasks.last_run(store, name),
                    min(clocks, default=None),
                    len((books.get(name) or {}).get("queue", ())),
                )
            )
    return rows
