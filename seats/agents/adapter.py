"""The seam between the line and an agent CLI."""

import os
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from seats.jobs.spec import Caps


@dataclass(frozen=True)
class Agent:
    """A coding CLI with its vendor, model and effort pinned."""

    name: str
    cli: str
    vendor: str
    model: str | None = None
    effort: str | None = None
    command: tuple[str, ...] = ()  # the program; for a known CLI it replaces the one on PATH


@dataclass(frozen=True)
class Request:
    """One call of an agent. The prompt itself goes to the job's stdin."""

    schema: dict[str, Any]  # the envelope's JSON Schema, as pydantic writes it
    inputs: Path  # a folder for files that the CLI needs, which the job can read and not write
    writes: bool
    sandboxed: bool  # whether the line's own sandbox is around the job
    caps: Caps = field(default_factory=Caps)
    conversation: dict[str, Any] | None = None  # from the last `Report`, to resume
    tools: tuple[str, ...] | None = None
    mcp: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # name: {command, args, env} or {url}
    hook: str | None = None  # the guard's shell command, for a CLI that has a pre-tool hook


@dataclass(frozen=True)
class Launch:
    argv: list[str]
    reader: dict[str, Any]  # JSON that lets the supervisor make this call's stream reader
    env: dict[str, str] = field(default_factory=dict)  # added to the job's, the CLI's own keys included
    writable: tuple[str, ...] = ()  # where the CLI keeps conversations and its sign-in
    protected: tuple[str, ...] = ()  # its settings and hooks, present or not, which must not change


@dataclass(frozen=True)
class Presence:
    installed: bool
    signed_in: bool
    version: str = ""
    detail: str = ""  # how it is billed, or else the remedy


class Adapter(ABC):
    """All that the line knows of one CLI. No other package names one."""

    program: str | None = None  # what to look for on PATH
    package = ""  # on npm
    tested = ""  # the version of it that a runner installs
    keys: tuple[str, ...] = ()  # the variables that sign it in on a runner; by default its provider's key
    homes: tuple[str, ...] = ()  # where its sign-in may lie, from `~` or a `$VARIABLE`
    vendor: str | None = None  # where the model's name does not tell
    effort: str | None = None
    takes_mcp = True  # whether a role's servers can be given to it
    obeys: tuple[str, ...] = ()  # names of files that it takes as instructions, even as a judge
    by_provider = False  # whether it names a model `provider/model`

    @property
    def model(self) -> str | None:
        """What `init` pins."""
        return None

    def behind(self, model: str) -> str:
        """The model that runs under this name, which the person's own settings may have given to another."""
        return model

    def priced(self, model: str) -> bool | None:
        """Whether a call's cost will be known. None where that is up to the agent's own figures."""
        return None

    def hidden(self, writable: Collection[str]) -> Iterable[str]:
        """What is kept from a job, whichever agent's, until that is granted its `writable` folders."""
        return filter(os.path.isabs, (os.path.expanduser(os.path.expandvars(home)) for home in self.homes))

    @abstractmethod
    def installed(self, agent: Agent) -> bool:
        """Quick: it starts no process."""

    @abstractmethod
    def probe(self, agent: Agent) -> Presence:
        """Ask the CLI, offline, for its version and sign-in."""

    @abstractmethod
    def launch(self, agent: Agent, request: Request) -> Launch: ...
