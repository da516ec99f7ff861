"""An entry under `agents`."""

from pydantic import model_validator

from alf_tui.config.kinds import Section, Words
from seats.agents.adapter import Agent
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
        if not (self.vendor or adapter.vendor):
            raise ValueError("name its `vendor`, so that another vendor can review its work")
        return self

    def pinned(self, name: str) -> Agent:
        adapter = ADAPTERS[self.cli]
        vendor = (self.vendor or adapter.vendor or "").casefold()
        return Agent(
            name,
            self.cli,
            vendor,
            self.model or adapter.model,
            self.effort or adapter.effort,
            tuple(self.command),
        )
