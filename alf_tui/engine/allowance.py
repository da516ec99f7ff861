"""What one call of the engine may still draft and spend."""

from datetime import date, datetime, time

from alf_tui.engine.factory import Factory
from alf_tui.engine.options import Options
from alf_tui.engine.workflow import Lane
from alf_tui.store import jobs, tasks
from alf_tui.store.runs import Run


class Allowance:
    def __init__(self, factory: Factory, options: Options) -> None:
        self._factory, self._options = factory, options
        self.opened = 0  # the drafts of this call
        self.held: str | None = None  # why runs of standing tasks wait

    @property
    def drafted(self) -> int:
        return len(self._factory.ledger.open_drafts) if self._options.count_open else self.opened

    def out_of_money(self) -> bool:
        limit = self._options.max_usd
        return limit is not None and jobs.spent(self._factory.store, since=self._factory.started) >= limit

    def _for_tasks(self) -> tuple[bool, int]:
        """Whether standing tasks have money left today, and for how many more drafts there is room."""
        factory, ledger, limits = self._factory, self._factory.ledger, self._factory.config.task_limits
        midnight = datetime.combine(date.today(), time.min).timestamp()
        paid = tasks.spent(factory.store, since=midnight)
        drafting = {*ledger.open_drafts, *(key for key, run in ledger.active.items() if run.lane)}
        drafts = sum(bool(run and run.chain) for run in map(ledger.get, drafting))
        return paid < limits.usd_a_day, limits.open_drafts - drafts

    def ration(self, queue: list[tuple[Run, str]]) -> list[tuple[Run, str]]:
        """Less the runs of standing tasks that are over their caps. A draft's own repairs go on."""
        self.held = None
        if not any(run.chain and not run.card.pr for run, _ in queue):
            return queue
        (money, room), let, limits = self._for_tasks(), [], self._factory.config.task_limits
        for run, needs in queue:
            if run.chain and not run.card.pr and self._factory.ledger.settled(run.blockers):
                if not money:
                    self.held = (
                        f"Tasks wait until tomorrow: the ${limits.usd_a_day:g} of `task_limits` is spent."
                    )
                    continue
                if needs == Lane and (room := room - 1) < 0:
                    self.held = f"Tasks wait for a merge: `task_limits.open_drafts` is {limits.open_drafts}."
                    continue
            let.append((run, needs))
        return let

    def spent(self) -> str | None:
        if self.out_of_money():
            return f"the ${self._options.max_usd:g} of --max-usd is spent"
        return (
            f"the budget of {self._options.budget} is spent" if self.drafted >= self._options.budget else None
        )
