"""One runner's turn at the line: from the last checkpoint to the next."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

from alf_tui.config.tasks import Task
from alf_tui.engine.claims import host_of
from alf_tui.engine.factory import Factory
from alf_tui.engine.workflow import Workflow
from alf_tui.errors import Delayed, LineStopped, UsageError
from alf_tui.project import CONFIG, Project
from alf_tui.store.signals import Signal
from alf_tui.workflows.runner.checkpoint import STARTED
from alf_tui.workflows.runner.comments import Comments
from alf_tui.workflows.runner.keeper import Keeper, Superseded
from seats import files

_LAST_SECONDS = 120


@contextmanager
def shift(
    project: Project, workflows: Sequence[Workflow], until: float, tell: Callable[[str], None]
) -> Iterator[Project]:
    """Yields the project to run the line on. Its store is new, even on a machine that keeps its files."""
    project = replace(project, state=project.state.with_name(f"{project.state.name}-runner"))
    files.remove(project.state)
    factory = Factory(project)
    _check(factory)
    keeper = Keeper(factory)
    factory.forge.heads([])
    if not keeper.take_over({each.name: each for each in workflows}, tell, until):
        raise LineStopped("Another runner has been at work for all of this one's time.")
    try:
        yield project
    except BaseException:
        with suppress(Superseded, Delayed, UsageError):
            _leave(keeper)
        raise
    _leave(keeper)


def _leave(keeper: Keeper) -> None:
    """The last checkpoint is worth waiting for."""
    until = time.time() + _LAST_SECONDS
    while True:
        try:
            return keeper.save(leaving=True)
        except Delayed as delay:
            if delay.until > until:
                raise
            time.sleep(max(delay.until - time.time(), 0))


def _check(factory: Factory) -> None:
    config = factory.config
    if not factory.forge.hosted:
        raise UsageError(f"A runner keeps its state on a forge. Set `forge:` in {CONFIG} to github or gitea.")
    if config.intake.tickets or config.planning.tickets:
        raise UsageError(
            "Ticket files that a runner writes are lost with it."
            f" Take `intake.tickets` and `planning.tickets` out of {CONFIG}, so that it uses issues."
        )
    if factory.repository.git("rev-parse", "--is-shallow-repository") == "true":
        raise UsageError("A runner needs the whole history. Check out with `fetch-depth: 0`.")


class ShiftWatcher:
    def __init__(self, factory: Factory) -> None:
        self._factory, self._keeper = factory, Keeper(factory)
        self._comments = Comments(factory, self._keeper.packer.public)
        self._started = factory.facts(STARTED)
        # So the checkpoint is never behind an effect, and the next runner meets no more than a crash.
        host_of(factory).wire.before_write = self._keeper.save
        # A label is how a runner is given work.
        tasks = {"implement": Task(), **factory.config.tasks}
        factory.config = factory.config.model_copy(update={"tasks": tasks})
        factory.targets.on_start = lambda target: self._started.set(target, True)

    def __call__(self) -> Iterator[Signal | Exception]:
        self._keeper.tend()
        yield from self._comments()
        targets = self._factory.targets
        for target in self._started.all():
            if target not in targets.started:
                yield Signal("start", None, {"target": target})
            elif all(ticket.done for ticket in targets.started[target][1].read().tickets):
                self._started.forget(target)
