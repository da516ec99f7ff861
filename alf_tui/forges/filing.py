"""Filing an approved plan's tickets with a tracker. Each call is safe to repeat after a crash."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from alf_tui.forges.files import slug
from seats import files


@dataclass(frozen=True)
class Filed:
    name: str  # as a `Blocked by:` beside it names it
    target: str  # from its repository's checkout


class Filer(Protocol):
    def spec(self, title: str, text: str) -> str:
        """First. Returns the target that will hold the tickets."""

    def ticket(self, number: int, title: str, body: str) -> Filed:
        """Blockers before what they block."""


class FolderFiler:
    """A file that is there is never written again: the person may have edited it since."""

    def __init__(self, checkout: Path, folder: str) -> None:
        self._checkout, self._folder = checkout, folder

    def spec(self, title: str, text: str) -> str:
        self._write(f"{self._folder}/spec.md", title, text)
        return f"{self._folder}/issues"

    def ticket(self, number: int, title: str, body: str) -> Filed:
        path = f"{self._folder}/issues/{number:02}-{slug(title)}.md"
        self._write(path, title, body)
        return Filed(f"{number:02}", path)

    def _write(self, path: str, title: str, text: str) -> None:
        if not (self._checkout / path).exists():
            files.write(self._checkout / path, f"# {title}\n\n{text.strip()}\n")
