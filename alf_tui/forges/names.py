"""The name that heads the keys of a target's runs, and what the store keeps under it."""

import os
import shlex
from collections.abc import Iterable, Sequence
from itertools import islice

from alf_tui.project import numbered
from alf_tui.store.database import Store
from alf_tui.store.facts import Facts
from alf_tui.tickets.parse import Parsed
from alf_tui.tickets.ticket import Ticket

_TITLES = 200


def titles_of(tickets: Iterable[Ticket | Parsed]) -> list[str]:
    """By these a folder that has moved is known again."""
    return [f"{each.id} {each.title}" for each in islice(tickets, _TITLES)]


class Names:
    def __init__(self, store: Store) -> None:
        self._store, self._facts, self._checkout = store, Facts(store, "target"), store.project.checkout

    def claim(self, wanted: str, home: str, target: str, titles: Sequence[str] = ()) -> str:
        """The one that these tickets have had, or else a free one, which is theirs from now on."""
        with self._store.transaction():
            known = self._facts.all()
            if name := next((name for name, old in known.items() if old["home"] == self._short(home)), None):
                return name
            moved = (
                name
                for name, old in known.items()
                if not (self._checkout / old["home"]).exists()
                and len(set(old["titles"]) & set(titles)) * 2 > len(old["titles"])
            )
            name = next(moved, None) or next(name for name in numbered(wanted) if name not in known)
            self._keep(name, home, target, titles)
            return name

    def update(self, name: str, home: str, target: str, titles: Sequence[str]) -> None:
        whole = self.target(name) == self._short(home)  # a folder outlives any one file in it
        self._keep(name, home, home if whole else target, titles)

    def target(self, name: str) -> str:
        """What opens its tracker, from the checkout."""
        return str(self._facts.get(name)["target"])

    def typed(self, name: str) -> str | None:
        """The shell's word for it, from the current folder."""
        if not self._facts.get(name):
            return None
        path = self._checkout / (target := self.target(name))
        return shlex.quote(os.path.relpath(path) if path.exists() else target)

    def _keep(self, name: str, home: str, target: str, titles: Sequence[str]) -> None:
        self._facts.set(name, {"home": self._short(home), "target": self._short(target), "titles": titles})

    def _short(self, path: str) -> str:
        """So that they are the same tickets in another worktree, or after a move."""
        return path.removeprefix(f"{self._checkout}/")
