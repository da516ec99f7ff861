"""Every adapter, by the name that a configuration's `cli` gives it."""

from seats.agents.adapter import Adapter
from seats.agents.claude import Claude
from seats.agents.codex import Codex
from seats.agents.command import Command

ADAPTERS: dict[str, Adapter] = {
    "claude": Claude(),
    "codex": Codex(),
    "command": Command(),
}
