"""Noticing that a draft has reached the base branch, however the person merged it."""

from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache

from alf_tui.branches.work import Draft
from seats.repository import Repository

# Without context lines, a patch keeps its id when the lines around it have changed.
_PATCH = ("-p", "-U0", "--full-index", "--no-renames", "--no-color", "--no-ext-diff", "--no-textconv")


def merged(repository: Repository, tip: str, drafts: Mapping[str, Draft]) -> set[str]:
    """The keys of the drafts whose commit or patch is in `tip`'s history, or that would add nothing."""
    git, found = repository.git, set()
    histories: dict[str, tuple[set[str], set[str]]] = {}
    behind = {key: draft for key, draft in drafts.items() if not draft.base == tip != draft.sha}
    forks = _forks(repository, tip, {draft.sha for draft in behind.values()}) if behind else {}
    for key, draft in behind.items():
        fork = forks[draft.sha]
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
        if touched_paths.isdisjoint(_paths(repository, draft.base, draft.sha)):
            continue
        if _holds(repository, tip, ids, fork, draft.sha):
            # All that it stands on came with it, as when only the top of a stack is squashed.
            below = set(git("rev-list", f"{fork}..{draft.sha}").split())
            found |= {other for other, each in drafts.items() if each.sha in below}
        elif fork != draft.base and _holds(repository, tip, ids, draft.base, draft.sha):
            found.add(key)
    return found


def _forks(repository: Repository, tip: str, commits: Collection[str]) -> dict[str, str | None]:
    """Where each leaves `tip`'s history. One process answers for all that stand on a straight line."""
    asked = "".join(f"{commit}\n" for commit in (*commits, f"^{tip}"))
    listed = repository.git("rev-list", "--ignore-missing", "--parents", "--stdin", stdin=asked)
    parents = {commit: rest for commit, *rest in map(str.split, listed.splitlines())}
    forks = {}
    for commit in commits:
        at = commit
        while len(parents.get(at, ())) == 1:
            at = parents[at][0]
        forks[commit] = repository.fork(tip, commit) if at == commit or at in parents else at
    return forks


@lru_cache(maxsize=1000)
def _paths(repository: Repository, base: str, sha: str) -> Sequence[str]:
    return repository.changed(base, sha)


def _holds(repository: Repository, tip: str, ids: set[str], old: str, new: str) -> bool:
    if _ids(repository, repository.git("diff-tree", *_PATCH, old, new)) & ids:
        return True
    merge = repository.replay(old, new, tip)
    return not merge.conflicts and merge.tree == repository.tree(tip)


def _ids(repository: Repository, patches: str) -> set[str]:
    return {
        line.split()[0] for line in repository.git("patch-id", "--stable", stdin=patches + "\n").splitlines()
    }
