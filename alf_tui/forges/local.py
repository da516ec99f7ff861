"""The local forge: a draft is a branch and a Markdown body, and nothing is pushed."""

import shlex
from collections.abc import Sequence

from alf_tui.forges.forge import Opened, Proposal
from seats.repository import Repository

_NAMED = 50  # past this many, listing every branch is the shorter command


class LocalForge:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository

    def open(self, proposal: Proposal) -> Opened:
        trunk, branch = shlex.quote(proposal.trunk), shlex.quote(proposal.branch)
        return Opened(proposal.branch, None, f"git switch {trunk} && git merge {branch}")

    def heads(self, branches: Sequence[str]) -> dict[str, str]:
        refs = {f"refs/heads/{branch}": branch for branch in branches}
        found = self._repository.refs(*(refs if 0 < len(refs) <= _NAMED else ["refs/heads"]))
        return {branch: found[ref] for ref, branch in refs.items() if ref in found}
