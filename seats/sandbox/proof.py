"""Tries the sandbox out, on files and a socket that it plants and takes away again."""

import os
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from seats.sandbox.environment import environment
from seats.sandbox.policy import Policy
from seats.sandbox.sandbox import Sandbox
from seats.text import one_line

_TRIES = """
import os, socket, sys
for verb, path in zip(sys.argv[1::2], sys.argv[2::2]):
    try:
        if verb == "connect":
            os.chdir(os.path.dirname(path))
            socket.socket(socket.AF_UNIX).connect(os.path.basename(path))
        else:
            with open(path, verb) as file:
                file.write("changed") if verb == "w" else file.read()[0]
        print("yes")
    except (OSError, IndexError):
        print("no")
"""


def prove(sandbox: Sandbox, policy: Policy) -> list[tuple[bool, str]]:
    """Each promise, and whether it was seen to hold."""
    with ExitStack() as stack:

        def plant(parent: str | None) -> str:
            if parent:
                os.makedirs(parent, exist_ok=True)
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="alf-proof-", dir=parent))
            Path(folder, "file").write_text("planted")
            return f"{folder}/file"

        outside, secret = plant(None), plant(None)
        in_seat = "the seat is writable" if policy.writes else "the seat is read-only"
        tries = [
            ("w", plant(policy.seat), policy.writes, in_seat),
            ("w", plant(policy.private), True, "the seat's temp folder and caches are writable"),
            ("r", plant(policy.git_dir), True, "the repository is readable"),
            ("w", plant(policy.git_dir), False, "the repository's .git is not writable"),
            ("w", outside, False, "a file outside the seat is not writable"),
            ("r", secret, False, "a hidden file is not readable"),
        ]
        for folder in filter(os.path.isdir, policy.hidden):
            tries.append(("r", plant(folder), False, f"{folder} is not readable"))
        listener = stack.enter_context(socket.socket(socket.AF_UNIX))
        with suppress(OSError):  # the temp folder's path may be too long for a socket
            listener.bind(f"{outside}.s")
            listener.listen()
            tries.append(("connect", f"{outside}.s", False, "another program's Unix socket is out of reach"))

        # Both lie in a readable place, so that it is the rule in question that stops the job.
        readable = (*policy.readable, os.path.dirname(outside), os.path.dirname(secret))
        policy = replace(policy, readable=readable, hidden=(*policy.hidden, secret))
        # The paths go by the standard input, for what a command line names is made readable.
        words = [word for verb, path, _, _ in tries for word in (verb, path)]
        ran = subprocess.run(
            sandbox.confine(policy, [sys.executable, "-I", "-S", "-"]),
            input=f"import sys; sys.argv[1:] = {words!a}\n{_TRIES}",
            cwd=policy.seat,
            env=environment(policy),
            capture_output=True,
            text=True,
            errors="replace",
        )
    answers = ran.stdout.split()
    if len(answers) != len(tries):
        return [(False, f"a job starts in the sandbox: {one_line(ran.stderr)}")]
    return [((said == "yes") == may, what) for said, (_, _, may, what) in zip(answers, tries, strict=True)]
