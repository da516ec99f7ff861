"""Trying the configuration in a real seat, apart from the line's own store and seats."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import replace

from filelock import FileLock

from alf_tui.config.schema import Role
from alf_tui.engine import audit, checks, jobs, seating
from alf_tui.engine.context import Context
from alf_tui.engine.data import Data
from alf_tui.engine.factory import Factory
from alf_tui.engine.workflow import End, Step, Stop, Wait, Workflow
from alf_tui.project import Project
from alf_tui.store.runs import Run
from seats import files
from seats.agents.adapter import Agent
from seats.agents.registry import ADAPTERS
from seats.agents.schema import resembles
from seats.git import GitError
from seats.jobs.spec import Caps, Report
from seats.sandbox.proof import prove

Finding = tuple[bool, str]
Waiting = Callable[[str], AbstractContextManager[object]]  # tells the person what is taking its time
_WORKFLOW = Workflow("trial", Data, [Step("try", Wait(), {"done": End()})])
_FILE = "alf-trial.txt"
_TASK = (
    f"This tries your set-up. With one shell command, write the word `ready` to {_FILE} at the top of the"
    ' repository. Read nothing and change nothing else. Then end with the JSON report {"status": "done"}.'
)
_REPORT = {
    "type": "object",
    "properties": {"status": {"type": "string", "enum": ["done"]}},
    "required": ["status"],
}
_CAPS = Caps(timeout=180, max_turns=8, max_usd=1)
_TROUBLES = {
    "signed_out": "is signed out",
    "billing": "is out of credit",
    "usage_limit": "is at its usage limit",
}


class Trial:
    def __init__(self, factory: Factory, waiting: Waiting) -> None:
        self.factory, self._waiting, self._tip = factory, waiting, factory.trunk.tip()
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
        task = self._task(agent)  # some do not start without their own folder
        order = replace(task, argv=argv, stdin="", reader=None)
        done = jobs.run(self.context, agent.name, "check", self.seat, lambda: order)
        return (
            done.exit.ok,
            f"{agent.name} starts in a seat" if done.exit.ok else f"{agent.name}: {done.evidence()}",
        )

    def works(self, agent: Agent) -> Finding:
        """Give it one tiny task as a Developer, with its real sign-in and model, and check the effect."""
        factory, made = self.factory, self.seat.path / _FILE
        files.remove(made)
        with self._waiting(f"{agent.name} is at its task"):
            done = jobs.run(self.context, f"{agent.name}-live", "agent", self.seat, lambda: self._task(agent))
        tampered, report = audit.after(factory, done.job), done.exit.report or Report()
        there = made.is_file()
        files.remove(made)
        if tampered:
            fault = f"changed what is not its own, and it has been put back: {', '.join(tampered)}"
        elif report.trouble:
            fault = ": ".join(filter(None, [_TROUBLES.get(report.trouble, "failed"), report.detail]))
        elif not done.exit.ok:
            fault = f"failed: {done.outcome}"
        elif not (report.envelope and resembles(report.envelope, _REPORT)):
            fault = "gave no valid report"
        elif not there:
            fault = f"said that it was done, and did not write {_FILE}"
        else:
            cost = "an unknown cost" if report.cost_usd is None else f"${report.cost_usd:.2f}"
            where = f"in {factory.sandbox.name}" if factory.sandbox.seals else "with no sandbox"
            took = done.exit.ended - done.exit.started
            return True, f"{agent.name} did a task {where}: {took:.0f} s, {cost}"
        return False, f"{agent.name} {fault}\nIts transcript: {done.job.transcript}"

    def _task(self, agent: Agent) -> jobs.Order:
        order = jobs.call(self.factory, self.seat, agent, _REPORT, _CAPS, Role(), writes=True)
        env = {**order.env, "ALF_ROLE": "developer", "ALF_STEP": "trial", "ALF_ROUND": "1"}
        return replace(order, env=env, stdin=_TASK)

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
            with self._waiting(f"setup: {config.setup}"):
                self.factory.services.up(config.services, self.context.go_on)
                seating.prepare(self.context, self.seat, self._tip)
        except seating.SetupFailed as failure:
            yield False, f"setup: {config.setup}\n{failure.done.evidence()}"
            return
        except Stop as stop:
            yield False, stop.text
            return
        if config.setup:
            yield True, f"setup: {config.setup}"
        for name, check in config.checks.items():
            with self._waiting(f"check {name}: {check.run}"):
                failed = checks.run(self.context, self._tip, {name: check})
            yield not failed, f"check {name}: {failed.evidence if failed else check.run}"


@contextmanager
def trial(project: Project, waiting: Waiting) -> Iterator[Trial]:
    apart = project.trial
    apart.state.parent.mkdir(parents=True, exist_ok=True)
    with ExitStack() as held:
        with waiting("another `init` or `doctor` is at work here"):
            held.enter_context(FileLock(f"{apart.state}.lock"))
        files.remove(apart.state)  # the last one's, which is kept for its logs
        made = Trial(Factory(apart), waiting)
        try:
            yield made
        finally:
            jobs.adopt(made.context, abandon=True)
            made.factory.services.down()
            made.seat.discard()
