"""Polling the triggers of the tasks that are on."""

import time
from collections.abc import Iterator, Sequence
from functools import cached_property

from alf_tui.config.tasks import Task
from alf_tui.engine import firing
from alf_tui.engine.effects import CAUSES
from alf_tui.engine.factory import Factory
from alf_tui.engine.firing import Books
from alf_tui.engine.workflow import Start, Workflow
from alf_tui.errors import Delayed, UsageError
from alf_tui.forges.forge import Listed
from alf_tui.forges.inbox import Entry
from alf_tui.store.runs import Run, Status
from alf_tui.workflows.tasks.listing import BOOKS, unknown_tasks


class _World:
    """It asks for nothing that no trigger needs, and for nothing twice."""

    def __init__(self, factory: Factory) -> None:
        self._factory, self.config, self.now = factory, factory.config, time.time()
        self.used: set[str] = set()

    def tickets(self) -> Sequence[Entry]:
        return self._tickets

    def pulls(self) -> Sequence[Listed]:
        return self._pulls

    def runs(self) -> Sequence[Run]:
        return self._factory.ledger.of()

    @cached_property
    def _tickets(self) -> Sequence[Entry]:
        return self._factory.inbox.entries()

    @cached_property
    def _pulls(self) -> Sequence[Listed]:
        return self._factory.forge.pulls()

    def owner(self, pull: Listed) -> Run | None:
        # By its commit first: a draft is on the forge a moment before its run has stored that.
        for claim in self._factory.facts("branch").all().values():
            if pull.head in claim["commits"]:
                return self._factory.ledger.get(claim["owner"].partition(" of ")[2])
        return next((run for run in self.runs() if run.card.pr == pull.id), None)

    def cause(self, *effects: str) -> Sequence[str]:
        chains = {effect: self._factory.facts(CAUSES).get(effect) for effect in effects}
        self.used |= {effect for effect, chain in chains.items() if chain is not None}
        return next(filter(None, chains.values()), ())


class TaskWatcher:
    def __init__(self, factory: Factory) -> None:
        self._factory, self._facts = factory, factory.facts(BOOKS)
        self._books = {name: Books.model_validate(each) for name, each in self._facts.all().items()}

    def __call__(self) -> Iterator[Start | str | Exception]:
        factory, world = self._factory, _World(self._factory)
        for name in self._books.keys() - world.config.tasks.keys():
            self._facts.forget(name)
            del self._books[name]
        yield from unknown_tasks(world.config, factory.workflows)
        for name, settings in world.config.tasks.items() if factory.fires else ():
            if workflow := factory.workflows.get(name):
                yield from self._turn(workflow, settings, world)
        for effect in world.used:  # the next time, it may be a person's doing
            factory.facts(CAUSES).forget(effect)

    def _turn(self, workflow: Workflow, settings: Task, world: _World) -> Iterator[Start | Exception]:
        ledger, name = self._factory.ledger, workflow.name
        before = self._books.get(name, Books())
        books = before.model_copy(
            update={"seen": dict(before.seen), "queue": [each.model_copy() for each in before.queue]}
        )
        triggers = firing.triggers(workflow, settings)
        firing.forget_others(books, triggers, world)
        for trigger in triggers:
            try:
                firing.notice(books, workflow, settings, trigger, world)
            except (UsageError, Delayed) as error:
                yield error
        going = ledger.of(name) if books.queue else ()
        busy = {run.data["subject"] for run in going if run.status is not Status.ENDED}
        due = firing.release(books, settings, world.now, ledger.get, busy)
        if books != before:
            self._facts.set(name, books.model_dump())
            self._books[name] = books
        for each in due:
            yield Start(name, each.key, workflow.data(subject=each.subject, chain=each.chain))
