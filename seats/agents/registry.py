"""Every adapter, by the name that a configuration's `cli` gives it."""

from collections.abc import Collection, Iterator, Mapping
from functools import cache
from pkgutil import resolve_name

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
    made: Adapter = resolve_name(f"seats.agents.{_PLACES[name]}")()
    return made


class _Adapters(Mapping[str, Adapter]):
    def __getitem__(self, name: str) -> Adapter:
        return _adapter(name)

    def __iter__(self) -> Iterator[str]:
        return iter(_PLACES)

    def __len__(self) -> int:
        return len(_PLACES)


ADAPTERS: Mapping[str, Adapter] = _Adapters()


def sign_ins(writable: Collection[str]) -> list[str]:
    """Every agent's folders that may hold one. A job is granted its own afterwards."""
    return [place for adapter in ADAPTERS.values() for place in adapter.hidden(writable)]
