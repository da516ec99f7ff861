"""What a run has done: its events and its artefacts."""

import json
import os
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from alf_tui.project import Project
from alf_tui.store.database import Store


@dataclass(frozen=True)
class Entry:
    """One stored event.

    The engine's kinds are `step` (it began; the text is what the board said), `outcome`, `gate`,
    `decision`, `signal`, `wait`, `park` and `end`. A job's are `message`, `tool`, `result`, `refusal`
    and `notice`.
    """

    id: int
    run: str
    at: float
    kind: str
    step: str
    text: str
    job: int | None


class Finding(NamedTuple):
    severity: str
    claim: str
    file: str | None
    line: int | None
    call: str  # fixed, listed, dropped, unverified or open
    round: int

    @property
    def settled(self) -> bool:
        """Whether there is nothing left of it for the person to judge."""
        return self.call in ("fixed", "dropped")


def events(store: Store, key: str, after: int = 0) -> list[Entry]:
    return [Entry(**row) for row in store.query("SELECT * FROM events WHERE run = ? AND id > ?", key, after)]


def latest(store: Store, key: str, kind: str, most: int) -> list[Entry]:
    sql = "SELECT * FROM events WHERE run = ? AND kind = ? ORDER BY id DESC LIMIT ?"
    return [Entry(**row) for row in reversed(store.query(sql, key, kind, most))]


def recent(store: Store, key: str, most: int) -> list[Entry]:
    """Newest first, less what tools and steps answered."""
    sql = "SELECT * FROM events WHERE run = ? AND kind NOT IN ('result', 'outcome') ORDER BY id DESC LIMIT ?"
    return [Entry(**row) for row in store.query(sql, key, most)]


def titles(store: Store, workflow: str, most: int) -> dict[str, str]:
    """Of a workflow's runs by key, newest first, whether or not they are still on the board."""
    sql = "SELECT key, json_extract(card, '$.title') FROM runs WHERE workflow = ? ORDER BY rowid DESC LIMIT ?"
    return {row[0]: row[1] for row in store.query(sql, workflow, most)}


def findings(store: Store, key: str) -> list[Finding]:
    found = json.loads(artefact(store, key, "findings.json") or "[]")
    return [Finding(**{name: each.get(name) for name in Finding._fields}) for each in found]


def has_artefact(store: Store, key: str, name: str) -> bool:
    return os.access(_path(store.project, key, name), os.F_OK)


def artefact(store: Store, key: str, name: str) -> str | None:
    try:
        with open(_path(store.project, key, name), encoding="utf-8", errors="replace", newline="") as file:
            return file.read()
    except FileNotFoundError:
        return None


def excerpt(store: Store, key: str, name: str, most: int = 1 << 16) -> str | None:
    """The first bytes of an artefact that may be large. None if it is missing, or is no text."""
    try:
        with open(_path(store.project, key, name), "rb") as file:
            start = file.read(most + 1)
    except FileNotFoundError:
        return None
    return None if b"\0" in start else start[:most].decode(errors="replace") + "\n…" * (len(start) > most)


def _path(project: Project, key: str, name: str) -> str:
    return f"{_folder(project, key)}/{name}"


@lru_cache(64)
def _folder(project: Project, key: str) -> str:
    """Each move of the board's cursor asks about several artefacts."""
    return str(project.artefacts(key))
