"""The workflows that the engine has. The person's own come and go while it runs."""

from collections.abc import Iterable, Iterator, Mapping

from pydantic import ConfigDict

from alf_tui.engine.data import Data
from alf_tui.engine.workflow import Code, End, Step, Workflow
from alf_tui.store.runs import Run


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

    def __getitem__(self, name: str) -> Workflow:
        return self._workflows[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._workflows)

    def __len__(self) -> int:
        return len(self._workflows)
