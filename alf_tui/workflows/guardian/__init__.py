"""The Guardian: it judges what is said on waiting drafts, five to an agent start. It edits nothing."""

import os
from collections.abc import Iterator
from pathlib import Path

from alf_tui.engine.agent import Agent
from alf_tui.engine.factory import Factory
from alf_tui.engine.workflow import Code, End, Start, Step, Workflow
from alf_tui.store.runs import Flag, Status
from alf_tui.store.signals import Signal
from alf_tui.workflows.guardian import question, sweeping
from alf_tui.workflows.guardian.data import NAME, Sweep, Verdicts
from alf_tui.workflows.guardian.threads import due

SEAT = "Guardian"
_JUDGE = Agent(
    "guardian", "sweep.md", Verdicts, sweeping.judged, [sweeping.one_each], sweeping.brief, bare=True
)

WORKFLOW = Workflow(
    NAME,
    Sweep,
    [
        Step(
            "gather",
            Code(sweeping.gather),
            {"found": "sweep", "nothing": End("nothing to sweep")},
            needs=SEAT,
            says="reading threads",
        ),
        Step(
            "sweep",
            _JUDGE,
            {"judged": "tell"},
            needs=SEAT,
            says=lambda data: f"{len(data.items)} thread{'s' * (len(data.items) > 1)}",
            ahead="reply and fix",
        ),
        Step("tell", Code(sweeping.tell), {"told": End("swept")}, needs=SEAT, says="replying"),
    ],
    flag=Flag.SWEEP,
    prompts=[Path(__file__).parent],
)


class ThreadWatcher:
    """Starts a sweep when a draft of a started target has something new on it."""

    def __init__(self, factory: Factory) -> None:
        self._factory = factory

    def __call__(self) -> Iterator[Start | Signal]:
        factory, ledger = self._factory, self._factory.ledger
        for run in ledger.of(question.WORKFLOW.name):
            if run.status is Status.WAITING and run.data["owner"] not in ledger.open_drafts:
                yield Signal("cancel", run.key, version=run.version)
        targets = None if (tended := factory.tended()) is None else sorted(tended)
        # One that is parked has its threads to itself, and holds up no others.
        sweeps = [run for run in ledger.of(NAME) if run.status is not Status.ENDED]
        if (
            targets != []
            and not any(run.step == "gather" or not run.reason for run in sweeps)
            and due(factory, targets)
        ):
            yield Start(NAME, f"{NAME}/s-{os.urandom(2).hex()}", Sweep(targets=targets))


WATCHERS = (ThreadWatcher,)
