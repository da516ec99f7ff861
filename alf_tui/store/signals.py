"""Signals: the only way to ask anything of a run or the engine."""

import json
import os
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from alf_tui.store.database import Store


@dataclass(frozen=True)
class Signal:
    name: str
    run: str | None = None  # None is the engine itself
    payload: dict[str, Any] = field(default_factory=dict)
    version: int | None = None  # of the run, as the sender saw it; without one it waits until it fits
    key: str | None = None  # a second signal with the same key is dropped
    id: int = 0


class Receipt(NamedTuple):
    refusal: str | None


def add(store: Store, signal: Signal) -> int:
    return store.insert("signals", conflict="IGNORE", **{**vars(signal), "id": None}, sent=time.time())


def send(store: Store, signal: Signal) -> int:
    """Store the signal and wake the engine, if one is running."""
    signal_id = add(store, signal)
    with suppress(OSError):  # nobody is listening: the next engine finds the signal
        bell = os.open(store.project.bell, os.O_WRONLY | os.O_NONBLOCK)
        try:
            os.write(bell, b".")
        finally:
            os.close(bell)
    return signal_id


def withdraw(store: Store, key: str) -> list[str]:
    """Take back the person's commands to a run that no engine has seen, and name them."""
    sql = "DELETE FROM signals WHERE run = ? AND handled IS NULL AND version IS NOT NULL RETURNING name"
    return [row[0] for row in store.query(sql, key)]


def commands_waiting(store: Store) -> tuple[str, ...]:
    """The person's commands that no engine has seen, each as it is typed."""
    sql = "SELECT name || ' ' || run FROM signals WHERE handled IS NULL AND version IS NOT NULL ORDER BY id"
    return tuple(row[0] for row in store.query(sql))


def receipt(store: Store, signal_id: int) -> Receipt | None:
    """None until an engine has handled the signal."""
    found = store.query("SELECT refusal FROM signals WHERE id = ? AND handled IS NOT NULL", signal_id)
    return Receipt(found[0][0]) if found else None


def pending(store: Store) -> list[Signal]:
    return [
        Signal(row["name"], row["run"], json.loads(row["payload"]), row["version"], row["key"], row["id"])
        for row in store.query("SELECT * FROM signals WHERE handled IS NULL ORDER BY id")
    ]
