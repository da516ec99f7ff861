"""The local forge: a draft is a branch and a Markdown body, and nothing is pushed."""

import shlex
from collections.abc import Collection, Sequence

from alf_tui.branches.trunk import Trunk
from alf_tui.errors import UsageError
from alf_tui.forges.forge import CiCheck, Listed, Opened, Proposal, Pull, Seen, Thread
from alf_tui.store import notes
from alf_tui.store.database import Store
from seats.git import GitError
from seats.repository import Repository

_NAMED = 50  # past this many, listing every branch is the shorter command


def local_heads(repository: Repository, branches: Sequence[str]) -> dict[str, str]:
    refs = {f"refs/heads/{branch}": branch for branch in branches}
    found = repository.refs(*(refs if len(refs) <= _NAMED else ["refs/heads"])) if refs else {}
    return {branch: found[ref] for ref, branch in refs.items() if ref in found}


class LocalForge:
    """A draft's id is its branch."""

    name = "local"
    hosted = False

    def __init__(self, repository: Repository, trunk: Trunk, store: Store) -> None:
        self._repository, self._trunk, self._store = repository, trunk, store
        self._looked: tuple[object, dict[str, Seen]] = None, {}

    def heads(self, branches: Sequence[str]) -> dict[str, str]:
        return local_heads(self._repository, branches)

    def place(self, branch: str, sha: str, expect: str | None) -> None:
        if expect and (place := self._repository.checked_out().get(f"refs/heads/{branch}")):
            raise UsageError(
                f"{branch} is checked out, so it cannot be moved\nSwitch branches in {place}, then unpark."
            )
        try:
            self._repository.move(f"refs/heads/{branch}", sha, expect=expect or "")
        except GitError as error:
            if "exists; cannot create" not in str(error) and "bad name" not in str(error):
                raise
            remedy = "Rename the branch that is in the way, or set `templates.branch`. Then unpark."
            raise UsageError(f"The branch {branch} cannot be made\n{error}\n{remedy}") from None

    def open(self, proposal: Proposal) -> Opened:
        if self.heads([proposal.branch]).get(proposal.branch) != proposal.sha:
            raise UsageError(f"The draft {proposal.branch} does not read back as it was published")
        trunk, branch = shlex.quote(proposal.trunk), shlex.quote(proposal.branch)
        return Opened(proposal.branch, None, f"git switch {trunk} && git merge {branch}")

    def look(self, ids: Sequence[str], *, fresh: bool = False) -> dict[str, Seen]:
        repository = self._repository
        stamp = repository.refs_stamp(), repository.checkouts_stamp(), notes.stamp(self._store), tuple(ids)
        if not fresh and stamp == (looked := self._looked)[0]:
            return looked[1]
        heads, places, seen = self.heads(ids), repository.checked_out() if ids else {}, {}
        for branch in ids:
            place = places.get(f"refs/heads/{branch}")
            threads = [
                Thread(note.id, note.id, "the person", False, note.text, note.file, note.line)
                for note in notes.of(self._store, branch)
                if not note.replies
            ]
            hold = f"is checked out in {place}" if place else None
            seen[branch] = Seen(
                "open" if branch in heads else "closed", heads.get(branch), None, hold, threads
            )
        self._looked = stamp, seen
        return seen

    def log(self, draft_id: str, check: CiCheck) -> str:
        raise UsageError("The local forge has no CI.")

    def reply(self, draft_id: str, thread: Thread, text: str, *, key: str, resolve: bool = False) -> None:
        notes.reply(self._store, draft_id, thread.id, key, text)

    def comment(self, pull_id: str, text: str, *, key: str, verbatim: bool = False) -> None:
        """There is nowhere to put one but the run's artefacts, where it is already."""

    def pull(self, name: str) -> Pull:
        if not (head := self.heads([name]).get(name)):
            raise UsageError(f"There is no branch {name}. On the local forge, a pull request is a branch.")
        title, _, body = self._repository.git("show", "-s", "--format=%B", head).partition("\n")
        return Pull(name, None, title, body.strip(), head, self._trunk.name, self._trunk.tip(), name)

    def pulls(self) -> Sequence[Listed]:
        return ()

    def label(self, pull_id: str, add: Collection[str] = (), remove: Collection[str] = ()) -> None:
        """A branch has none."""
