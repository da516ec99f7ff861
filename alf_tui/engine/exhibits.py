"""The files that an exercising agent leaves as evidence, and keeping them as the run's artefacts."""

import shutil
from pathlib import Path
from typing import Any

from alf_tui.engine.context import Context
from seats import files

MAX_MB = 50  # of one file


def _folder(context: Context[Any]) -> Path:
    return context.seat(writes=False).private.resolve() / "evidence"


def open_folder(context: Context[Any], *, keep: bool) -> Path:
    """Empty, unless the call is a correction: nothing earlier may pass for this call's evidence."""
    folder = _folder(context)
    if not keep or folder.is_symlink():
        files.remove(folder)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def find(context: Context[Any], name: str | None) -> Path | None:
    """A file with something in it. A link out of the folder would publish what the job cannot read."""
    folder = _folder(context)
    try:
        path = (folder / (name or "").removeprefix("$ALF_EVIDENCE/")).resolve(strict=True)
        fits = path.is_relative_to(folder) and path.is_file() and 0 < path.stat().st_size <= MAX_MB << 20
    except OSError, ValueError:
        return None
    return path if fits else None


def keep(context: Context[Any], name: str | None, under: str) -> str | None:
    """Copy it among the run's artefacts. Returns its name there, or None if there is no such evidence."""
    if not (path := find(context, name)):
        return None
    artefact = f"{under}/{path.relative_to(_folder(context))}"
    kept = context.factory.project.artefacts(context.key) / artefact
    kept.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(path, kept)
    return artefact
