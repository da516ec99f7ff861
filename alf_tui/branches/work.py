"""A run's work in git: always one commit on one base, so there is never a history to squash."""

from pydantic import BaseModel

from alf_tui.project import folder_name
from seats.repository import OWN_REFS, Repository


class Base(BaseModel):
    """One stored commit gives the branch point, the commit count, the review diff and the draft's base."""

    name: str
    commit: str
    footing: dict[str, str] = {}  # what each blocker had to give when this was chosen
    under: list[str] = []  # the unmerged branches in it, in the order to merge them
    joined: bool = False  # whether `commit` is a join of them, on a branch of its own
    chosen: float = 0


class Draft(BaseModel):
    id: str
    url: str | None = None
    branch: str
    sha: str
    base: str  # the commit that `sha` was built on
    forge: str = "local"
    onto: str | None = None  # the base branch that the line last gave it
    closed: bool = False  # its pull request has ended short of the trunk, so the next is a new one
    adopted: bool = False  # the person's own branch, which the line never moves


class Work(BaseModel):
    base: Base | None = None
    head: str | None = None  # None until something has been written
    tree: str | None = None
    message: str = ""
    kept: str | None = None  # the last of the person's own commits; the work goes on top of it
    draft: Draft | None = None
    insisted: bool = False  # the person asked for this change, so it may go to a draft that is approved
    landed: str | None = None  # the base branch's tip when the work was seen there

    @property
    def on(self) -> Base:
        assert self.base, "the run has no base yet"
        return self.base

    @property
    def tip(self) -> str:
        return self.head or self.on.commit


def work_ref(key: str) -> str:
    return f"{OWN_REFS}/work/{folder_name(key)}"


def commit(repository: Repository, key: str, work: Work, tree: str, *, sign: bool = False) -> str:
    """Make `tree` the work's head, and keep it on the run's own ref."""
    parents, head = [work.on.commit], None
    if work.kept:
        # The person's commits are never rewritten: a newer base is merged in above them.
        parents = [work.kept] if repository.contains(work.kept, work.on.commit) else [work.kept, *parents]
        head = work.kept if len(parents) == 1 and repository.tree(work.kept) == tree else None
    head = head or repository.commit(tree, parents, work.message or key, sign=sign)
    repository.move(work_ref(key), head)
    work.head, work.tree = head, tree
    return head


def keep(repository: Repository, key: str, work: Work, theirs: str) -> None:
    """Go on from the person's commit."""
    repository.move(work_ref(key), theirs)
    work.kept = work.head = theirs
    work.tree = repository.tree(theirs)
