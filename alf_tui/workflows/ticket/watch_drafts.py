"""Squaring the tickets' runs with the repository: merges, the person's commits, and bases that move."""

import time
from collections.abc import Iterator

from alf_tui.branches import stack
from alf_tui.branches.merges import merged
from alf_tui.branches.work import Draft
from alf_tui.engine import checks
from alf_tui.engine.factory import Factory
from alf_tui.store.runs import Run, Status
from alf_tui.store.signals import Signal
from alf_tui.workflows.ticket.data import NAME, TicketData

_DAY = 24 * 3600


class DraftWatcher:
    def __init__(self, factory: Factory) -> None:
        self._factory = factory
        self._stamp: object = None
        self._found: list[Signal | str] = []
        self._unmerged: tuple[str, set[str]] = "", set()  # the drafts' commits that this tip does not hold

    def __call__(self) -> list[Signal | str]:
        factory = self._factory
        stamp = factory.ledger.moves, factory.repository.refs_stamp(), time.time() // 20
        if stamp != self._stamp:
            self._found, self._stamp = list(self._look()), stamp
        return self._found

    def _look(self) -> Iterator[Signal | str]:
        factory = self._factory
        watched = [
            run for run in factory.ledger.of(NAME) if "merged" in run.accepts or "base_moved" in run.accepts
        ]
        if not watched:
            return
        runs = {run.key: (run, factory.ledger.read(run, TicketData)) for run in watched}
        drafts = {key: data.work.draft for key, (_, data) in runs.items() if data.work.draft}
        moves, quiet = factory.ledger.moves, not any(run.seat for run in list(factory.ledger.active.values()))
        # Branches before the tip: one merged and deleted between the two reads is then seen as merged.
        heads = factory.forge.heads([draft.branch for draft in drafts.values()])
        tip = factory.trunk.tip()
        known = self._unmerged[1] if self._unmerged[0] == tip else set()
        landed = merged(
            factory.repository, tip, {key: each for key, each in drafts.items() if each.sha not in known}
        )
        self._unmerged = tip, {draft.sha for key, draft in drafts.items() if key not in landed}
        # With no sandbox it may be an agent that moved a branch, which the audit after its job puts back.
        trusted = factory.sandbox.seals or (quiet and moves == factory.ledger.moves)
        for key, (run, data) in runs.items():
            draft = data.work.draft
            if key in landed:
                if run.step != "merged":
                    yield Signal("merged", key, {"tip": tip}, run.version)
            elif run.status is not Status.WAITING:
                continue
            elif "pushed" in run.accepts and draft and heads.get(draft.branch) != draft.sha:
                if trusted:
                    yield Signal(
                        "pushed" if self._carries(heads.get(draft.branch), draft) else "closed",
                        key,
                        version=run.version,
                    )
            elif "base_moved" in run.accepts and self._base_moved(run, data, tip):
                if draft and (place := factory.repository.checked_out().get(f"refs/heads/{draft.branch}")):
                    yield f"{draft.branch} is not restacked while it is checked out in {place}"
                else:
                    yield Signal("base_moved", key, version=run.version)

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
