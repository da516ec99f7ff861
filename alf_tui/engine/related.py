"""The repositories that the configuration names as `related`. The line only reads them, and files tickets."""

import os
from dataclasses import dataclass
from pathlib import Path

from alf_tui.branches.trunk import Trunk
from alf_tui.config.load import load
from alf_tui.config.schema import Config
from alf_tui.errors import UsageError
from alf_tui.project import CONFIG, Project
from seats.repository import Repository


@dataclass(frozen=True)
class Related:
    repository: Repository
    config: Config
    trunk: Trunk

    def name_for(self, other: Repository) -> str | None:
        """What its own configuration calls that repository."""
        places = {name: folder(self.repository.checkout, path) for name, path in self.config.related.items()}
        return next((name for name, place in places.items() if place == other.checkout), None)


def folder(checkout: Path, path: str) -> Path:
    return (checkout / os.path.expanduser(path)).resolve()


def open_related(checkout: Path, config: Config, name: str) -> Related:
    if name not in config.related:
        raise UsageError(f"No repository is named {name} under `related:` in {CONFIG}.")
    if not (place := folder(checkout, config.related[name])).is_dir():
        raise UsageError(f"The related repository {name} is not at {place}. Mend `related:` in {CONFIG}.")
    project = Project.find(place)
    repository, theirs = Repository(project.checkout, project.git_dir), load(project)
    return Related(repository, theirs, Trunk(repository, theirs.base))
