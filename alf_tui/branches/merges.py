"""Noticing that a draft has reached the base branch, however the person merged it."""

from collections.abc import Mapping

from alf_tui.branches.work import Draft
from seats.repository import Repository

# Without context lines, a patch keeps its id when the lines around it have changed.
_PATCH = ("-p", "-U0", "--full-index", "--no-renames", "--no-color", "--no-ext-diff", "--no-textconv")


def merged(repository: Repository, tip: str, drafts: Mapping[str, Draft]) -> set[str]:
    """The keys of the drafts whose commit or patch is in `tip`'s history, or that would add nothing."""
    git, found = repository.git, set()
    histories: dict[str, tuple[set[str], set[str]]] = {}
    for key, draft in drafts.items():
        fork = None if draft.base == tip != draft.sha else repository.fork(tip, draft.sha)
        if fork == draft.sha:
            found.add(key)
        if fork is None or fork in (tip, draft.sha):
            continue
        if fork not in histories:
            commits = git("rev-list", "--no-merges", f"{fork}..{tip}") + "\n"
            touched = git.attempt("diff-tree", "--stdin", "-r", "-z", "--name-only", stdin=commits)[1]
            patches = git("diff-tree", "--stdin", *_PATCH, stdin=commits)
            histories[fork] = set(touched.split("\0")), _ids(repository, patches)
        touched_paths, ids = histories[fork]
        if touched_paths.isdisjoint(repository.changed(draft.base, draft.sha)):
            continue
        if _holds(repository, tip, ids, fork, draft.sha):
            # All that it stands on came with it, as when only the top of a stack is squashed.
            below = set(git("rev-list", f"{fork}..{draft.sha}").split())
            found |= {other for other, each in drafts.items() if each.sha in below}
        elif fork != draft.base and _holds(repository, tip, ids, draft.base, draft.sha):
            found.add(key)
    return found


def _holds(repository: Repository, tip: str, ids: set[str], old: str, new: str) -> bool:
    if _ids(repository, repository.git("diff-tree", *_PATCH, old, new)) & ids:
        return True
    merge = repository.replay(old, new, tip)
    return not merge.conflicts and merge.tree == repository.tree(tip)


def _ids(repository: Repository, patches: str) -> set[str]:
    return {
        line.split()[0] for line in repository.git("patch-id", "--stable", stdin=patches + "\n").splitlines()
    }
