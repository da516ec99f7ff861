"""Tells a throwaway repository, such as a project's own tests make, from one that matters."""

import os

MARK = ".alf-scratch"  # in a folder that is the job's own; tests often empty the environment


def is_scratch(path: str) -> bool:
    """A build may also clone what it needs into the seat."""
    seat = os.environ.get("ALF_WORKTREE")
    return bool(seat and os.path.realpath(path).startswith(os.path.realpath(seat) + "/")) or is_temporary(
        path
    )


def is_temporary(path: str) -> bool:
    path = os.path.realpath(path)
    while not os.path.exists(path):
        path = os.path.dirname(path)
    while not os.path.exists(os.path.join(path, MARK)):
        if os.path.ismount(path):  # what is mounted into the job's own /tmp is not the job's
            return False
        path = os.path.dirname(path)
    return True
