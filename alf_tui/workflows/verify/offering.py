"""Offering the Verifier when every ticket of a target has a draft, and noticing when a verdict is stale."""

from collections.abc import Iterator
from contextlib import suppress

from alf_tui.engine.factory import Factory
from alf_tui.engine.workflow import Start
from alf_tui.errors import Delayed, UsageError
from alf_tui.store.runs import Run, Status
from alf_tui.store.signals import Signal
from alf_tui.workflows.verify import milestone
from alf_tui.workflows.verify.data import NAME, Verification


class OfferWatcher:
    def __init__(self, factory: Factory) -> None:
        self._factory = factory
        self._stamp: object = None

    def __call__(self) -> Iterator[Signal | Start]:
        factory, ledger = self._factory, self._factory.ledger
        stamp = ledger.moves, factory.config.verify
        if stamp == self._stamp:
            return
        known = {run.key: ledger.read(run, Verification) for run in ledger.of(NAME)}
        fixes = {fix.key for data in known.values() for fix in data.fixes}
        for name, tracker in factory.targets.started.values() if factory.config.verify else ():
            with suppress(UsageError, Delayed):  # the tickets' watcher tells of it
                key, data = milestone.subject(factory, name, tracker)
                if key in known or not fixes.issuperset(data.tickets):  # a fix is verified with its target
                    known[key] = data
        for key, data in known.items():
            standing, run = milestone.standing(factory, data), ledger.get(key)
            if run is None:
                yield from [Start(NAME, key, data)] * (self._offered(standing) and standing.settled)
            elif run.status is Status.WAITING and (news := self._news(run, data, standing)):
                yield Signal(news, key, version=run.version)
        self._stamp = stamp

    def _offered(self, standing: milestone.Standing) -> bool:
        return bool(self._factory.config.verify and standing.unmerged and not standing.missing)

    def _outgrown(self, data: Verification) -> bool:
        """Whether there is a journey or a flag state that was not walked."""
        config, started = self._factory.config.verify, self._factory.targets.started.get(data.target)
        if not (config and started):
            return False
        journeys, states = milestone.to_walk(config, data, started[1])
        walked = [state.env for state in data.states]
        return bool(set(journeys) - set(data.journeys)) or any(state.env not in walked for state in states)

    def _news(self, run: Run, data: Verification, standing: milestone.Standing) -> str | None:
        if run.step == "offer":
            return None if self._offered(standing) else "lapsed"
        if run.step == "aside":
            return "due" if self._offered(standing) and standing.settled else None
        if run.step == "verified" and (standing.missing or self._outgrown(data)):
            return "stale"
        if "stale" in run.accepts and standing.settled and not standing.missing:
            if standing.changes(self._factory.repository) != data.changes:
                return "stale"
            return "landed" if "landed" in run.accepts and not standing.unmerged else None
        return None
