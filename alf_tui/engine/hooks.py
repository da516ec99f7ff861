"""The repository's commit hooks, as a job in the seat.

The hooks are the ones in the person's checkout. They see a real `git commit` of the whole change, in a
scratch git directory that borrows the repository's objects, so whatever they do to it is thrown away.
"""

import os
import shutil
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from alf_tui.engine import jobs, seating
from alf_tui.engine.context import Context
from alf_tui.engine.saving import saved
from seats import files
from seats.jobs.spec import Caps
from seats.repository import Repository
from seats.seat import Seat

_HOOKS = ("pre-commit", "prepare-commit-msg", "commit-msg")
_SECONDS = 1800
_MESSAGE = 100_000  # bytes


def run(context: Context[Any]) -> str | None:
    """Keep what the hooks rewrite. Returns their failure, for the Developer."""
    folder = _folder(context.factory.repository)
    if not any(os.access(folder / name, os.X_OK) for name in _HOOKS):
        return None
    seat = context.seat(writes=True)
    scratch = seat.private / "commit.git"
    # A formatter's hook fails when it has rewritten something, and passes the next time.
    for name in ("hooks", "hooks (again)"):
        done = jobs.run(context, name, "hook", seat, partial(_order, context, seat, scratch, folder, name))
        with saved(context, seat) as (changed, _):
            if done.exit.ok:
                context.data.work.message = _message(scratch) or context.data.work.message
        if changed:
            context.decide("The commit hooks rewrote files, and their edits were kept")
        if done.exit.ok:
            return None
        if not changed:
            break
    return f"The repository's commit hooks refuse the change [{done.outcome}]:\n{done.evidence()}"


def _folder(repository: Repository) -> Path:
    named = repository.setting("core.hookspath")
    return repository.checkout / os.path.expanduser(named) if named else repository.git_dir / "hooks"


def _order(context: Context[Any], seat: Seat, scratch: Path, hooks: Path, purpose: str) -> jobs.Order:
    work, repository = context.data.work, context.factory.repository
    with suppress(seating.SetupFailed):  # the checks will say so
        seating.prepare(context, seat, work.tip, purpose)
    files.remove(scratch)
    (scratch / "refs").mkdir(parents=True)
    files.write(scratch / "objects/info/alternates", f"{repository.git_dir / 'objects'}\n")
    files.write(scratch / "HEAD", f"{work.on.commit}\n")
    sha256 = "repositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n" * (len(work.tip) == 64)
    files.write(scratch / "config", f"[core]\n{sha256}")
    for source in (Path(seat.memory.admin, "index"), repository.git_dir / "shallow"):
        if source.exists():
            shutil.copy2(source, scratch)
    # Some hooks drop git's variables and look for the repository afresh. Saving the seat undoes this.
    files.write(seat.path / ".git", f"gitdir: {scratch}\n")
    settings = {"core.hooksPath": hooks, "gc.auto": 0, "maintenance.auto": "false", **repository.identity()}
    options = [word for name, value in settings.items() for word in ("-c", f"{name}={value}")]
    argv = [
        "git",
        *options,
        "commit",
        "-q",
        "--allow-empty",
        "--no-gpg-sign",
        "--cleanup=whitespace",
        "-F",
        "-",
    ]
    return jobs.Order(argv, Caps(timeout=_SECONDS), stdin=work.message or context.key, readable=[str(hooks)])


def _message(scratch: Path) -> str:
    path = scratch / "COMMIT_EDITMSG"
    if path.resolve() != path or not path.is_file():  # a link could name a file that the job cannot read
        return ""
    with path.open("rb") as file:
        return file.read(_MESSAGE).decode(errors="replace").strip()
