"""What a run has done: its events and its artefacts."""

import json
import os
from functools import lru_cache
from typing import NamedTuple

from alf_tui.project import Project
from alf_tui.store.database import Store

_TOLD = "kind NOT IN ('message', 'tool', 'result')"  # as the index `events_told` has it


class Entry(NamedTuple):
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
    return _where(store, "run = ? AND id > ?", key, after)


def told(store: Store, key: str, upto: int = 1 << 62) -> list[Entry]:
    """Its events, less its agents' messages and tool calls."""
    return _where(store, f"run = ? AND id <= ? AND {_TOLD}", key, upto)


def calls(store: Store, key: str, job: int, upto: int) -> list[str]:
    """A job's tool calls, the last of them the event `upto`."""
    sql = "SELECT text FROM events WHERE run = ? AND job = ? AND kind = 'tool' AND id <= ? ORDER BY id"
    return [row[0] for row in store.query(sql, key, job, upto)]


def before_the_last(store: Store, key: str, most: int) -> int:
    """The id of the event that only `most` follow, or 0 if the run has no more than that."""
    found = store.query("SELECT id FROM events WHERE run = ? ORDER BY id DESC LIMIT 1 OFFSET ?", key, most)
    return int(found[0][0]) if found else 0


def latest(store: Store, key: str, kind: str, most: int) -> list[Entry]:
    """Of a kind that `told` gives."""
    return _where(store, f"run = ? AND kind = ? AND {_TOLD}", key, kind, order=f"DESC LIMIT {most:d}")[::-1]


def recent(store: Store, key: str, most: int) -> list[Entry]:
    """Newest first, less what tools and steps answered."""
    return _where(store, "run = ? AND kind NOT IN ('result', 'outcome')", key, order=f"DESC LIMIT {most:d}")


def _where(store: Store, condition: str, *values: object, order: str = "") -> list[Entry]:
    sql = f"SELECT id, run, at, kind, step, text, job FROM events WHERE {condition} ORDER BY id {order}"
    return list(map(Entry._make, store.query(sql, *values)))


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
