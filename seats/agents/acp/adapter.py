"""Any agent that speaks the protocol. A known CLI adds its facts to this."""

import json
import os
import sys
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from seats.agents.acp.order import Order
from seats.agents.acp.reader import AcpReader
from seats.agents.acp.records import Record
from seats.agents.adapter import Agent, Launch, Presence, Request
from seats.agents.cli import Cli, own_files, variables
from seats.agents.command import Command

# Isolated, since a seat may hold a `seats` or an `acp` of its own.
_START = (
    "import sys; sys.path += sys.argv[1].split(':');"
    "from seats.agents.acp.bridge import main; main(sys.argv[2:])"
)


class Acp(Cli):
    passed: tuple[str, ...] = ()  # the beginnings of its variables' names, keys included
    fixed: dict[str, str] = {}
    protected: tuple[str, ...] = ()  # in its folder
    unpacked: tuple[str, ...] = ()  # likewise, once it has made them itself
    mode: str | None = None  # the one in which it asks before it acts
    record: type[Record] | None = None
    bills = True  # whether it may give a cost of its own, and not just tokens
    retries = ""  # finds, on its stderr, an error that it would retry for ever
    # What in a seat it would run or be configured by, whatever it is told. None if it can be told not to.
    heeds: tuple[str, ...] | None = ()

    def priced(self, model: str) -> bool | None:
        return super().priced(model) or (None if self.bills else False)

    def folder(self) -> Path | None:
        """Where it keeps conversations and its sign-in."""
        return None

    def arguments(self, agent: Agent, request: Request) -> list[str]:
        return []

    def environment(self, agent: Agent, request: Request) -> dict[str, str]:
        return {}

    def options(self, agent: Agent) -> dict[str, str | None]:
        """What is chosen through the protocol, and not by its arguments."""
        return {"model": agent.model, "thought_level": agent.effort, "mode": self.mode}

    def servers(self, request: Request) -> dict[str, Any]:
        """Likewise."""
        return dict(request.mcp)

    def installed(self, agent: Agent) -> bool:
        return super().installed(agent) if self.program else Command().installed(agent)

    def probe(self, agent: Agent) -> Presence:
        return super().probe(agent) if self.program else Command().probe(agent)

    def launch(self, agent: Agent, request: Request) -> Launch:
        folder, lobby = self.folder(), request.inputs.absolute() / "lobby"
        lobby.mkdir(parents=True, exist_ok=True)
        order = Order(
            writes=request.writes,
            hook=request.hook,
            mcp=self.servers(request),
            conversation=request.conversation,
            options={category: value for category, value in self.options(agent).items() if value},
            lobby=str(lobby),
            # Instructions give a builder no new rights, but through them it could steer its judge.
            shuns=[] if self.heeds is None else list(self.heeds) if request.writes else ["."],
            record=[f"{self.record.__module__}:{self.record.__name__}", str(folder)] if self.record else None,
        )
        bridge = [sys.executable, "-I", "-c", _START, _import_path(), json.dumps(asdict(order))]
        made = (name for name in self.unpacked if folder and (folder / name).exists())
        return Launch(
            argv=[*bridge, *self.command(agent), *self.arguments(agent, request)],
            reader=AcpReader.described(
                conversation=request.conversation,
                schema=request.schema,
                model=agent.model,
                retries=self.retries,
            ),
            env=variables(os.environ, *self.passed) | self.fixed | self.environment(agent, request),
            writable=(str(folder),) if folder else (),
            protected=own_files(folder, (*self.protected, *made)) if folder else (),
        )


def _import_path() -> str:
    """An isolated Python does not look where `pip install --user` puts things."""
    origins = (spec.origin for spec in map(find_spec, ("seats", "acp")) if spec and spec.origin)
    return ":".join(str(Path(origin).parents[1]) for origin in origins)
