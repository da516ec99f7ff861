"""The line: the engine with the built-in workflows on it."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout

from alf_tui.config.found import NO_AGENT
from alf_tui.config.load import load
from alf_tui.engine.casting import installed
from alf_tui.engine.catalogue import Catalogue
from alf_tui.engine.engine import Engine
from alf_tui.engine.factory import Factory
from alf_tui.engine.options import Options
from alf_tui.engine.watching import Watcher, awaited
from alf_tui.errors import EngineRunning, UsageError
from alf_tui.forges.targets import absolute
from alf_tui.project import CONFIG, Project
from alf_tui.store.database import Store
from alf_tui.store.tasks import TaskRow
from alf_tui.workflows import approval, docs, notify, registry
from alf_tui.workflows.own import OwnWorkflows
from alf_tui.workflows.request.filing import SpecWatcher
from alf_tui.workflows.tasks.listing import listed, unknown_tasks
from alf_tui.workflows.tasks.watch import TaskWatcher
from alf_tui.workflows.ticket.watch_drafts import DraftWatcher
from alf_tui.workflows.ticket.watch_parks import ParkWatcher
from alf_tui.workflows.ticket.watch_tickets import TicketWatcher
from alf_tui.workflows.watch_map import MapWatcher

# Plans after tickets, so that no edit reaches a ticket before it has withdrawn the plan's approval.
_WATCHERS: tuple[Callable[[Factory], Watcher], ...] = (
    MapWatcher,
    DraftWatcher,
    SpecWatcher,
    TicketWatcher,
    approval.PlanWatcher,
    ParkWatcher,
    docs.DocsWatcher,
    *registry.WATCHERS,
    lambda factory: partial(awaited, factory),
    TaskWatcher,
    lambda factory: notify.Notifier(factory.store),
)


def lock(project: Project) -> FileLock:
    """One engine a repository."""
    project.state.mkdir(parents=True, exist_ok=True, mode=0o700)
    held = FileLock(project.state / "engine.lock", thread_local=False)
    try:
        held.acquire(blocking=False)
    except Timeout:
        raise EngineRunning(
            "The line is already running in this repository. `alf-tui [TARGET]` attaches to it."
        ) from None
    return held


def open_engine(project: Project, options: Options) -> Engine:
    with ExitStack() as failed:
        held = lock(project)
        failed.callback(held.release)
        factory = Factory(project)
        _check_agents(factory)
        if options.target:
            factory.targets.start(absolute(options.target, Path.cwd()))
        factory.fires = options.stay or options.tasks
        own = OwnWorkflows(factory.store, factory.workflows, registry.WORKFLOWS)
        if not own():  # else the task may be in a file that is not loaded, and the board says so
            for fault in unknown_tasks(factory.config, factory.workflows):
                raise UsageError(fault)
        watchers: list[Watcher] = [own, *(watcher(factory) for watcher in _WATCHERS)]
        engine = Engine(factory, options, watchers, held.release)
        failed.pop_all()
    return engine


def survey_tasks(project: Project) -> tuple[list[TaskRow], list[str]]:
    """The tasks, and what keeps any of them from running."""
    store, config, workflows = Store(project), load(project), Catalogue()
    faults = OwnWorkflows(store, workflows, registry.WORKFLOWS)() or list(unknown_tasks(config, workflows))
    return listed(store, config, workflows), faults


def _check_agents(factory: Factory) -> None:
    config = factory.config
    if all(agent.cli != "command" for agent in config.agents.values()) and not installed(
        config, list(config.agents)
    ):
        raise UsageError(NO_AGENT)
    for role, writes in (("developer", True), ("reviewer", False)):
        names = config.role(role, writes=writes).agents
        if not installed(config, names):
            raise UsageError(
                f"No agent of the {role} role is installed ({', '.join(names)})."
                f" Install one, or change `roles.{role}.agents` in {CONFIG}."
            )
