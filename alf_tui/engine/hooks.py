"""The repository's commit hooks, as a job in the seat.

The hooks are the ones in the person's checkout. They see a real `git commit` of the whole change, in a
scratch git directory that borrows the repository's objects, so whatever they do to it is thrown away.
"""

import os
import shlex
import shutil
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from alf_tui.engine import jobs, seating
from alf_tui.engine.context import Context
from alf_tui.engine.publish import branch_name
from alf_tui.engine.saving import saved
from seats import files
from seats.repository import Repository
from seats.sandbox.settings import clean_settings
from seats.seat import Seat

_HOOKS = ("pre-commit", "prepare-commit-msg", "commit-msg")  # the others act on a commit that is final
_SECONDS = 1800
_MESSAGE = 100_000  # bytes
_LISTING = 10_000_000  # bytes
_COMMIT = """
git commit -q --allow-empty --no-gpg-sign --cleanup=whitespace -F -
code=$?
git ls-files -z --others --exclude-standard >{unstaged}
exit $code
"""
_SETTINGS = {
    "core.bare": "false",
    "core.fsmonitor": "false",
    "core.sparseCheckout": "false",
    "gc.auto": "0",
    "maintenance.auto": "false",
}


def run(context: Context[Any]) -> str | None:
    """Keep what the hooks rewrite. Returns their failure, for the Developer."""
    hooks = _installed(context.factory.repository)
    if not hooks:
        return None
    seat = context.seat(writes=True)
    scratch = seat.private / "commit.git"
    # A formatter's hook fails when it has rewritten something, and passes the next time.
    for name in ("hooks", "hooks (again)"):
        done = jobs.run(context, name, "hook", seat, partial(_order, context, seat, scratch, hooks, name))
        # As in any commit, a new file that no hook has staged stays out.
        seat.drop(os.fsdecode(_read(scratch / "unstaged", _LISTING)).split("\0"))
        with saved(context, seat) as (changed, _):
            if done.exit.ok and (message := _read(scratch / "COMMIT_EDITMSG", _MESSAGE).strip()):
                context.data.work.message = message.decode(errors="replace")
        if changed:
            context.decide("The commit hooks rewrote files, and their edits were kept")
        if done.exit.ok:
            return None
        if not changed:
            break
    said = f"The repository's commit hooks refuse the change [{done.outcome}]:\n{done.evidence()}"
    return (
        f"{said}\n\nThe commit message, made from `commit` and `summary`, was:\n{context.data.work.message}"
    )


def _installed(repository: Repository) -> list[Path]:
    named = repository.setting("core.hookspath")
    folder = repository.checkout / os.path.expanduser(named) if named else repository.git_dir / "hooks"
    return [folder / name for name in _HOOKS if os.access(folder / name, os.X_OK)]


def _order(context: Context[Any], seat: Seat, scratch: Path, hooks: list[Path], purpose: str) -> jobs.Order:
    work = context.data.work
    with suppress(seating.SetupFailed):  # the checks will say so
        seating.prepare(context, seat, work.tip, purpose)
    order = jobs.shell(
        _COMMIT.format(unstaged=shlex.quote(str(scratch / "unstaged"))),
        _SECONDS,
        stdin=work.message or context.key,
        readable=[str(hooks[0].parent), *(str(hook.resolve()) for hook in hooks)],
    )
    files.remove(scratch)
    _lay_out(context, seat, scratch, order)
    for hook in hooks:  # by its own path, since it may look for its helpers beside it
        _write(scratch / "hooks" / hook.name, f'#!/bin/sh\nexec {shlex.quote(str(hook))} "$@"\n')
        (scratch / "hooks" / hook.name).chmod(0o755)
    # Some hooks drop git's variables and look for the repository afresh. Saving the seat undoes this.
    files.remove(seat.path / ".git")
    _write(seat.path / ".git", f"gitdir: {scratch}\n")
    return order


def _lay_out(context: Context[Any], seat: Seat, scratch: Path, order: jobs.Order) -> None:
    """The repository as a person would have it: on the draft's branch, with the change staged."""
    factory, work = context.factory, context.data.work
    repository, git_dir = factory.repository, factory.repository.git_dir
    head = f"refs/heads/{work.draft.branch if work.draft else branch_name(context)}"
    _write(scratch / "HEAD", f"ref: {head}\n")
    for ref, commit in {**repository.refs(*factory.trunk.refs), head: work.on.commit}.items():
        _write(scratch / ref, f"{commit}\n")
    _write(scratch / "objects/info/alternates", f"{git_dir / 'objects'}\n")
    (scratch / "info").mkdir()
    shutil.copy2(Path(seat.memory.admin, "index"), scratch)
    for name in ("shallow", "info/exclude", "info/attributes"):
        if (git_dir / name).exists():
            shutil.copy2(git_dir / name, scratch / name)
    theirs = os.path.realpath(git_dir / "config")
    settings = {
        "include.path": clean_settings(jobs.policy(factory, seat, order)).copies.get(theirs, theirs),
        "core.hooksPath": str(scratch / "hooks"),
        **_SETTINGS,
        **repository.identity(),
    }
    if len(work.tip) == 64:
        settings |= {"core.repositoryFormatVersion": "1", "extensions.objectFormat": "sha256"}
    _write(scratch / "config", "".join(_setting(name, value) for name, value in settings.items()))


def _setting(name: str, value: str) -> str:
    section, key = name.split(".")
    quoted = value.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return f'[{section}]\n{key} = "{quoted}"\n'


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(os.fsencode(text))  # it may name a path that is not UTF-8


def _read(path: Path, limit: int) -> bytes:
    if path.resolve() != path or not path.is_file():  # a link could name a file that the job cannot read
        return b""
    with path.open("rb") as file:
        return file.read(limit)
