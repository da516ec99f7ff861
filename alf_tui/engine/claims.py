"""Marking a ticket in progress on its forge, so that one machine builds it."""

import time
from collections.abc import Collection, Iterator
from typing import Any

from alf_tui.engine.context import Context
from alf_tui.engine.factory import Factory
from alf_tui.engine.workflow import Action, Again, Result
from alf_tui.forges.marks import CLAIMS, ON_LAPTOP, ON_RUNNER, WORKFLOW_FILES
from alf_tui.store.runs import Run, Status
from seats import files
lazy from alf_tui.forges.hosted.forge import HostedForge
lazy from alf_tui.forges.hosted.host import Host

CLAIMED = "claimed"  # by run: False from before its label goes on, and True once the ticket is won
RUNNER = "runner"  # only a runner's store has facts of this kind


def on_runner(factory: Factory) -> bool:
    return bool(factory.facts(RUNNER).all())


def host_of(factory: Factory) -> Host:
    assert isinstance(factory.forge, HostedForge)
    return factory.forge.host


def issue_of(factory: Factory, run: Run) -> str | None:
    """The number of the issue that the run builds."""
    number = run.key.rpartition("/")[2]
    hosted = factory.forge.hosted and run.target and factory.targets.tracker(run.target).hosted
    return number if hosted and number.isdecimal() else None


def holder(factory: Factory, key: str, labels: Collection[str]) -> str:
    """How another machine has the ticket, going by its case-folded labels. Empty if none does."""
    marks = [label for label in CLAIMS if label in labels]
    if marks and factory.facts(CLAIMED).get(key) is not None:
        marks = [label for label in marks if label != _own_label(factory)]
    return f"in progress on {CLAIMS[marks[0]]} (label {marks[0]})" if marks else ""


def claiming(factory: Factory, run: Run, action: Action) -> Action:
    """The action, after a claim if one is due. A repository with no runner needs none."""
    workflow = WORKFLOW_FILES.get(factory.forge.name)
    if not (run.lane and run.target and workflow) or factory.facts(CLAIMED).get(run.key):
        return action
    shared = files.there(factory.project.checkout / workflow) or on_runner(factory)
    return _Claiming(action) if shared else action


class _Claiming(Action):
    def __init__(self, action: Action) -> None:
        self._action = action
        self.writes, self.spends, self.reviews = action.writes, action.spends, action.reviews

    def run(self, context: Context[Any]) -> Result | Again | str:
        factory = context.factory
        if (issue := issue_of(factory, context.run)) and (lost := _claim(factory, context.key, issue)):
            return Again(lost, at=time.time() + factory.config.poll)
        return self._action.run(context)


def _claim(factory: Factory, key: str, issue: str) -> str:
    """Mark, and then look again. Of two that mark at once, at least one sees the other and gives way."""
    host, facts = host_of(factory), factory.facts(CLAIMED)
    if not (lost := holder(factory, key, host.labels(issue))):
        facts.set(key, False)
        host.label(issue, add=[_own_label(factory)])
        lost = holder(factory, key, host.labels(issue))
    if not lost:
        facts.set(key, True)
    elif facts.get(key) is not None:
        _release(factory, key, issue)
    return lost


def release_ended(factory: Factory) -> Iterator[str]:
    """The watcher that takes the marks off. A ticket stays marked while it is parked or drafted."""
    for key in factory.facts(CLAIMED).all() if factory.forge.hosted else ():
        run = factory.ledger.get(key)
        if not run or run.status is Status.ENDED or run.step == "taken":
            _release(factory, key, key.rpartition("/")[2])
    yield from ()


def _release(factory: Factory, key: str, issue: str) -> None:
    host_of(factory).label(issue, remove=[_own_label(factory)])
    factory.facts(CLAIMED).forget(key)


def _own_label(factory: Factory) -> str:
    return ON_RUNNER if on_runner(factory) else ON_LAPTOP
