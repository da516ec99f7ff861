"""Every adapter, by the name that a configuration's `cli` gives it."""

from collections.abc import Iterator, Mapping
from functools import cache
from importlib import import_module

# Every command pays for these, and supervisors are forked with them loaded. The rest load when asked for.
from seats.agents import claude, codex, command  # noqa: F401
from seats.agents.adapter import Adapter

_PLACES = {
    "claude": "claude:Claude",
    "codex": "codex:Codex",
    "gemini": "acp.gemini:Gemini",
    "opencode": "acp.opencode:OpenCode",
    "pi": "pi:Pi",
    "droid": "acp.droid:Droid",
    "copilot": "acp.copilot:Copilot",
    "kimi": "acp.kimi:Kimi",
    "acp": "acp.adapter:Acp",
    "command": "command:Command",
}


@cache
def _adapter(name: str) -> Adapter:
    module, _, kind = _PLACES[name].partition(":")
    made: Adapter = getattr(import_module(f"seats.agents.{module}"), kind)()
    return made


class _Adapters(Mapping[str, Adapter]):
    def __getitem__(self, name: str) -> Adapter:
        return _adapter(name)

    def __iter__(self) -> Iterator[str]:
        return iter(_PLACES)

    def __len__(self) -> int:
        return len(_PLACES)


ADAPTERS: Mapping[str, Adapter] = _Adapters()
