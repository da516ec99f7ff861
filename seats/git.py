"""The one way to git.

It runs outside the sandbox, on files that an agent wrote. So the git directory and work tree are
always named, never found, and nothing that a file could make git run is left switched on.
"""

import os
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

os.environ.setdefault("GIT_PYTHON_REFRESH", "quiet")
import git

MARK = "alf.line=true"  # on every command line, to tell the line's own git processes from the person's
_SETTINGS = (
    MARK,
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "core.ignoreStat=false",
    "core.quotePath=false",
    "core.safecrlf=false",
    "core.sparseCheckout=false",
    "core.splitIndex=false",
    "gc.auto=0",
    "index.version=4",
    "log.showSignature=false",
    "maintenance.auto=false",
    "submodule.recurse=false",
)
_ENVIRONMENT = {"GIT_LITERAL_PATHSPECS": "1", "GIT_NO_REPLACE_OBJECTS": "1", "GIT_TERMINAL_PROMPT": "0"}
_PATIENCE = 900  # seconds; a named pipe left as `.gitignore` would hold git for ever


class GitError(Exception):
    pass


@dataclass(frozen=True)
class Git:
    """GitPython's command wrapper, which threads can share. Its `Repo` gives them wrong answers."""

    git_dir: Path
    work_tree: Path
    index: Path | None = None
    settings: Sequence[str] = ()
    env: Mapping[str, str] = field(default_factory=dict)

    def __call__(self, *args: str, stdin: str | None = None) -> str:
        """The output, less its last line end."""
        return self.attempt(*args, stdin=stdin, ok=(0,))[1].removesuffix("\n")

    def attempt(self, *args: str, stdin: str | None = None, ok: Sequence[int] = (0, 1)) -> tuple[int, str]:
        """For commands whose exit code is an answer."""
        handle = self._start(args, stdin is not None)
        try:
            out, err = handle.proc.communicate(None if stdin is None else os.fsencode(stdin), _PATIENCE)
        except subprocess.TimeoutExpired:
            raise GitError(f"git {args[0]} did not end") from None
        if handle.proc.returncode not in ok:
            raise GitError(f"git {args[0]} failed: {os.fsdecode(err).strip()[-2000:]}")
        return handle.proc.returncode, os.fsdecode(out)

    def bounded(self, *args: str, limit: int) -> str | None:
        """The output as text, or None as soon as it passes `limit` bytes."""
        handle = self._start(args, False)
        with handle.proc as process:
            out: bytes = process.stdout.read(limit + 1)
            if len(out) > limit:
                process.kill()
                return None
            err = process.stderr.read()
        if process.returncode:
            raise GitError(f"git {args[0]} failed: {os.fsdecode(err).strip()[-2000:]}")
        return out.decode("utf-8", "replace")

    def paths(self, *args: str) -> list[str]:
        """The fields of a command that was given `-z`."""
        return self.attempt(*args, ok=(0,))[1].split("\0")[:-1]

    def but(self, **changes: Any) -> Git:
        return replace(self, **changes)

    def _start(self, args: Sequence[str], fed: bool) -> Any:
        settings = [word for setting in (*_SETTINGS, *self.settings) for word in ("-c", setting)]
        return git.Git(self.work_tree).execute(
            ["git", f"--git-dir={self.git_dir}", f"--work-tree={self.work_tree}", *settings, *args],
            # Unless an index is named there is none, so that no command can touch the person's.
            env={
                **_ENVIRONMENT,
                **self.env,
                "GIT_INDEX_FILE": str(self.index or self.git_dir / "alf-no-index"),
            },
            istream=subprocess.PIPE if fed else None,
            as_process=True,
            start_new_session=True,  # Ctrl-C must not stop it half-way
        )
