"""The person's checks, on a commit, in the seat where the Developer cannot write."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any, Literal

from alf_tui.config.schema import Check
from alf_tui.engine import jobs, seating
from alf_tui.engine.context import Context
from alf_tui.engine.factory import Factory
from alf_tui.gates.risk import touches
from alf_tui.store import jobs as records
from seats.jobs.job import Job

_RED_SECONDS = 600  # for this long a red base is not tried again


@dataclass(frozen=True)
class Failure:
    check: str
    evidence: str


@dataclass(frozen=True)
class Verdict:
    failure: Failure | None = None  # None is green
    on_base: Failure | None = None


def due(context: Context[Any]) -> dict[str, Check]:
    """The checks that the run's change calls for."""
    checks: dict[str, Check] = context.factory.config.checks | context.data.checks
    work = context.data.work
    if not any(check.paths for check in checks.values()):
        return checks
    paths = context.factory.repository.changed(work.on.commit, work.tip)
    return {name: check for name, check in checks.items() if not check.paths or touches(check.paths, paths)}


def is_green(factory: Factory, tree: str, checks: Mapping[str, Check]) -> bool:
    passed = factory.facts("green").get(tree) or []
    return all(check.run in passed for check in checks.values())


def verify(context: Context[Any]) -> Verdict:
    """Check the run's work. A failure runs once more, and then on the base."""
    work, checks = context.data.work, due(context)
    assert work.tree
    failure = _twice(context, work.tip, work.tree, checks)
    common = {name: check for name, check in checks.items() if name not in context.data.checks}
    return Verdict(failure, failure and verify_base(context, work.on.commit, common))


def verify_base(context: Context[Any], commit: str, checks: Mapping[str, Check]) -> Failure | None:
    reds = context.factory.facts("red")
    failure = _twice(context, commit, context.factory.repository.tree(commit), checks, "base")
    if failure is None:
        reds.forget(commit)
    elif not (reds.get(commit) or {}).get("waived"):
        reds.set(commit, {"check": failure.check, "at": time.time()})
    return failure


def red_base(factory: Factory, commit: str) -> Literal["red", "was_red"] | None:
    """Whether new tickets are held off this base. Only green is certain, so red grows old."""
    red = factory.facts("red").get(commit)
    if not red or red.get("waived"):
        return None
    return "red" if red["at"] > max(factory.started, time.time() - _RED_SECONDS) else "was_red"


def waive(factory: Factory, commit: str) -> None:
    """The person says that tickets may start on this base."""
    if red := factory.facts("red").get(commit):
        factory.facts("red").set(commit, {**red, "waived": True})


def run(context: Context[Any], commit: str, checks: Mapping[str, Check], label: str = "") -> Failure | None:
    """In order, from a restored seat, up to the first that fails."""
    seat = context.seat(writes=False)
    for name, check in checks.items():

        def order(check: Check = check) -> jobs.Order:
            seating.prepare(context, seat, commit, label)
            return jobs.shell(check.run, check.timeout)

        try:
            with _alone(context) if check.exclusive else nullcontext():
                done = jobs.run(context, name + f" ({label})" * bool(label), "check", seat, order)
        except seating.SetupFailed as failure:
            return Failure("setup", f"$ {context.factory.config.setup}\n{failure.done.evidence()}")
        context.note("gate", f"{name}{f' ({label})' if label else ''}: {done.outcome}")
        if not done.exit.ok:
            lacking = seating.lacking(seat, commit)
            return Failure(name, f"$ {check.run}  [{done.outcome}]\n{done.evidence()}{lacking}")
    return None


def _twice(
    context: Context[Any], commit: str, tree: str, checks: Mapping[str, Check], label: str = ""
) -> Failure | None:
    factory = context.factory
    if is_green(factory, tree, checks):
        return None
    if first := run(context, commit, checks, label):
        if second := run(context, commit, checks, f"{label} again".strip()):
            return second
        context.decide(
            f"The check {first.check} is flaky{' on the base' if label else ''}: it failed once, then passed"
        )
    greens = factory.facts("green")
    greens.set(tree, sorted({*(greens.get(tree) or []), *(check.run for check in checks.values())}))
    return None


@contextmanager
def _alone(context: Context[Any]) -> Iterator[None]:
    factory = context.factory
    exclusive = {name for name, check in factory.config.checks.items() if check.exclusive}

    def adopted() -> bool:  # one that the last engine started holds no lock of this one's
        others = (job for job in records.unended(factory.store) if job.run != context.key)
        return any(
            job.kind == "check"
            and job.name.partition(" (")[0] in exclusive
            and Job(factory.project.job(job.id)).alive()
            for job in others
        )

    while not factory.exclusive.acquire(timeout=0.1):
        context.go_on()
    try:
        while adopted():
            context.go_on()
            time.sleep(0.1)
        yield
    finally:
        factory.exclusive.release()
