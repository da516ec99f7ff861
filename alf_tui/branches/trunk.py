"""The repository's base branch: where work starts, and where it must arrive to count as merged."""

from alf_tui.errors import UsageError
from alf_tui.project import CONFIG
from seats.repository import Repository

MIRROR = "refs/alf-remote"  # where a hosted forge's branches are fetched to
_ORIGIN = "refs/remotes/origin/"


class Trunk:
    def __init__(self, repository: Repository, configured: str | None, *, hosted: bool = False) -> None:
        self._repository, self._hosted = repository, hosted
        self._newer: dict[tuple[str, str], str] = {}
        known = repository.refs("refs/heads", _ORIGIN)
        if not known:
            raise UsageError("This repository has no commits on a branch yet. Make a first commit.")
        for name in (
            [configured] if configured else [self._points("refs/remotes/origin/HEAD"), "main", "master"]
        ):
            self.name = name.removeprefix("origin/") if f"refs/heads/{name}" not in known else name
            if known.keys() & self.refs:
                return
        self.name = self._points("HEAD")
        if configured or not known.keys() & self.refs:
            cause = f"There is no branch {configured}" if configured else "The base branch is not clear"
            raise UsageError(f"{cause}. Set `base:` in {CONFIG} to the branch that drafts are merged into.")

    @property
    def refs(self) -> tuple[str, str]:
        return f"refs/heads/{self.name}", _ORIGIN + self.name

    def tip(self) -> str:
        """On a hosted forge, its branch. Else the local one, unless that has only fallen behind origin's."""
        refs = (*self.refs, f"{MIRROR}/{self.name}")
        local, remote, fetched = map(self._repository.tips(*refs).get, refs)
        if self._hosted and (theirs := fetched or remote):  # unpushed commits must not get into a draft
            return theirs
        if local and remote:
            if (local, remote) not in self._newer:
                self._newer = {(local, remote): remote if self._repository.contains(remote, local) else local}
            return self._newer.get((local, remote), local)
        if tip := local or remote:
            return tip
        raise UsageError(f"The base branch {self.name} is gone. Restore it, or set `base:` in {CONFIG}.")

    def _points(self, ref: str) -> str:
        named = self._repository.git.attempt("symbolic-ref", "-q", ref, ok=(0, 1, 128))[1].strip()
        return named.removeprefix(_ORIGIN).removeprefix("refs/heads/")
