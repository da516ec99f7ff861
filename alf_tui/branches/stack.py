"""Stacking: the base that holds all of a ticket's blockers, and moving work onto it."""

import time
from collections.abc import Mapping
from dataclasses import dataclass

from alf_tui.branches.merges import merged
from alf_tui.branches.trunk import Trunk
from alf_tui.branches.work import Base, Work
from seats.repository import OWN_REFS, Merge, Repository

LANDED = "landed"


@dataclass(frozen=True)
class Clash:
    """Blockers that cannot be joined."""

    branches: list[str]
    conflicts: list[str]


def footing(blockers: Mapping[str, Work]) -> dict[str, str]:
    """Differs whenever a base chosen for these blockers would."""
    return {
        key: work.draft.sha if work.draft and not work.landed else LANDED for key, work in blockers.items()
    }


def choose(
    repository: Repository, trunk: Trunk, blockers: Mapping[str, Work], *, current: bool = False
) -> Base | Clash:
    """An unmerged blocker's branch, else the trunk; where no one branch has them all, a join of them.

    With `current` it holds the trunk as it is now, however old the branches are.
    """
    unmerged = [work for work in blockers.values() if work.draft and not _on_trunk(repository, trunk, work)]
    tips = {work.draft.sha: work.draft.branch for work in unmerged if work.draft}
    under = [name for work in unmerged if work.draft for name in (*work.on.under, work.draft.branch)]
    landed = {work.landed for work in blockers.values() if work.landed and work not in unmerged}
    if (
        current
        or not tips
        or not all(any(repository.contains(tip, commit) for tip in tips) for commit in landed)
    ):
        tips = {trunk.tip(): trunk.name} | tips
    if len(tips) > 1:
        needed = repository.git("merge-base", "--independent", *tips).split()
        tips = {tip: name for tip, name in tips.items() if tip in needed}
    (commit, name), *others = tips.items()
    for other, _ in others:
        merge = repository.merge(commit, other)
        if merge.conflicts:
            return Clash(list(tips.values()), list(merge.conflicts))
        commit, name = _join(repository, merge.tree, [commit, other], list(tips.values())), "a join"
    order = list(dict.fromkeys(under))
    return Base(
        name=name,
        commit=commit,
        footing=footing(blockers),
        under=order,
        joined=bool(others),
        chosen=time.time(),
    )


def _on_trunk(repository: Repository, trunk: Trunk, work: Work) -> bool:
    """What was merged may have been reset away since, or be on origin alone."""
    if not (work.landed and work.draft):
        return False
    tip = trunk.tip()
    return repository.fork(tip, work.landed) == work.landed or bool(merged(repository, tip, {"": work.draft}))


def _join(repository: Repository, tree: str, parents: list[str], names: list[str]) -> str:
    # Dated by its parents, so that joining the same commits again gives the same commit.
    date = max(repository.git("show", "-s", "--format=%ct", *parents).split(), key=int) + " +0000"
    git = repository.git.but(env={"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date})
    options = [word for parent in parents for word in ("-p", parent)]
    message = f"Join {', '.join(names)}\n"
    joined = git("commit-tree", *options, tree, stdin=message)
    if not repository.signs():
        return joined
    ref = f"{OWN_REFS}/signed/{joined}"  # a signature may differ each time, so the first one is kept
    with repository.lock:
        if not (signed := repository.resolve(ref)):
            repository.move(ref, signed := git("commit-tree", "-S", *options, tree, stdin=message))
    return signed


def restack(repository: Repository, work: Work, base: Base) -> Merge:
    """The work's own change, and nothing of its old base, on a new one."""
    assert work.tree
    if work.kept and repository.contains(work.kept, base.commit):
        return Merge(work.tree, [])  # the person has already brought it in
    return repository.replay(work.on.commit, work.tree, base.commit)
