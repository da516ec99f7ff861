"""What a run has done: its events and its artefacts."""

from dataclasses import dataclass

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


def events(store: Store, key: str, after: int = 0) -> list[Entry]:
    return [Entry(**row) for row in store.query("SELECT * FROM events WHERE run = ? AND id > ?", key, after)]


def latest(store: Store, key: str, kind: str, most: int) -> list[Entry]:
    sql = "SELECT * FROM events WHERE run = ? AND kind = ? ORDER BY id DESC LIMIT ?"
    return [Entry(**row) for row in reversed(store.query(sql, key, kind, most))]


def artefact(store: Store, key: str, name: str) -> str | None:
    path = store.project.artefacts(key) / name
    return path.read_text("utf-8", "replace") if path.exists() else None
