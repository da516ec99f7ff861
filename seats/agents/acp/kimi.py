"""Kimi Code."""

import os
from pathlib import Path
from typing import Any

from seats.agents.acp.adapter import Acp
from seats.agents.adapter import Agent, Request
from seats.agents.cli import by_key, by_subscription, settings_in, state_folder

_BY_VARIABLE = "KIMI_MODEL_NAME"  # with it, the environment describes the model, and not its settings
_NEVER = ("AskUserQuestion", "AgentSwarm", "CreateGoal", "CronCreate", "EnterPlanMode")
_BUILDING = ("Bash", "Edit", "Write", "Agent", "FetchURL", "WebSearch")


class Kimi(Acp):
    program: str | None = "kimi"
    vendor: str | None = "moonshot"
    package = "@moonshot-ai/kimi-code"

    passed = ("KIMI_API_KEY", "KIMI_MODEL_")
    fixed = {
        "KIMI_CODE_NO_AUTO_UPDATE": "1",
        "KIMI_CODE_TRUST_WORKSPACE": "0",
        "KIMI_CODE_MODEL_CATALOG_REFRESH_ON_START": "0",  # it would rewrite the person's settings
    }
    protected = ("config.toml", "mcp.json", "AGENTS.md", "agents", "hooks", "plugins", "skills")
    unpacked = ("bin",)
    mode = "default"
    record = "KimiRecord"
    heeds = (".kimi-code", ".agents/agents", ".mcp.json")

    @property
    def model(self) -> str:
        theirs = os.environ.get(_BY_VARIABLE) or self._settings().get("default_model")
        return str(theirs or "kimi-code/kimi-for-coding")

    def folder(self) -> Path:
        return state_folder("KIMI_CODE_HOME", ".kimi-code")

    def sign_in(self, agent: Agent) -> tuple[bool, str]:
        if os.environ.get(_BY_VARIABLE) and os.environ.get("KIMI_MODEL_API_KEY"):
            return True, by_key("KIMI_MODEL_API_KEY")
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
        return env | ({_BY_VARIABLE: str(agent.model)} if os.environ.get(_BY_VARIABLE) else {})

    def options(self, agent: Agent) -> dict[str, str | None]:
        return super().options(agent) | ({"model": None} if os.environ.get(_BY_VARIABLE) else {})

    def _settings(self) -> dict[str, Any]:
        return settings_in(self.folder() / "config.toml")
