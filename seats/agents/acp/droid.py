"""Factory Droid."""

import os
from pathlib import Path

from seats.agents.acp.adapter import Acp
from seats.agents.adapter import Agent, Request
from seats.agents.cli import by_key, by_subscription, setting, settings_in, state_folder


class Droid(Acp):
    program: str | None = "droid"
    model = "gpt-5.6-sol"
    effort: str | None = "high"
    package = "droid"
    obeys = ("agents.md", "claude.md", "design.md", "skill.md")  # those on the way to any file that it reads

    passed = ("FACTORY_API_",)
    fixed = {"FACTORY_DROID_AUTO_UPDATE_ENABLED": "false", "FACTORY_DISABLE_SETTINGS_PERSISTENCE": "true"}
    protected = (
        *("settings.json", "settings.local.json", "config.json", "mcp.json", "hooks.json", "AGENTS.md"),
        *("commands", "hooks", "skills"),
    )
    unpacked = ("bin", "droids", "plugins/cache", "plugins/installed_plugins.json")
    mode = "normal"
    record = "DroidRecord"
    bills = False
    heeds = (".factory",)

    def behind(self, model: str) -> str:
        match settings_in(self.folder() / "settings.json"):
            case {"customModels": list(own)}:
                named = (setting(each, "model") for each in own if setting(each, "id") == model)
                return next(named, None) or model
        return model

    def folder(self) -> Path:
        return state_folder("FACTORY_HOME_OVERRIDE", "") / ".factory"

    def sign_in(self, agent: Agent) -> tuple[bool, str]:
        if not (os.environ.get("FACTORY_API_KEY") or any(self.folder().glob("auth.*"))):
            return False, "sign in: run droid, or set FACTORY_API_KEY"
        own = (agent.model or "").startswith("custom:")
        return True, by_key("the custom model's") if own else by_subscription("Factory")

    def arguments(self, agent: Agent, request: Request) -> list[str]:
        return ["exec", "--output-format", "acp"]
