"""What is slow to import or to do. A lazy import loads in the thread that first uses it."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Protocol

from alf_tui.engine.options import Options
from alf_tui.errors import UsageError
from alf_tui.project import Project
from alf_tui.store.board import Row
from alf_tui.store.database import Store
from screens.client import Desk, Node, Preview, Survey, Tasks
lazy from alf_tui.branches import desk
lazy from alf_tui.branches.work import Work
lazy from alf_tui.config.found import survey
lazy from alf_tui.config.load import load
lazy from alf_tui.engine import factory
lazy from alf_tui.forges.targets import open_target, suggest
lazy from alf_tui.workflows import vetting
lazy from alf_tui.workflows.line import open_engine, survey_tasks
lazy from alf_tui.workflows.preview import settings
lazy from alf_tui.workflows.verify import milestone
lazy from seats.git import GitError
lazy from seats.repository import Repository

_DIFF_MB = 16


class Engine(Protocol):
    def run(self) -> object: ...

    def stop(self, workers: bool) -> None: ...


class Parts:
    """The factory, as far as screens need more of it than the store."""

    def __init__(self, project: Project) -> None:
        self._project = project

    def engine(self, options: Options) -> Engine:
        return open_engine(self._project, options)

    def survey(self) -> Survey:
        return survey(self._project)

    def targets(self) -> Sequence[str]:
        return suggest(self._project)

    def preview(self, target: str) -> Preview:
        tracker = open_target(target, self._project.checkout)
        listing = tracker.read()
        tickets = [
            Node(
                each.id,
                each.title,
                each.blocked_by,
                each.done,
                [problem.message for problem in each.problems],
            )
            for each in listing.tickets
        ]
        return Preview(tracker.target, tracker.name, tickets, listing.plan is not None)

    def absolute(self, target: str) -> str:
        """A target from the command line, as an engine in another folder has to be told it."""
        return open_target(target, Path.cwd()).target

    def desk(self, row: Row) -> Desk:
        return desk.Desk(self._project, row)

    def saved_work(self, key: str) -> str:
        with closing(Store(self._project)) as store:
            [(stored,)] = store.query("SELECT json_extract(data, '$.work') FROM runs WHERE key = ?", key)
        work, repository = (
            Work.model_validate_json(stored or "{}"),
            Repository(self._project.checkout, self._project.git_dir),
        )
        try:
            diff = repository.patch(work.base.commit, work.tip, _DIFF_MB << 20) if work.base else ""
        except GitError as error:
            raise UsageError(f"The saved work of {key} cannot be read: {error}") from None
        if diff is None:
            raise UsageError(
                f"The diff is over {_DIFF_MB} MB. Read it with `git diff {work.on.commit} {work.tip}`."
            )
        return diff

    def tasks(self) -> Tasks:
        return survey_tasks(self._project)

    def find_pull(self, name: str) -> None:
        vetting.pull(self._project, name)

    def find_branch(self, name: str) -> None:
        vetting.branch(self._project, name)

    def find_preview(self) -> None:
        settings(load(self._project).preview)

    def verify(self, key: str) -> str:
        own = factory.Factory(self._project)
        return milestone.ask(own, milestone.target_of(own, key))
