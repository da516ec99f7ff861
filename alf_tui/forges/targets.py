"""From what the person types to its tracker."""

import os
import re
from contextlib import suppress
from itertools import islice
from pathlib import Path
lazy from difflib import get_close_matches

from alf_tui.errors import UsageError
from alf_tui.forges.files import open_files
from alf_tui.forges.forge import Forge
from alf_tui.forges.tracker import Tracker
from alf_tui.project import CONFIG, Project
lazy from alf_tui.config.load import load
lazy from alf_tui.forges.choose import open_host
lazy from alf_tui.forges.hosted.forge import HostedForge
lazy from alf_tui.forges.hosted.tracker import IssueTracker
lazy from alf_tui.store.database import Store
lazy from seats.repository import Repository

_ON_A_FORGE = re.compile(r"#\d+|(?:milestone|label):.+")
_PLACES = (
    *(".scratch/*/issues", ".scratch/*/tickets", "issues", "tickets", "tasks", "docs/issues", "docs/tickets"),
    *(
        ".scratch/*/plan.md",
        "plan.md",
        "PLAN.md",
        "tasks/plan.md",
        "docs/plan.md",
        "docs/plans/*.md",
        "plans/*.md",
    ),
)


def absolute(text: str, folder: Path) -> str:
    """The target as it reads from any folder."""
    path = os.path.abspath(folder / os.path.expanduser(text))
    return text if _ON_A_FORGE.fullmatch(text) and not os.path.exists(path) else path


def on_a_forge(text: str) -> None:
    """Raises unless it is a target that a runner can work."""
    if not _ON_A_FORGE.fullmatch(text):
        raise UsageError(
            f"A runner cannot write to ticket files, and {text} is no target on the forge."
            " Name milestone:NAME, label:NAME or '#12'."
        )


def open_target(text: str, folder: Path, forge: Forge | None = None) -> Tracker:
    """A forge's target makes no request until it is read. It shares the connection of the `forge` given."""
    if not _ON_A_FORGE.fullmatch(target := absolute(text, folder)):
        if not os.path.exists(target) and (meant := _nearest(Path(target))) and meant != Path(target):
            raise UsageError(f"There is no {target}. Did you mean {os.path.relpath(meant, folder)}?")
        return open_files(Path(target))
    if forge:
        host = forge.host if isinstance(forge, HostedForge) else None
    else:
        project = Project.find(folder)
        store = Store(project) if project.database.exists() else None
        host = open_host(Repository(project.checkout, project.git_dir), load(project), store)
    if not host:
        raise UsageError(
            f"{text} is a forge's target, and the local forge has none. Name a ticket folder or a plan, "
            f"or set `forge:` in {CONFIG}."
        )
    return IssueTracker(host, target)


def _nearest(path: Path) -> Path | None:
    """The path that is there, if each part of this one is right or nearly so."""
    if os.path.exists(path):
        return path
    with suppress(OSError):
        if parent := _nearest(path.parent):
            for name in get_close_matches(path.name, os.listdir(parent), 1, 0.75):
                return parent / name
    return None


def suggest(project: Project) -> list[str]:
    """The targets in the usual places that have open tickets, as paths from the checkout."""
    found = []
    for path in islice((path for place in _PLACES for path in sorted(project.checkout.glob(place))), 40):
        try:
            if not all(ticket.done for ticket in open_files(path).read().tickets):
                found.append(str(path.relative_to(project.checkout)))
        except UsageError:
            continue
    return found
