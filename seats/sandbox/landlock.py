"""Linux without an install: the kernel's own rules on paths, and a broker for Unix sockets."""

import sys
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from seats.sandbox import kernel
from seats.sandbox.layout import layout
from seats.sandbox.policy import Policy
from seats.sandbox.sandbox import complaint
from seats.sandbox.settings import with_clean_git

_DEVICES = ("null", "zero", "full", "random", "urandom", "tty", "ptmx", "pts", "shm")
_SOURCE = str(Path(__file__).parents[2])
_START = f"import sys; sys.path.append({_SOURCE!a}); from seats.sandbox.launcher import main; main()"
# A connection that has to go through the broker, and to be refused by the kernel and not by the broker.
_CONNECTS = "import _socket, sys; sys.exit(_socket.socket(_socket.AF_UNIX).connect_ex(b'\\0\\0alf') != 111)"


def launcher(mode: str, *rules: str) -> list[str]:
    return [sys.executable, "-I", "-S", "-c", _START, mode, *rules, "--"]


class Landlock:
    name = "landlock"
    seals = True

    @cached_property
    def _mode(self) -> str:
        """A container's own rules often forbid what the broker does."""
        trial = [*launcher("broker", "read", "/"), sys.executable, "-I", "-S", "-c", _CONNECTS]
        return "no-sockets" if complaint(trial) else "broker"

    def obstacle(self) -> str | None:
        if kernel.landlock_version() < kernel.FIRST_TO_STOP_TRUNCATION:
            return "Landlock needs Linux 6.2 or later on x86-64 or ARM64, with `landlock` in its `lsm=` list"
        said = self._mode != "broker" and complaint(
            [*launcher(self._mode, "read", "/"), "/bin/sh", "-c", ":"]
        )
        return f"Landlock cannot start here: {said}" if said else None

    def confine(self, policy: Policy, argv: Sequence[str]) -> list[str]:
        table = layout(policy, argv)
        table.hide(["/dev"])
        table.rules |= {f"/dev/{name}": "write" for name in _DEVICES}
        rules = [word for path, access in table.ordered() for word in (access, path)]
        sockets = [word for path in table.socket_places() for word in ("socket", path)]
        return [
            *launcher(self._mode, "read", "/", *rules, *sockets),
            *with_clean_git(policy, table.copies, argv),
        ]

    def exposed(self, policy: Policy) -> list[str]:
        return list(policy.protected)

    def gaps(self) -> list[str]:
        gaps = [
            "A job can change an agent's settings and hooks, and its seat's .git. The audit puts them back.",
            "A job can change the modes and times of your files, though not what is in them.",
            "A job can list the names in hidden folders, and see your processes' command lines.",
            "A job shares /dev/shm and /dev/pts with you, so it can read and write your terminals.",
        ]
        if kernel.landlock_version() < kernel.FIRST_WITH_SCOPES:
            gaps.append("Before Linux 6.12, a job can signal your processes and reach abstract Unix sockets.")
        if self._mode != "broker":
            gaps.append("Unix sockets cannot be told apart here, so a job cannot use even its own.")
        return gaps
