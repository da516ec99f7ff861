"""The retro: the board suggests one, and an agent proposes changes to the prompts or checks as a draft."""

from alf_tui.engine.context import Context
from alf_tui.engine.data import Data
from alf_tui.engine.factory import Factory
from alf_tui.engine.triggers import PullMerged
from alf_tui.engine.workflow import Code, End, Result, Step, Workflow
from alf_tui.store import leaks
from alf_tui.workflows.retro.proposing import proposal


class Retro(Data):
    title: str = "Retro"


def trace(context: Context[Retro]) -> Result | str:
    """One merged draft, if the run has that for its subject, and else the tickets that were most trouble."""
    factory, pull = context.factory, context.data.subject
    if pull:
        keys = [run.key for run in factory.ledger.of() if pull in (run.card.pr, run.key)]
        return (
            Result("traced", starts=[proposal(factory, f"{context.key}-changes", keys)])
            if keys
            else "needless"
        )
    if leaks.why_not_propose(factory.store):
        return "needless"
    start = proposal(factory, f"{context.key}-changes", leaks.troubled(factory.store))
    leaks.held(factory.store)
    return Result("traced", starts=[start])


class RetroWatcher:
    def __init__(self, factory: Factory) -> None:
        self._store = factory.store

    def __call__(self) -> list[str]:
        return [said] if (said := leaks.suggestion(self._store)) else []


_ENDS = {"traced": End("traced, and given to an agent"), "needless": End("nothing new to propose")}
# It needs a seat only so that, of two that are asked for at once, the second sees the first's chore.
_TRACE = Step("trace", Code(trace), _ENDS, needs="Retro", says="tracing leaks")
WORKFLOW = Workflow("retro", Retro, [_TRACE], when=[PullMerged(by="line")], every=10, subject="")
WATCHERS = (RetroWatcher,)
