"""The forge protocol: where drafts are opened. It has no way to merge, approve or mark ready."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol


@dataclass(frozen=True)
class Proposal:
    branch: str  # already placed at `sha`
    sha: str
    base: str
    trunk: str  # the repository's base branch
    title: str
    body: str
    issue: str | None = None  # its ticket's number, if that is an issue of this forge
    was_on: str | None = None  # its last `base`. While that stays, so does a base that the person has chosen


@dataclass(frozen=True)
class Opened:
    id: str
    url: str | None
    merge: str  # the command with which the person would merge it, or its page


@dataclass(frozen=True)
class Thread:
    """Something said about a draft that is owed a reply: at a line, in a review, or in a comment."""

    id: str
    last: str  # names its latest trusted comment that is not the line's own
    author: str  # who began it
    bot: bool  # whether only bots have spoken in it
    text: str  # its trusted comments and the line's replies, in order, each under its author's name
    file: str | None = None
    line: int | None = None


@dataclass(frozen=True)
class CiCheck:
    name: str
    state: Literal["passed", "failed", "pending"]  # one that was skipped is left out
    url: str | None = None


@dataclass(frozen=True)
class Seen:
    """A draft as the forge has it."""

    state: Literal["open", "merged", "closed"]
    head: str | None  # None if its branch is gone
    base: str | None = None  # None where the forge keeps none
    hold: str | None = None  # why the line must not push unasked, as in "is approved"
    threads: Sequence[Thread] = ()  # unresolved, and with no reply of the line's after `last`
    ci: Sequence[CiCheck] | None = None  # of `head`. Empty if none ran; None where the forge has no CI
    voices: frozenset[str] = frozenset()  # the trusted bots that have said anything on it


@dataclass(frozen=True)
class Pull:
    """Anyone's pull request. Its commits are in the repository."""

    id: str
    url: str | None
    title: str  # both empty unless its author is trusted
    body: str
    head: str
    base: str
    base_tip: str
    branch: str | None  # None if it comes from a fork


@dataclass(frozen=True)
class Listed:
    """Anyone's pull request, as a trigger sees it."""

    id: str
    title: str  # empty unless its author is trusted
    state: Literal["open", "merged"]
    head: str  # its commit
    labels: frozenset[str]  # case-folded
    trusted: bool  # whether its author is
    draft: bool


class Forge(Protocol):
    """Safe to call from several threads, and each write is safe to repeat after a crash.

    A call raises Delayed for what time will mend, and UsageError for what only the person can.
    Whatever text it is given can mention nobody and close no issue, unless it is `verbatim`.
    """

    name: str
    hosted: bool

    def heads(self, branches: Sequence[str]) -> dict[str, str]:
        """The commit, as of now, of each of these branches that exists. They and the trunk are fetched."""

    def place(self, branch: str, sha: str, expect: str | None) -> None:
        """Put a branch of the line's at `sha`, only if it is at `expect` now (for None, does not exist)."""

    def open(self, proposal: Proposal) -> Opened:
        """Open the branch's draft, or update the base and body of its open one, and read it back."""

    def look(self, ids: Sequence[str], *, fresh: bool = False) -> dict[str, Seen]:
        """Cheap enough to poll: unless `fresh`, a hosted forge is asked once in the configured `poll` time.

        It is never older than this forge's own last write to that draft. Heads and the trunk are fetched.
        """

    def log(self, draft_id: str, check: CiCheck) -> str:
        """The end of a failed check's log, or what the forge has in its place."""

    def reply(self, draft_id: str, thread: Thread, text: str, *, key: str, resolve: bool = False) -> None:
        """Once for each thread, `last` and key. A forge that cannot resolve threads leaves them open."""

    def comment(self, pull_id: str, text: str, *, key: str, verbatim: bool = False) -> None:
        """Once for each key."""

    def pull(self, name: str) -> Pull:
        """By number or address; on the local forge, by branch."""

    def pulls(self) -> Sequence[Listed]:
        """The open ones, and the merged among the 50 last changed that are not open, by number.

        Cheap to poll: while nothing has changed, it returns the very same object. The local forge has none.
        """

    def label(self, pull_id: str, add: Collection[str] = (), remove: Collection[str] = ()) -> None: ...
