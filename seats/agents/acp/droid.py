"""Factory Droid."""

import json
import os
from collections.abc import Iterator
from glob import escape
from pathlib import Path

from seats import files
from seats.agents.acp.adapter import Acp
from seats.agents.acp.records import Entry, Record
from seats.agents.adapter import Agent, Request
from seats.agents.cli import by_key, by_subscription, setting, settings_in, state_folder
from seats.agents.prices import tokens


class DroidRecord(Record):
    def entries(self) -> Iterator[Entry]:
        for path in self.folder.glob(f"sessions/*/{escape(self.session)}.settings.json"):
            kept = json.loads(path.read_bytes())
            used = kept.get("inclusiveTokenUsage") or kept["tokenUsage"]
            new, read, written = (used[f"{name}Tokens"] for name in ("input", "cacheRead", "cacheCreation"))
            yield Entry("total", kept["model"], tokens(new, read, written, used["outputTokens"]))

    def release(self) -> None:
        """It may exit with the file locked, and would then count no tokens in its next call."""
        for lock in self.folder.glob(f"sessions/*/{escape(self.session)}.settings.json.lock"):
            files.remove(lock)


class Droid(Acp):
    program = "droid"
    model = "gpt-5.6-sol"
    effort = "high"
    package = "droid"
    tested = "0.215.0"
    keys = ("FACTORY_API_KEY",)
    homes = ("~/.factory", "$FACTORY_HOME_OVERRIDE/.factory")
    obeys = ("agents.md", "claude.md", "design.md", "skill.md")  # those on the way to any file that it reads

    passed = ("FACTORY_API_",)
    fixed = {"FACTORY_DROID_AUTO_UPDATE_ENABLED": "false", "FACTORY_DISABLE_SETTINGS_PERSISTENCE": "true"}
    protected = (
        *("settings.json", "settings.local.json", "config.json", "mcp.json", "hooks.json", "AGENTS.md"),
        *("commands", "hooks", "skills"),
    )
    unpacked = ("bin", "droids", "plugins/cache", "plugins/installed_plugins.json")
    mode = "normal"
    record = DroidRecord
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
