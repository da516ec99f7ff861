"""File operations that survive a kill, and a folder that a job has had its way with."""

import os
import shutil
import threading
from contextlib import suppress
from pathlib import Path


def write(path: Path, text: str) -> None:
    """All of it or none, and never through a link at `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    fresh = path.with_name(f".{path.name}.{os.getpid()}.{threading.get_ident()}")
    with fresh.open("x", encoding="utf-8", errors="replace", newline="") as file:
        file.write(text)
    fresh.replace(path)


def remove(path: Path) -> None:
    """A file, link or folder, whatever its modes."""
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
        return
    try:
        shutil.rmtree(path)
    except PermissionError:
        unlock(path)
        shutil.rmtree(path)


def unlock(folder: Path) -> None:
    """Give the owner back the right to read and write everything under `folder`."""
    folder.chmod(folder.stat().st_mode | 0o700)
    for parent, folders, files in os.walk(folder):
        for names, rights in ((folders, 0o700), (files, 0o600)):
            for path in (Path(parent, name) for name in names):
                with suppress(OSError):
                    if not path.is_symlink():
                        path.chmod(path.stat().st_mode | rights)
