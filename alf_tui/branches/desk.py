"""A desk: the worktree in which the person takes a parked run over."""

from pathlib import Path

from alf_tui.branches.trunk import Trunk
from alf_tui.config.load import load
from alf_tui.errors import UsageError
from alf_tui.project import Project, folder_name
from alf_tui.store.board import Row
from seats.git import GitError
from seats.repository import Repository
from seats.seat import Seat

_UNBUILT = "unbuilt"


def desk_name(key: str) -> str:
    return "Desk-" + folder_name(key).replace("+", "-").replace("%", "_")


class Desk:
    """Its own seat, since a parked run holds none and the lanes go on."""

    def __init__(self, project: Project, row: Row) -> None:
        self._project, self._row = project, row
        self._repository = Repository(project.checkout, project.git_dir)
        self._seat = Seat(self._repository, project.state, desk_name(row.key), writes=True)

    def open(self) -> Path:
        """At the saved work. Opened again, it is as the person left it."""
        seat, repository = self._seat, self._repository
        token = self._row.card.sha or _UNBUILT
        try:
            if seat.memory.token != token or not seat.path.is_dir():
                start = self._row.card.sha or Trunk(repository, load(self._project).base).tip()
                seat.switch(start, self._row.key)
                seat.memory.token = token
                seat.remember()
        except GitError as error:
            raise UsageError(f"No worktree can be made for {self._row.key}: {error}") from None
        return seat.path

    def hand_back(self) -> str:
        return _hand_back(self._seat, self._row.key)


def left_at_desk(repository: Repository, project: Project, key: str, sha: str | None) -> str | None:
    """What the person has made of this very work at its desk, and has not handed back."""
    seat = Seat(repository, project.state, desk_name(key), writes=True)
    if seat.memory.token != (sha or _UNBUILT) or not seat.path.is_dir():
        return None
    opened = sha or seat.memory.commit
    head = _hand_back(seat, key)
    return None if head == opened else head


def _hand_back(seat: Seat, key: str) -> str:
    """The person's last commit, with whatever they left uncommitted as one more."""
    repository = seat.repository
    try:
        head = seat.head() or str(seat.memory.commit)
        tree, _ = seat.snapshot(head)
        if tree != repository.tree(head):
            head = repository.commit(tree, [head], f"Work on {key} by hand")
        repository.rescue(head)
        seat.rest(head)
    except GitError as error:
        raise UsageError(f"The work in {seat.path} cannot be committed: {error}") from None
    return head
