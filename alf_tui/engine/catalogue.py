"""The workflows that the engine has. The person's own come and go while it runs."""

from collections.abc import Iterable, Iterator, Mapping

from pydantic import ConfigDict

from alf_tui.engine import moves
from alf_tui.engine.data import Data
from alf_tui.engine.workflow import Code, End, Step, Workflow
from alf_tui.store.runs import Run, Status
from alf_tui.store.signals import Signal


class _Kept(Data):
    model_config = ConfigDict(extra="allow")


# Stands in for a workflow that has changed or gone: enough to park a run or cancel it, with its data whole.
GONE = Workflow("gone", _Kept, [Step("gone", Code(lambda context: "gone"), {"gone": End()})])


class Catalogue(Mapping[str, Workflow]):
    def __init__(self) -> None:
        self._workflows: dict[str, Workflow] = {}
        self._settled = self._workflows
        self.changes = 0

    def replace(self, workflows: Iterable[Workflow]) -> None:
        """From any thread."""
        self._workflows = {workflow.name: workflow for workflow in workflows}

    def settle(self) -> None:
        """For the engine: what `of` says holds until its next call of this."""
        if self._settled is not self._workflows:
            self._settled, self.changes = self._workflows, self.changes + 1

    def of(self, run: Run) -> Workflow:
        """The very edition that the run is on."""
        workflow = self._settled.get(run.workflow)
        return workflow if workflow and workflow.edition == run.data.get("edition", "") else GONE

    def outdate(self, run: Run) -> moves.Move | None:
        """The park that is due, if the run's workflow has changed under it."""
        parked = run.reason and run.reason.code == moves.OUTDATED
        own = run.data.get("edition") and run.status is not Status.ENDED
        due = own and self.of(run) is GONE and not parked
        return moves.outdate(GONE, run, run.workflow in self) if due else None

    def renew(self, run: Run, signal: Signal, now: float) -> moves.Move | str:
        """Unpark a run onto its workflow as that is now. Text is a refusal."""
        if not (run.reason and (workflow := self.get(run.workflow))):
            return f"the workflow of {run.key} is gone, or not trusted as it is now"
        try:
            return moves.receive(workflow, moves.renew(workflow, run), signal, now)
        except ValueError:
            return f"the data of {run.key} does not fit its workflow as it is now, so cancel it"

    def __getitem__(self, name: str) -> Workflow:
        return self._workflows[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._workflows)

    def __len__(self) -> int:
        return len(self._workflows)
