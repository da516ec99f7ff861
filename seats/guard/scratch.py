"""Tells a throwaway repository, such as a project's own tests make, from one that matters."""

import os

MARK = ".alf-scratch"  # in a folder that is the job's own; tests often empty the environment


def is_scratch(path: str) -> bool:
    path = os.path.realpath(path)
    seat = os.environ.get("ALF_WORKTREE")
    if seat and path.startswith(os.path.realpath(seat) + "/"):
        return True
    while not os.path.exists(path):
        path = os.path.dirname(path)
    while not os.path.exists(os.path.join(path, MARK)):
        if os.path.ismount(path):  # what is mounted into the job's own /tmp is not the job's
            return False
        path = os.path.dirname(path)
    return True
