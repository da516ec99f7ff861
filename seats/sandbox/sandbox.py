"""The seam between a job and whatever confines it."""

import os
import subprocess
from collections.abc import Sequence
from typing import Protocol

from seats.sandbox.policy import Policy
from seats.text import one_line


class Sandbox(Protocol):
    name: str
    seals: bool

    def obstacle(self) -> str | None:
        """Why it does not work on this machine, with the remedy."""

    def confine(self, policy: Policy, argv: Sequence[str]) -> list[str]:
        """The command line that runs `argv` inside it. Ask just before the job starts."""

    def exposed(self, policy: Policy) -> list[str]:
        """The protected paths that it cannot hold, for the audit. A change to the others is the person's."""

    def gaps(self) -> list[str]:
        """What it cannot enforce on this machine."""


def complaint(argv: Sequence[str]) -> str | None:
    """What a trial run said, if it failed."""
    tried = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, cwd="/")
    return (one_line(os.fsdecode(tried.stderr)) or "it failed") if tried.returncode else None


class Off:
    name = "off"
    seals = False

    def obstacle(self) -> str | None:
        return None

    def confine(self, policy: Policy, argv: Sequence[str]) -> list[str]:
        return list(argv)

    def exposed(self, policy: Policy) -> list[str]:
        return list(policy.protected)

    def gaps(self) -> list[str]:
        return ["The sandbox is off: a job can read and write whatever you can, your credentials included."]
