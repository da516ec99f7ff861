"""Branches on `origin`. They are fetched into refs of the line's own, so the person's are left alone."""

import re
import threading
from collections.abc import Sequence

from alf_tui.branches.trunk import MIRROR
from alf_tui.errors import UsageError
from alf_tui.forges.hosted.pacing import Pause
from seats.git import GitError
from seats.repository import Repository
from seats.text import one_line

_MIRROR = MIRROR.rstrip("/")
STATE_REF = "refs/alf-runner/state"  # on origin: the one ref there that is the line's and no branch
_QUIET = {"GIT_ASKPASS": "", "GCM_INTERACTIVE": "never", "LC_ALL": "C"}  # its messages are read below
_SETTINGS = ("http.lowSpeedLimit=1", "http.lowSpeedTime=60", "fetch.writeCommitGraph=false")
_FETCH = (
    "fetch",
    "-q",
    "--no-tags",
    "--no-prune",
    "--no-write-fetch-head",
    "--recurse-submodules=no",
    "--refmap=",
)
_PUSH = ("push", "--no-verify", "--no-follow-tags", "--recurse-submodules=no")
_UNKNOWN_TO_HOST = re.compile(
    r"could not read (?:Username|Password)|Authentication failed|credentials for \S+ not found|error: 401"
    r"|Authorization error|Permission denied \(",
    re.I,
)
_REFUSED = re.compile(
    r"remote rejected(?!.*(?:Internal Server|lock ref|update ref))|error: 4(?:03|04|13)"
    r"|repository.* not found|Permission to .* denied|Host key verification|invalid refspec"
    r"|not a git command|missing (?:or corrupt )?object|refname conflict|exists; cannot create",
    re.I,
)


class Remote:
    def __init__(self, repository: Repository, trunk: str, credential_helper: str, poll: float) -> None:
        self._repository, self._trunk = repository, trunk
        # The first entry drops the person's helpers, which git would otherwise give the token to store.
        self._lent = ("credential.helper=", f"credential.helper={credential_helper}")
        self._lending = False
        self._pause = Pause(poll)
        self._lock = threading.RLock()  # an older fetch must not land after a newer one

    def heads(self, branches: Sequence[str]) -> dict[str, str]:
        wanted = {*branches, self._trunk}
        with self._lock:
            listed = (line.split("\t") for line in self._git("ls-remote", "--heads", "origin").splitlines())
            there = {ref.removeprefix("refs/heads/"): sha for sha, ref in listed}
            here = self._mirrored()
            if gone := here.keys() - there.keys() - {self._trunk}:
                lines = "".join(f"delete {_MIRROR}/{name}\n" for name in gone)
                self._repository.git("update-ref", "--stdin", stdin=lines)
            if moved := [name for name in wanted if name in there and there[name] != here.get(name)]:
                try:
                    self._fetch([f"+refs/heads/{name}:{_MIRROR}/{name}" for name in moved])
                except _Gone:  # deleted in this very moment
                    return self.heads(branches)
                here = self._mirrored()
        return {name: here[name] for name in branches if name in there}

    def pull_head(self, number: str) -> str:
        with self._lock:
            try:
                self._fetch([f"+refs/pull/{number}/head:{_MIRROR}-pulls/{number}"])
            except _Gone:
                raise UsageError(f"origin no longer has the commits of pull request {number}.") from None
            return self._repository.git("rev-parse", f"{_MIRROR}-pulls/{number}")

    def push(self, branch: str, sha: str, expect: str | None) -> None:
        if branch == self._trunk:
            raise UsageError(f"The line never pushes to {branch}. Set `templates.branch` to another name.")
        self._push(f"refs/heads/{branch}", sha, expect)

    def state(self) -> str | None:
        """The runner's last checkpoint, fetched."""
        with self._lock:
            try:
                self._fetch([f"+{STATE_REF}:{STATE_REF}"])
            except _Gone:
                return None
            return self._repository.git("rev-parse", STATE_REF)

    def push_state(self, sha: str, expect: str | None) -> None:
        self._push(STATE_REF, sha, expect)

    def _push(self, ref: str, sha: str, expect: str | None) -> None:
        if any((self._repository.git_dir / "lfs" / "objects").glob("*")):  # the hook that would do it is off
            self._git("lfs", "push", "origin", sha)
        self._git(*_PUSH, f"--force-with-lease={ref}:{expect or ''}", "origin", f"{sha}:{ref}")

    def _mirrored(self) -> dict[str, str]:
        return {ref.removeprefix(f"{_MIRROR}/"): sha for ref, sha in self._repository.refs(_MIRROR).items()}

    def _fetch(self, specs: Sequence[str]) -> None:
        # A fetch that was killed leaves its locks, and no later one could pass them.
        names = (spec.rpartition(":")[2] for spec in specs)
        self._repository.clear_locks(self._repository.git_dir / f"{name}.lock" for name in names)
        self._git(*_FETCH, "--stdin", "origin", stdin="\n".join(specs) + "\n")

    def _git(self, *args: str, stdin: str | None = None) -> str:
        self._pause.check(args[0])
        git, lending = self._repository.git, self._lending
        settings = (*git.settings, *_SETTINGS, *(self._lent if lending else ()))
        try:
            out = git.but(settings=settings, env={**git.env, **_QUIET})(*args, stdin=stdin)
        except GitError as error:
            said = str(error)
            if "(stale info)" in said:
                raise
            if "couldn't find remote ref" in said:
                raise _Gone from None
            if _UNKNOWN_TO_HOST.search(said):
                self._lending = not lending
                if not lending:
                    return self._git(*args, stdin=stdin)
                raise self._pause.begin(args[0], f"git cannot sign in to origin: {one_line(said)}") from None
            if _REFUSED.search(said):
                raise UsageError(f"origin refused `git {args[0]}`\n{said}") from None
            raise self._pause.begin(
                args[0], f"origin cannot be reached: {one_line(said)}", alone=True
            ) from None
        self._pause.worked(args[0])
        return out


class _Gone(Exception):
    pass
