"""An entry under `agents`."""

import os

from pydantic import Field, model_validator

from alf_tui.config.kinds import Section, Words
from seats.agents.adapter import Agent
from seats.agents.makers import MAKERS, company, maker
from seats.agents.providers import qualified
from seats.agents.registry import ADAPTERS


class AgentConfig(Section):
    cli: str = Field(
        description="The coding CLI; or `acp` or `command`, for a program of your own.",
        json_schema_extra={"enum": list(ADAPTERS)},
    )
    vendor: str | None = Field(None, description="The model's maker. Default: read from the model's name.")
    model: str | None = Field(
        None,
        description="The model, as the CLI names it. Default: one for each CLI, which `init` writes down.",
    )
    effort: str | None = Field(
        None, description="How hard the model reasons, in the CLI's own words, such as `high`."
    )
    command: list[str] = Field(
        [], description="The program and its arguments. For a known CLI it replaces the program on `PATH`."
    )
    writable: Words = Field([], description="Paths outside the seat that this agent may write.")
    readable: Words = Field([], description="Hidden paths that this agent may read.")
    credentials: Words = Field([], description="Secret variables that this agent may see.")

    @model_validator(mode="after")
    def _complete(self) -> AgentConfig:
        if self.cli not in ADAPTERS:
            raise ValueError(f"cli is {self.cli}, which is none of {', '.join(ADAPTERS)}")
        adapter = ADAPTERS[self.cli]
        if not (self.command or adapter.program):
            raise ValueError("name its program, as in `command: [python3, /opt/agent.py]`")
        if adapter.by_provider and self.model and not qualified(self.model):
            raise ValueError(
                f"model is {self.model}, and {self.cli} needs its provider too:"
                f" write `provider/model`, as in `{adapter.model}`"
            )
        agent = self.pinned("")
        made = maker(adapter.behind(agent.model or ""))
        # Only another maker's own name overrules the model's. Anything else is a host, a CLI or a slip.
        if self.vendor and made and agent.vendor != made and not company(self.vendor):
            raise ValueError(
                f"vendor is {self.vendor}, but {agent.model} is made by {made}. Leave `vendor` out,"
                f" or if the model's name misleads, give its real maker: one of {', '.join(MAKERS)}"
            )
        if not agent.vendor:
            raise ValueError(
                "name its `vendor`, the maker of its model, so that another vendor can review its work"
            )
        return self

    def pinned(self, name: str) -> Agent:
        adapter = ADAPTERS[self.cli]
        model = self.model or adapter.model
        if said := (self.vendor or "").strip():
            vendor = company(said) or maker(said) or said.casefold()
        else:
            vendor = maker(adapter.behind(model or "")) or maker(model) or adapter.vendor or ""
        command = tuple(os.path.expanduser(word) if word.startswith("~/") else word for word in self.command)
        return Agent(name, self.cli, vendor, model, self.effort or adapter.effort, command)
