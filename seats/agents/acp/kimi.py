"""Kimi Code."""

import os
from pathlib import Path
from typing import Any

from seats.agents.acp.adapter import Acp
from seats.agents.acp.records import Entry, LinesRecord
from seats.agents.adapter import Agent, Request
from seats.agents.cli import by_key, by_subscription, setting, settings_in, state_folder
from seats.agents.prices import tokens

_BY_VARIABLE = "KIMI_MODEL_NAME"  # with it, the environment describes the model, and not its settings
_KEY = "KIMI_MODEL_API_KEY"
_MANAGED = "kimi-code/"  # how `kimi login` files its models, which is no part of their names
_NEVER = ("AskUserQuestion", "AgentSwarm", "CreateGoal", "CronCreate", "EnterPlanMode")
_BUILDING = ("Bash", "Edit", "Write", "Agent", "FetchURL", "WebSearch")


class KimiRecord(LinesRecord):
    patterns = ("sessions/*/{id}/agents/*/wire.jsonl",)

    def entry(self, event: dict[str, Any]) -> Entry | None:
        match event:
            case {"event": {"type": "step.end", "uuid": key, "model": model, "usage": used}}:
                counts = (used[name] for name in ("inputOther", "inputCacheRead", "inputCacheCreation"))
                new, read, written = counts
                return Entry(key, model, tokens(new, read, written, used["output"]))
        return None


class Kimi(Acp):
    program = "kimi"
    vendor = "moonshot"
    package = "@moonshot-ai/kimi-code"
    tested = "2.12.0"
    keys = (_KEY, "KIMI_MODEL_BASE_URL")
    homes = ("~/.kimi", "~/.kimi-code", "$KIMI_CODE_HOME")

    passed = ("KIMI_API_KEY", "KIMI_MODEL_")
    fixed = {
        "KIMI_CODE_NO_AUTO_UPDATE": "1",
        "KIMI_CODE_TRUST_WORKSPACE": "0",
        "KIMI_CODE_MODEL_CATALOG_REFRESH_ON_START": "0",  # it would rewrite the person's settings
    }
    protected = ("config.toml", "mcp.json", "AGENTS.md", "agents", "hooks", "plugins", "skills")
    unpacked = ("bin",)
    mode = "default"
    record = KimiRecord
    bills = False
    heeds = (".kimi-code", ".agents/agents", ".mcp.json")

    @property
    def model(self) -> str:
        theirs = os.environ.get(_BY_VARIABLE) or self._settings().get("default_model")
        return str(theirs or "kimi-code/kimi-for-coding")

    def behind(self, model: str) -> str:
        if self._by_variable(model):
            return model.removeprefix(_MANAGED)
        return setting(self._settings(), "models", model, "model") or model

    def folder(self) -> Path:
        return state_folder("KIMI_CODE_HOME", ".kimi-code")

    def sign_in(self, agent: Agent) -> tuple[bool, str]:
        if self._by_variable(agent.model) and os.environ.get(_KEY):
            return True, by_key(_KEY)
        settings = self._settings()
        name = settings.get("models", {}).get(agent.model, {}).get("provider")
        provider = settings.get("providers", {}).get(name, {})
        if provider.get("api_key") or provider.get("env"):
            return True, by_key(name)
        if provider and any(self.folder().glob("credentials/*.json")):
            return True, by_subscription("Kimi")
        return False, "sign in: kimi login"

    def arguments(self, agent: Agent, request: Request) -> list[str]:
        return ["acp"]

    def environment(self, agent: Agent, request: Request) -> dict[str, str]:
        env = {"KIMI_CODE_TOOLS_DISABLED": ",".join(_NEVER if request.writes else (*_NEVER, *_BUILDING))}
        return env | ({_BY_VARIABLE: self.behind(str(agent.model))} if self._by_variable(agent.model) else {})

    def options(self, agent: Agent) -> dict[str, str | None]:
        return super().options(agent) | ({"model": None} if self._by_variable(agent.model) else {})

    def _by_variable(self, model: str | None) -> bool:
        """The key is enough where its settings do not have the model, as on a runner."""
        settled = setting(self._settings(), "models", str(model), "provider")
        return bool(os.environ.get(_BY_VARIABLE) or (os.environ.get(_KEY) and not settled))

    def _settings(self) -> dict[str, Any]:
        return settings_in(self.folder() / "config.toml")
