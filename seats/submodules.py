"""Submodules in a seat are plain files, taken from the person's own copies.

With no repository nested in the seat, there is none for a job to plant settings in.
"""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from seats import files
from seats.git import Git, GitError


def fill(seat: Git, checkout: Path, commit: str) -> None:
    for module, pinned in _modules(seat, checkout, commit):
        if module.attempt("cat-file", "-e", pinned, ok=(0, 1, 128))[0]:
            place = module.work_tree.relative_to(seat.work_tree)
            raise GitError(
                f"the submodule {place} lacks commit {pinned[:7]}."
                " Run `git submodule update --recursive` on the base branch."
            )
        module("read-tree", "--reset", "-u", pinned)
        for path in _others(module):
            files.remove(module.work_tree / path)


def edited(seat: Git, checkout: Path, commit: str) -> list[str]:
    """The submodules with edits, which no commit of this repository can hold."""
    found = []
    for module, _ in _modules(seat, checkout, commit):
        module.attempt("update-index", "-q", "--ignore-submodules", "--refresh")
        if module.paths("diff-files", "-z", "--name-only", "--ignore-submodules=all") or _others(module):
            found.append(str(module.work_tree.relative_to(seat.work_tree)))
    return found


def _others(module: Git) -> list[str]:
    return module.paths("ls-files", "-z", "--others", "--exclude-standard")


def _modules(parent: Git, checkout: Path, commit: str) -> Iterator[tuple[Git, str]]:
    """Parents first. One that the person has not checked out stays empty here too."""
    if not (checkout / ".gitmodules").exists():
        return
    assert parent.index
    for entry in parent.paths("ls-tree", "-r", "-z", commit):
        (mode, _, pinned), path = entry.partition("\t")[0].split(), entry.partition("\t")[2]
        theirs, ours = checkout / path, parent.work_tree / path
        if mode == "160000" and (theirs / ".git").exists() and ours.is_dir() and ours.resolve() == ours:
            index = parent.index.with_name(f"index-{hashlib.sha256(bytes(ours)).hexdigest()[:12]}")
            module = parent.but(git_dir=theirs / ".git", work_tree=ours, index=index)
            yield module, pinned
            yield from _modules(module, theirs, pinned)
