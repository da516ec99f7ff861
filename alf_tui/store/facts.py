"""What the line has found out, apart from any one run."""

import json
from typing import Any

from alf_tui.store.database import Store


class Facts:
    """The stored facts of one kind, by key."""

    def __init__(self, store: Store, kind: str) -> None:
        self._store, self._kind = store, kind

    def get(self, key: str) -> Any:
        found = self._store.query("SELECT value FROM facts WHERE kind = ? AND key = ?", self._kind, key)
        return json.loads(found[0][0]) if found else None

    def all(self) -> dict[str, Any]:
        found = self._store.query("SELECT key, value FROM facts WHERE kind = ?", self._kind)
        return {key: json.loads(value) for key, value in found}

    def set(self, key: str, value: Any) -> None:
        self._store.insert("facts", conflict="REPLACE", kind=self._kind, key=key, value=json.dumps(value))

    def forget(self, key: str) -> None:
        self._store.query("DELETE FROM facts WHERE kind = ? AND key = ?", self._kind, key)
