"""Submodules in a seat are plain files, taken from the person's own copies.

With no repository nested in the seat, there is none for a job to plant settings in.
"""

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from seats import files
from seats.git import Git, GitError

REMEDY = "Run `git submodule update --init --recursive` on the base branch."


def present(tree: Path) -> bool:
    return (tree / ".gitmodules").exists()


def fill(seat: Git, homes: Sequence[Path], commit: str) -> None:
    """`homes` are the person's worktrees, where a copy of each may be."""
    for place, pinned, module in _modules(seat, homes, commit):
        if module is None:
            continue
        if not _has(module, pinned):
            name = place.relative_to(seat.work_tree)
            raise GitError(f"the submodule {name} lacks commit {pinned[:7]}. {REMEDY}")
        module("read-tree", "--reset", "-u", pinned)
        for other in _others(module):
            files.remove(place / other)


def edited(seat: Git, homes: Sequence[Path], commit: str) -> list[str]:
    """The submodules with edits, which no commit of this repository can hold."""
    found = _modules(seat, homes, commit)
    return [
        str(place.relative_to(seat.work_tree)) for place, _, module in found if module and _differs(module)
    ]


def absent(seat: Git, homes: Sequence[Path], commit: str) -> list[str]:
    """The submodules that are empty here, because the person has not checked them out."""
    found = _modules(seat, homes, commit)
    return [str(place.relative_to(seat.work_tree)) for place, _, module in found if module is None]


def _differs(module: Git) -> bool:
    module.attempt("update-index", "-q", "--ignore-submodules", "--refresh")
    return bool(module.paths("diff-files", "-z", "--name-only", "--ignore-submodules=all") or _others(module))


def _has(module: Git, commit: str) -> bool:
    return module.attempt("cat-file", "-e", commit, ok=(0, 1, 128))[0] == 0


def _others(module: Git) -> list[str]:
    return module.paths("ls-files", "-z", "--others", "--exclude-standard")


def _modules(parent: Git, homes: Sequence[Path], commit: str) -> Iterator[tuple[Path, str, Git | None]]:
    """Parents first: each one's folder, its commit, and git on the person's copy if they have one."""
    if not present(parent.work_tree):
        return
    assert parent.index
    for entry in parent.paths("ls-tree", "-r", "-z", commit):
        (mode, _, pinned), path = entry.partition("\t")[0].split(), entry.partition("\t")[2]
        place = parent.work_tree / path if mode == "160000" else None
        if not (place and place.is_dir() and place.resolve() == place):
            continue
        theirs = [home / path for home in homes if (home / path / ".git").exists()]
        index = parent.index.with_name(f"index-{hashlib.sha256(bytes(place)).hexdigest()[:12]}")
        copies = [parent.but(git_dir=each / ".git", work_tree=place, index=index) for each in theirs]
        module = next((copy for copy in copies if copy is copies[-1] or _has(copy, pinned)), None)
        yield place, pinned, module
        if module:
            yield from _modules(module, theirs, pinned)
