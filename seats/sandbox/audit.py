"""Puts an agent's settings and hooks back as they were before a job, whatever the sandbox let through."""

import json
import os
import shutil
import stat
import threading
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from seats import files

DISPLACED = "displaced"  # what `restore` took away stays in here, for it may have been the person's own edit
_LIST = "remembered.json"

_lock = threading.Lock()
_running: dict[Path, list[str]] = {}


def remember(paths: Iterable[str | Path], folder: str | Path) -> None:
    """Keep copies in `folder`, unless it has them already."""
    folder = Path(folder)
    with _lock:
        if not (folder / _LIST).exists():
            # Settings are often links into a folder of dotfiles, and can be changed at either end.
            wanted = sorted({end for path in paths for end in (str(path), _target(str(path)))})
            if not wanted:
                return
            files.remove(folder / "before")
            (folder / "before").mkdir(mode=0o700, parents=True)
            for number, path in enumerate(wanted):
                _copy(_untouched(path), folder / "before" / str(number))
            files.write(folder / _LIST, json.dumps(wanted))
        _running[folder] = json.loads((folder / _LIST).read_text())


def restore(folder: str | Path) -> list[str]:
    """The paths that were changed, made or removed. Asked again, it says the same and touches nothing."""
    folder = Path(folder)
    record = folder / "restored.json"
    with _lock:
        _running.pop(folder, None)
        changed: list[str] = json.loads(record.read_text()) if record.exists() else []
        if not (folder / _LIST).exists():
            return changed
        for number, name in enumerate(json.loads((folder / _LIST).read_text())):
            path, before = Path(name), folder / "before" / str(number)
            if _same(before, path):
                continue
            if name not in changed:
                changed.append(name)
                files.write(record, json.dumps(changed))
            _put_back(before, path, folder / DISPLACED / f"{number}-{path.name}")
        (folder / _LIST).unlink()
        files.remove(folder / "before")
        return changed


def _target(path: str) -> str:
    return os.path.realpath(path) if os.path.islink(path) else path


def _untouched(path: str) -> Path:
    """Another lane's job may have changed `path` already. Then that job's copy is the true one."""
    for folder, paths in _running.items():
        if path in paths and (folder / _LIST).exists():
            return folder / "before" / str(paths.index(path))
    return Path(path)


def _put_back(before: Path, path: Path, aside: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(path.parent, os.R_OK | os.W_OK | os.X_OK):
        path.parent.chmod(path.parent.stat().st_mode | 0o700)
    aside.parent.mkdir(mode=0o700, exist_ok=True)
    if not os.path.lexists(aside):
        with suppress(OSError):  # what a job made unreadable is not the person's edit
            _copy(path, aside)
    files.remove(path)
    _copy(before, path)


def _mode(path: Path) -> int:
    """0 for what is absent. Whatever has no content to copy counts as a pipe."""
    try:
        mode = path.lstat().st_mode
    except FileNotFoundError, NotADirectoryError:
        return 0
    return mode if stat.S_ISREG(mode) or stat.S_ISDIR(mode) or stat.S_ISLNK(mode) else stat.S_IFIFO


def _copy(source: Path, to: Path) -> None:
    mode = _mode(source)
    if stat.S_ISDIR(mode):
        to.mkdir()
        for name in os.listdir(source):
            _copy(source / name, to / name)
        to.chmod(mode)
    elif stat.S_ISFIFO(mode):
        os.mkfifo(to)
    elif mode:
        shutil.copy2(source, to, follow_symlinks=False)


def _same(before: Path, now: Path) -> bool:
    try:
        mode = _mode(before)
        if mode != _mode(now):
            return False
        if stat.S_ISDIR(mode):
            return all(_same(before / name, now / name) for name in {*os.listdir(before), *os.listdir(now)})
        if stat.S_ISLNK(mode):
            return os.readlink(before) == os.readlink(now)
        if stat.S_ISREG(mode):
            return before.stat().st_size == now.stat().st_size and before.read_bytes() == now.read_bytes()
        return True
    except PermissionError:
        return False
