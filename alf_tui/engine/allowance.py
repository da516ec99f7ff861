"""What one call of the engine may still draft and spend."""

from alf_tui.engine.factory import Factory
from alf_tui.engine.options import Options
from alf_tui.store import jobs


class Allowance:
    def __init__(self, factory: Factory, options: Options) -> None:
        self._factory, self._options = factory, options
        self.opened = 0  # the drafts of this call

    @property
    def drafted(self) -> int:
        return len(self._factory.ledger.open_drafts) if self._options.count_open else self.opened

    def out_of_money(self) -> bool:
        limit = self._options.max_usd
        return limit is not None and jobs.spent(self._factory.store, since=self._factory.started) >= limit

    def spent(self) -> str | None:
        if self.out_of_money():
            return f"the ${self._options.max_usd:g} of --max-usd is spent"
        return (
            f"the budget of {self._options.budget} is spent" if self.drafted >= self._options.budget else None
        )
