"""The forge protocol: where drafts are opened. It has no way to merge, approve or mark ready."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class Proposal:
    branch: str  # a local branch that is already at `sha`
    sha: str
    base: str
    trunk: str  # the repository's base branch
    under: Sequence[str]  # the drafts to merge before this one
    title: str
    body: str


@dataclass(frozen=True)
class Opened:
    id: str
    url: str | None
    merge: str  # the command with which the person would merge it


class Forge(Protocol):
    def open(self, proposal: Proposal) -> Opened:
        """Open the branch's draft, or bring it up to date. Safe to repeat."""

    def heads(self, branches: Sequence[str]) -> dict[str, str]:
        """The commit of each of these branches that still exists."""
