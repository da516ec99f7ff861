"""Making a seat ready for a job: its commit, the person's `copy` files, and `setup`."""

import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from alf_tui.engine import jobs
from alf_tui.engine.context import Context
from alf_tui.engine.factory import Factory
from alf_tui.engine.workflow import Stop
from alf_tui.gates.diff import is_lock_file
from alf_tui.gates.secrets import values_in
from seats import files, submodules
from seats.git import GitError
from seats.seat import Seat

_SETUP_SECONDS = 3600
_SETTINGS_BYTES = 100_000
_MANIFEST = re.compile(
    r"(?:^|/)(?:package\.json|pnpm-workspace\.yaml|pyproject\.toml|setup\.(?:py|cfg)|Pipfile|Cargo\.toml"
    r"|[^/]*requirements[^/]*\.txt|requirements/[^/]+\.txt|go\.mod|Gemfile|composer\.json)$"
)


class SetupFailed(Stop):
    def __init__(self, done: jobs.Done) -> None:
        super().__init__("cannot_start", f"`setup` failed\n{done.evidence()}")
        self.done = done


def prepare(context: Context[Any], seat: Seat, commit: str, purpose: str = "") -> None:
    """Once for each purpose in a visit, so that repeating it never disturbs a job's work."""
    token = f"{context.key} {context.run.visit} {commit} {purpose}"
    if seat.memory.token == token and seat.path.is_dir():
        return
    factory = context.factory
    # The last ticket's Developer may have installed what its own lock file asked for.
    last = seat.memory.commit if seat.writes and seat.memory.owner != context.key else None
    seat.switch(commit, context.key)
    _copy(factory, seat)
    if factory.config.setup and any(_stale(factory, seat, each) for each in {commit, last or commit}):
        _set_up(context, seat, commit)
    seat.memory.token = token
    seat.remember()


def lacking(seat: Seat, commit: str) -> str:
    """A likely cause to add to a failure's evidence, or nothing."""
    if names := ", ".join(submodules.absent(seat.git, seat.repository.homes, commit)):
        return f"\n\nThe submodule {names} is empty here, as in the checkout. {submodules.REMEDY}"
    return ""


def copied_secrets(factory: Factory) -> set[str]:
    """The secret values in the `copy` files, which a job can read and must not publish."""
    homes, patterns = factory.repository.homes, factory.config.copied
    found = (path for home in homes for pattern in patterns for path in home.glob(pattern))
    small = (path for path in found if path.is_file() and path.stat().st_size < _SETTINGS_BYTES)
    return {value for path in small for value in values_in(path.read_text("utf-8", "replace"))}


def _stale(factory: Factory, seat: Seat, commit: str) -> bool:
    command, ran_on = seat.memory.setup or ("", "")
    if command != factory.config.setup:
        return True
    if ran_on == commit:
        return False
    try:
        changed = factory.repository.changed(ran_on, commit)
    except GitError:  # git has since pruned one of them
        return True
    return any(is_lock_file(path) or _MANIFEST.search(path) for path in changed)


def _set_up(context: Context[Any], seat: Seat, commit: str) -> None:
    config = context.factory.config
    seat.memory.setup = []
    # Under no owner, a ticket's own leftovers go and cannot pass for what setup made.
    seat.switch(commit, "")
    seat.memory.commit = None  # should the engine die now, nothing here is work to be saved
    seat.remember()
    order = jobs.shell(config.setup, _SETUP_SECONDS, credentials=config.setup_credentials)
    number = sum(job.kind == "setup" for job in jobs.recorded(context).values())
    done = jobs.run(context, "setup" + f" ({number + 1})" * bool(number), "setup", seat, lambda: order)
    seat.mend(commit)
    seat.keep()
    seat.memory.owner, seat.memory.setup = context.key, [config.setup, commit] if done.exit.ok else []
    seat.rest(commit)
    if not done.exit.ok:
        raise SetupFailed(done)


def _copy(factory: Factory, seat: Seat) -> None:
    for path, source in _to_copy(factory, seat):
        copy = seat.path / path
        if copy.parent.resolve() != copy.parent:  # a link in the commit could lead anywhere
            continue
        if path not in seat.memory.kept:
            seat.memory.kept.append(path)
            seat.remember()
        files.remove(copy)
        copy.parent.mkdir(parents=True, exist_ok=True)
        if source.is_dir():
            shutil.copytree(source, copy, symlinks=True)
        else:
            shutil.copy2(source, copy)


def _to_copy(factory: Factory, seat: Seat) -> Iterator[tuple[str, Path]]:
    """What `copy` matches, less what the commit has: `.env*` also matches a committed `.env.example`."""
    found = {
        str(source.relative_to(home)): source
        for home in reversed(factory.repository.homes)
        for pattern in factory.config.copied
        for source in home.glob(pattern)
    }
    tracked = set(seat.git.paths("ls-files", "-z", "--", *found)) if found else set()
    folders = {str(folder) for path in tracked for folder in Path(path).parents}
    while found:
        path, source = found.popitem()
        if path in folders:
            found |= {f"{path}/{inner.name}": inner for inner in source.glob("*")}
        elif path not in tracked and source.exists():
            yield path, source
