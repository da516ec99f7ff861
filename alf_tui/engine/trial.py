"""Trying the configuration in a real seat, apart from the line's own store and seats."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from filelock import FileLock

from alf_tui.engine import checks, jobs, seating
from alf_tui.engine.context import Context
from alf_tui.engine.data import Data
from alf_tui.engine.factory import Factory
from alf_tui.engine.workflow import End, Step, Stop, Wait, Workflow
from alf_tui.project import Project
from alf_tui.store.runs import Run
from seats import files
from seats.agents.adapter import Agent
from seats.agents.registry import ADAPTERS
from seats.git import GitError
from seats.jobs.spec import Caps
from seats.sandbox.proof import prove

Finding = tuple[bool, str]
_WORKFLOW = Workflow("trial", Data, [Step("try", Wait(), {"done": End()})])


class Trial:
    def __init__(self, factory: Factory) -> None:
        self.factory, self._tip = factory, factory.trunk.tip()
        run = Run("trial", _WORKFLOW.name, "", "try", {}, seat="Reviewer-trial")
        self.context = Context(factory, _WORKFLOW, run, Data())
        self.seat = self.context.seat(writes=False)
        self.seat.switch(self._tip, run.key)

    def sandbox(self) -> Sequence[Finding]:
        self.seat.private.mkdir(parents=True, exist_ok=True)
        return prove(self.factory.sandbox, jobs.policy(self.factory, self.seat, jobs.shell("", 1)))

    def starts(self, agent: Agent) -> Finding:
        """Whether an installed CLI runs where the line will run it."""
        argv = [*(agent.command or [str(ADAPTERS[agent.cli].program)]), "--version"]
        order = jobs.Order(argv, Caps(timeout=60), readable=jobs.programs(self.factory, agent))
        done = jobs.run(self.context, agent.name, "check", self.seat, lambda: order)
        return (
            done.exit.ok,
            f"{agent.name} starts in a seat" if done.exit.ok else f"{agent.name}: {done.evidence()}",
        )

    def signs(self) -> Finding:
        repository = self.factory.repository
        try:
            repository.commit(repository.tree(self._tip), [], "A trial of the signing key", sign=True)
        except GitError as error:
            return False, f"commits cannot be signed, though commit.gpgSign asks for it\n{error}"
        return True, "commits can be signed"

    def checks(self) -> Iterator[Finding]:
        config = self.factory.config
        try:
            self.factory.services.up(config.services, self.context.go_on)
            seating.prepare(self.context, self.seat, self._tip)
        except Stop as stop:
            yield False, stop.text
            return
        except seating.SetupFailed as failure:
            yield False, f"setup: {config.setup}\n{failure.done.evidence()}"
            return
        if config.setup:
            yield True, f"setup: {config.setup}"
        for name, check in config.checks.items():
            failed = checks.run(self.context, self._tip, {name: check})
            yield not failed, f"check {name}: {failed.evidence if failed else check.run}"


@contextmanager
def trial(project: Project) -> Iterator[Trial]:
    apart = project.trial
    apart.state.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{apart.state}.lock"):
        files.remove(apart.state)  # the last one's, which is kept for its logs
        made = Trial(Factory(apart))
        try:
            yield made
        finally:
            jobs.adopt(made.context, abandon=True)
            made.factory.services.down()
            made.seat.discard()
