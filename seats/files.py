"""File operations that survive a kill, and a folder that a job has had its way with."""

import os
import re
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path


def there(path: Path) -> bool:
    """Unlike `Path.exists`, it takes neither a broken link nor a folder that it may not enter for a no."""
    try:
        path.lstat()
    except NotADirectoryError:
        return False
    except FileNotFoundError:
        return not path.parent.exists() and there(path.parent)  # the broken link may be a folder above it
    return True


def why_unread(path: Path, error: OSError) -> str:
    """As a sentence. "No such file" would puzzle a person who can see the link."""
    for link in (path, *path.parents) if isinstance(error, FileNotFoundError) else ():
        if link.is_symlink() and not link.exists():
            return f"{link.name} is a link to {link.readlink()}, which is missing. Mend it or delete it."
    return f"{error.strerror}."


def write(path: Path, text: str) -> None:
    """All of it or none, and never through a link at `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with staged(path.parent) as fresh:
        with fresh.open("x", encoding="utf-8", errors="replace", newline="") as file:
            file.write(text)
        fresh.replace(path)


def update(path: Path, text: str) -> None:
    """As `write`, unless the file has that text: replacing one waits for the disk."""
    if path.is_symlink() or not path.is_file() or path.read_bytes() != text.encode(errors="replace"):
        write(path, text)


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """A name in the folder for a file that is about to replace another."""
    _sweep(folder)
    fresh = folder / f".alf-{os.getpid()}-{threading.get_ident()}.tmp"
    fresh.unlink(missing_ok=True)
    try:
        yield fresh
    finally:
        fresh.unlink(missing_ok=True)


@lru_cache(maxsize=64)
def _sweep(folder: Path) -> None:
    """What a killed process had staged must not stay in the person's checkout."""
    for name in os.listdir(folder):
        if found := re.fullmatch(r"\.alf-(\d{1,7})-\d+\.tmp", name):
            with suppress(OSError):
                try:
                    os.kill(int(found[1]), 0)
                except ProcessLookupError:
                    (folder / name).unlink()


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
