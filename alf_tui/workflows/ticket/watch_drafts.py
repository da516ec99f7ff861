"""Squaring the tickets' runs with their forge: merges, the person's commits, CI, and bases that move."""

import time
from collections.abc import Iterator, Mapping

from alf_tui.branches import stack
from alf_tui.branches.merges import merged
from alf_tui.branches.work import Draft
from alf_tui.engine import checks
from alf_tui.engine.factory import Factory
from alf_tui.engine.publish import closed_by_person
from alf_tui.forges.forge import Seen
from alf_tui.store.runs import Run, Status
from alf_tui.store.signals import Signal
from alf_tui.workflows.ticket.data import TicketData

_DAY = 24 * 3600


def look(factory: Factory, *, fresh: bool = False) -> dict[str, Seen]:
    """The line's open drafts, by their runs' keys."""
    ledger, ids = factory.ledger, {}
    for run in map(ledger.get, sorted(ledger.open_drafts)):
        if run and run.card.pr and run.data["work"]["draft"]["forge"] == factory.forge.name:
            ids[run.key] = run.card.pr
    seen = factory.forge.look(list(ids.values()), fresh=fresh) if ids else {}
    return {key: seen[draft_id] for key, draft_id in ids.items()}


class DraftWatcher:
    def __init__(self, factory: Factory) -> None:
        self._factory = factory
        self._stamp: object = None
        self._runs: tuple[int, list[Run]] = -1, []  # at that count of moves
        self._found: list[Signal | str] = []
        self._unmerged: tuple[str, set[str]] = "", set()  # the drafts' commits that this tip does not hold
        self._heads: tuple[object, dict[str, str]] = None, {}

    def __call__(self) -> list[Signal | str]:
        factory, moves = self._factory, self._factory.ledger.moves
        quiet = not any(run.seat for run in list(factory.ledger.active.values()))
        # Before the drafts are read, so that what was seen is never older than a run's version.
        if self._runs[0] != moves:
            takers = (
                run for run in factory.ledger.of() if {"merged", "base_moved"}.intersection(run.accepts)
            )
            self._runs = moves, list(takers)
        runs, seen = self._runs[1], look(factory)
        stamp = moves, seen, factory.repository.refs_stamp(), time.time() // min(20, factory.config.poll)
        if stamp != self._stamp:
            # With no sandbox it may be an agent that moved a branch, which the audit after its job puts back.
            trusted = (
                factory.forge.hosted or factory.sandbox.seals or (quiet and moves == factory.ledger.moves)
            )
            self._found, self._stamp = list(self._news(runs, seen, trusted)) if runs else [], stamp
        return self._found

    def _news(self, runs: list[Run], seen: Mapping[str, Seen], trusted: bool) -> Iterator[Signal | str]:
        factory = self._factory
        known = {run.key: factory.ledger.read(run, TicketData) for run in runs}
        drafts = {key: data.work.draft for key, data in known.items() if data.work.draft}
        # Branches before the tip: one merged and deleted between the two reads is then seen as merged.
        seen = {**seen, **self._adopted(drafts, fetch=not seen)}
        tip = factory.trunk.tip()
        unmerged = self._unmerged[1] if self._unmerged[0] == tip else set()
        landed = merged(
            factory.repository, tip, {key: each for key, each in drafts.items() if each.sha not in unmerged}
        )
        self._unmerged = tip, {draft.sha for key, draft in drafts.items() if key not in landed}
        landed |= {
            key for key, each in seen.items() if (each.state, each.base) == ("merged", factory.trunk.name)
        }
        alive = {draft.branch for key, draft in drafts.items() if key in seen and seen[key].state == "open"}
        for run in runs:
            own = seen.get(run.key)
            if run.key in landed:
                if run.step != "merged":
                    yield Signal("merged", run.key, {"tip": tip}, run.version)
            elif own and own.state == "merged" and own.base not in alive:
                # Into a branch that nobody will merge, so its work needs a new draft.
                yield from [Signal("stranded", run.key, version=run.version)] * ("stranded" in run.accepts)
            elif "base_moved" in run.accepts and run.status is Status.WAITING:
                yield from self._waiting(run, known[run.key], own, tip, trusted)

    def _waiting(
        self, run: Run, data: TicketData, seen: Seen | None, tip: str, trusted: bool
    ) -> Iterator[Signal | str]:
        draft, name, health = data.work.draft, None, self._health(seen) if seen else ""
        # One that was merged into another draft will land with that one, and is left as it is.
        if seen and draft and run.step == "wait" and seen.state != "merged":
            if closed_by_person(self._factory, seen):
                name = "closed"
            elif seen.head != draft.sha:
                name = "pushed" if self._carries(seen.head, draft) else "closed"
            if name:
                yield from [Signal(name, run.key, version=run.version)] * trusted
                return
        if not (seen and seen.state == "merged") and self._base_moved(run, data, tip):
            if not (seen and seen.hold and draft):
                yield Signal("base_moved", run.key, version=run.version)
                return
            yield f"{draft.branch} is not restacked while it {seen.hold}"
            health += ", restack it before merging" * bool(health and data.work.on.under)
        if seen and "observed" in run.accepts and health != data.health:
            yield Signal("observed", run.key, {"health": health}, run.version)

    def _adopted(self, drafts: Mapping[str, Draft], *, fetch: bool) -> dict[str, Seen]:
        """The person's own branches. Asking for them fetches the trunk too, if no draft's look has."""
        factory = self._factory
        branches = {key: draft.branch for key, draft in drafts.items() if draft.adopted}
        stamp = time.time() // factory.config.poll, {key: drafts[key].sha for key in branches}
        if (branches or fetch) and not (factory.forge.hosted and stamp == self._heads[0]):
            self._heads = stamp, factory.forge.heads(list(branches.values()))
        heads = self._heads[1]
        return {
            key: Seen("open" if name in heads else "closed", heads.get(name))
            for key, name in branches.items()
        }

    def _health(self, seen: Seen) -> str:
        """What never ran is "not run", and never green."""
        if seen.state == "merged":
            return f"merged into {seen.base}"
        if seen.ci is None:
            return ""
        states = {check.state for check in seen.ci}
        ci = next((state for state in ("failed", "pending", "passed") if state in states), "not run")
        voices = {_login(name) for name in seen.voices}
        silent = [f"{name} not run" for name in self._factory.config.bots if _login(name) not in voices]
        return ", ".join(filter(None, [seen.hold and seen.hold.removeprefix("is "), f"CI {ci}", *silent]))

    def _carries(self, head: str | None, draft: Draft) -> bool:
        """Whether the branch still has something of the draft. One that was reset to its base has not."""
        repository = self._factory.repository
        if head is None or not repository.contains(self._factory.trunk.tip(), head):
            return head not in (None, draft.base)
        return bool(
            set(repository.changed(draft.base, head)) & set(repository.changed(draft.base, draft.sha))
        )

    def _base_moved(self, run: Run, data: TicketData, tip: str) -> bool:
        factory, work = self._factory, data.work
        if not factory.ledger.settled(run.blockers):  # parents first
            return False
        footing = stack.footing(factory.ledger.work(run.blockers))
        if run.step == "hold" and (hold := data.hold):
            turned = hold.red and checks.red_base(factory, hold.red) != "red"
            return bool(turned) or (hold.tip, hold.footing) != (tip, footing)
        if not work.draft or work.draft.adopted:
            return False
        behind = not work.on.under and work.on.commit != tip and time.time() - work.on.chosen > _DAY
        return behind or footing != work.on.footing


def _login(name: str) -> str:
    return name.casefold().removesuffix("[bot]")
