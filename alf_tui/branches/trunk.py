"""The repository's base branch: where work starts, and where it must arrive to count as merged."""

from collections.abc import Mapping

from alf_tui.errors import UsageError
from alf_tui.project import CONFIG
from seats.repository import Repository

_ORIGIN = "refs/remotes/origin/"


class Trunk:
    def __init__(self, repository: Repository, configured: str | None) -> None:
        self._repository = repository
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

    def tip(self, refs: Mapping[str, str] | None = None) -> str:
        """The local branch, unless it has only fallen behind origin's."""
        known = self._repository.refs(*self.refs) if refs is None else refs
        local, remote = (known.get(ref) for ref in self.refs)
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
