"""Every adapter, by the name that a configuration's `cli` gives it."""

from seats.agents.adapter import Adapter
from seats.agents.command import Command

ADAPTERS: dict[str, Adapter] = {
    "command": Command(),
}
