"""A checkout and the line's folders, laid out as the engine lays them out."""

import os
import socket
import subprocess
from contextlib import chdir
from dataclasses import replace
from pathlib import Path

from seats.guard.install import install
from seats.sandbox.choose import NoSandbox, choose
from seats.sandbox.environment import environment
from seats.sandbox.policy import Policy
from tests.support.machine import missing

LINUX = ["bubblewrap", "landlock"]
DUMMY = "dummy-credential-7f3a"


def sandbox_called(name):
    try:
        return choose(name)
    except NoSandbox as error:
        return missing(str(error))


def plant(path, text=DUMMY):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def git(folder, *args):
    command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.test", *map(str, args)]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def listen(path):
    """By its whole path where that fits in a socket's address, as servers do."""
    path.parent.mkdir(parents=True, exist_ok=True)
    listener = socket.socket(socket.AF_UNIX)
    with chdir(path.parent):
        listener.bind(str(path) if len(bytes(path)) < 108 else path.name)
    listener.listen()
    return listener


class Place:
    def __init__(self, root, sandbox):
        self.root, self.sandbox = Path(root), sandbox
        self.checkout, self.remote, self.state = root / "check out", root / "remote.git", root / "state"
        self.seat, self.private = self.state / "seats/Developer", self.state / "private/Developer"
        plant(self.checkout / "a.txt", "first\n")
        git(root, "init", "-q", "--bare", self.remote)
        git(self.checkout, "init", "-qb", "main")
        git(self.checkout, "add", ".")
        git(self.checkout, "commit", "-qm", "First")
        git(self.checkout, "remote", "add", "origin", self.remote)
        git(self.checkout, "worktree", "add", "-q", "--detach", self.seat)
        self.guard = install(self.state / "guard")
        self.refusals = self.private / "refusals"
        self.policy = Policy(
            seat=str(self.seat),
            writes=True,
            private=str(self.private),
            git_dir=str(self.checkout / ".git"),
            checkout=str(self.checkout),
            readable=(str(self.state / "guard"),),
            hidden=(str(self.state),),
        )

    def allow(self, **fields):
        """Add paths to the policy's lists."""
        added = {name: (*getattr(self.policy, name), *map(str, paths)) for name, paths in fields.items()}
        self.policy = replace(self.policy, **added)

    def environment(self, shims=False):
        env = environment(self.policy) | {"ALF_REFUSALS": str(self.refusals)}
        return env | {"PATH": f"{self.guard.shims}{os.pathsep}{env['PATH']}"} if shims else env

    def start(self, argv, shims=False, **more):
        env = self.environment(shims)
        return subprocess.Popen(
            self.sandbox.confine(self.policy, list(map(str, argv))),
            **{"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, **more},
            cwd=self.seat,
            env=env,
            text=True,
        )

    def run(self, argv, stdin="", shims=False):
        with self.start(argv, shims) as process:
            output = process.communicate(stdin)[0]
        return subprocess.CompletedProcess(argv, process.returncode, output)

    def sh(self, script, shims=False):
        """By the standard input, since a path on the command line is made readable."""
        return self.run(["/bin/sh", "-s"], script, shims)

    def ok(self, script, shims=False):
        done = self.sh(f"set -e\n{script}", shims)
        assert done.returncode == 0, done.stdout
        return done.stdout
