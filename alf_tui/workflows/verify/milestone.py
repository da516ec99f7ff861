"""How a target's tickets stand, and asking for its Verifier."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import lru_cache

from alf_tui.branches.work import Work
from alf_tui.config.product import Verify
from alf_tui.engine.factory import Factory
from alf_tui.errors import UsageError
from alf_tui.forges.tracker import Tracker
from alf_tui.gates import verdict
from alf_tui.project import CONFIG
from alf_tui.store import commands, signals
from alf_tui.store.runs import Flag, Run, Status
from alf_tui.store.signals import Signal
from alf_tui.workflows.verify.data import NAME, FlagState, Verification
from seats.repository import Repository

UNCONFIGURED = (
    f"The Verifier does not know how to start your product. Add `verify: {{start: COMMAND}}` to {CONFIG},"
    " with a server that listens on $PORT, or `verify: {}` for a product that is no server."
)


@dataclass
class Standing:
    drafts: dict[str, Work] = field(default_factory=dict)  # merged ones too
    missing: list[str] = field(default_factory=list)  # the keys that have yet to get one
    settled: bool = True  # no draft is being changed

    @property
    def unmerged(self) -> list[str]:
        return [key for key, work in self.drafts.items() if not work.landed]

    def changes(self, repository: Repository) -> dict[str, str]:
        """The same after a restack or a merge, and not after a rework."""
        return {
            key: _patch_id(repository, work.draft.base, work.draft.sha)
            for key, work in self.drafts.items()
            if work.draft
        }

    def refuse(self) -> None:
        if missing := self.missing:
            named = ", ".join(missing[:8]) + f" and {len(missing) - 8} more" * (len(missing) > 8)
            raise UsageError(
                f"There is no draft yet for {named}. Run the line until there is, or cancel what can wait."
            )


@lru_cache(4096)
def _patch_id(repository: Repository, base: str, sha: str) -> str:
    patch = repository.git("diff-tree", "-p", "-U0", "--full-index", "--no-renames", base, sha)
    return repository.git("patch-id", "--stable", stdin=patch + "\n").partition(" ")[0]


def subject(factory: Factory, name: str, tracker: Tracker) -> tuple[str, Verification]:
    """The key of the target's one run, and its data with the tickets as they are now."""
    part = tracker.target.removeprefix(tracker.home).rpartition("/")[2].removesuffix(".md")
    key = "-".join([f"{name}/{NAME}", *re.findall(r"[^\W_]+", part)])
    run = factory.ledger.get(key)
    data = Verification.model_validate(run.data if run else {"target": tracker.target, "name": name})
    data.title, data.target = f"The journeys of {part or name}", tracker.target
    keys = {f"{name}/{ticket.id}": ticket.done for ticket in tracker.read().tickets}
    data.tickets = [key for key, done in keys.items() if not done or factory.ledger.get(key)]
    return key, data


def standing(factory: Factory, data: Verification) -> Standing:
    """A cancelled ticket is left out, and so is a fix that nobody has started."""
    found, tickets = Standing(), set(data.tickets)
    for key in data.keys:
        if (run := factory.ledger.get(key)) is None:
            found.missing += [key] * (key in tickets)
        elif run.card.flag != Flag.SKIP:
            work = factory.ledger.work([key])[key]
            if work.draft:
                found.drafts[key] = work
                found.settled &= run.settled
            elif run.status is not Status.ENDED:
                found.missing.append(key)
    return found


def to_walk(config: Verify, data: Verification, tracker: Tracker) -> tuple[list[str], list[FlagState]]:
    """The journeys and the flag states, as the spec and the configuration are now."""
    built = [each for each in tracker.read().tickets if each.done or f"{data.name}/{each.id}" in data.changes]
    states = [
        FlagState(
            name=", ".join(f"{flag} {state}" for flag, state in each.items()) or "no flags",
            env={flag: config.flags[flag][state] for flag, state in each.items()},
        )
        for each in config.states()
    ]
    return list(dict.fromkeys([*verdict.journeys(tracker.documents(), built), *config.journeys])), states


def target_of(factory: Factory, key: str) -> str:
    """The target that a row of the board belongs to."""
    for run in reversed(factory.ledger.of(NAME)):
        data = factory.ledger.read(run, Verification)
        if key in (run.key, *data.keys, *(fix.asked for fix in data.fixes)):
            return data.target
    if known := factory.facts("target").get(key.partition("/")[0]):
        return str(known["target"])
    raise UsageError(f"{key} belongs to no target. Select one of a target's tickets.")


def ask(factory: Factory, target: str) -> str:
    """Have the target verified, unless that is under way, and return the run's key.

    The factory is not an engine's, so naming the target to it builds nothing.
    """
    if factory.config.verify is None:
        raise UsageError(UNCONFIGURED)
    factory.targets.start(target)
    ((name, tracker),) = factory.targets.started.values()
    key, data = subject(factory, name, tracker)
    run = factory.ledger.get(key)
    if not (run and run.status is Status.ACTIVE) and not is_asked(signals.pending(factory.store), key):
        standing(factory, data).refuse()
        commands.tell_engine(
            factory.store, "begin", workflow=NAME, key=key, data=data.model_dump(mode="json")
        )
        signals.send(factory.store, Signal(NAME, key, {"target": tracker.target}))
    return key


def verdict_of(run: Run) -> str | None:
    """None if it stopped short of one, whatever an earlier walk found."""
    return run.data["verdict"] if run.step in ("conclude", "verified", "failed") else None


def is_asked(pending: Collection[Signal], key: str) -> bool:
    return any((signal.name, signal.run) == (NAME, key) for signal in pending)
