"""An entry under `agents`."""

from pydantic import model_validator

from alf_tui.config.kinds import Section, Words
from seats.agents.adapter import Agent
from seats.agents.makers import maker
from seats.agents.registry import ADAPTERS


class AgentConfig(Section):
    cli: str
    vendor: str | None = None
    model: str | None = None
    effort: str | None = None
    command: list[str] = []
    writable: Words = []
    readable: Words = []
    credentials: Words = []

    @model_validator(mode="after")
    def _complete(self) -> "AgentConfig":
        if self.cli not in ADAPTERS:
            raise ValueError(f"cli is {self.cli}, which is none of {', '.join(ADAPTERS)}")
        adapter = ADAPTERS[self.cli]
        if not (self.command or adapter.program):
            raise ValueError("name its program, as in `command: [python3, /opt/agent.py]`")
        if not self.pinned("").vendor:
            raise ValueError(
                "name its `vendor`, the maker of its model, so that another vendor can review its work"
            )
        return self

    def pinned(self, name: str) -> Agent:
        adapter = ADAPTERS[self.cli]
        model = self.model or adapter.model
        vendor = (self.vendor or maker(model) or adapter.vendor or "").casefold()
        return Agent(name, self.cli, vendor, model, self.effort or adapter.effort, tuple(self.command))
