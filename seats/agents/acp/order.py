"""What the adapter tells the bridge."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Order:
    writes: bool
    hook: str | None
    mcp: dict[str, Any]
    conversation: dict[str, Any] | None
    options: dict[str, str]  # the session's, by the protocol's category
    lobby: str  # an empty folder, to start in where the seat would configure the CLI
    shuns: list[str]  # the paths in the seat that would; `.` is any seat
    record: list[str] | None  # its `Record` as `module:Class`, and the CLI's folder
