"""Bringing a worktree's files and index to another commit, by the quickest way that is certain."""

import unicodedata
from collections.abc import Sequence
from pathlib import PurePosixPath

from seats.git import Git

_LARGE_INDEX = 100_000  # bytes, or some 1,500 files; below it a second process costs more than it saves
_FEW = 50  # paths; git matches each against the whole index
_PLAIN = {"000000", "100644", "100755"}  # the modes of no file, a file and a program


def reset(git: Git, commit: str) -> None:
    """From any state. It looks at every file."""
    git("read-tree", "--reset", "-u", commit)


def advance(git: Git, old: str, new: str) -> None:
    """From exactly `old`. It touches only the files that differ."""
    if old == new:
        return
    if git.index and git.index.stat().st_size > _LARGE_INDEX and (paths := _few_files(git, old, new)):
        # Unlike a merge of two trees, this does not walk them, which halves the time.
        failed = git.attempt("restore", "-qSW", f"--source={new}", "--", *paths, ok=(0, 1, 128))[0]
    else:
        failed = git.attempt("read-tree", "-mu", old, new, ok=(0, 128))[0]
    if failed:
        reset(git, new)


def _few_files(git: Git, old: str, new: str) -> Sequence[str]:
    """The paths that differ, if each can be written without regard to the others."""
    fields = git.paths("diff-tree", "-r", "-z", old, new)
    paths, modes = fields[1::2], {mode for line in fields[::2] for mode in line[1:].split()[:2]}
    if len(paths) > _FEW or not modes <= _PLAIN:
        return ()
    # Some file systems take two names for one, and a file may give way to a folder.
    places = {PurePosixPath(unicodedata.normalize("NFD", path).casefold()) for path in paths}
    entangled = any(
        place.name == ".gitattributes" or not places.isdisjoint(place.parents) for place in places
    )
    return () if entangled or len(places) < len(paths) else paths
