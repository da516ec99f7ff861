"""Gemini CLI."""

import json
import os
import re
from pathlib import Path
from typing import Any

from seats import files
from seats.agents.acp.adapter import Acp
from seats.agents.acp.records import Entry, LinesRecord
from seats.agents.adapter import Agent, Request
from seats.agents.cli import by_key, by_subscription, option, settings_in, state_folder, variables
from seats.agents.prices import tokens
from seats.sandbox.credentials import read

_NEVER = ("enter_plan_mode", "ask_user", "save_memory")
_BUILDING = ("run_shell_command", "write_file", "replace", "web_fetch", "google_web_search", "invoke_agent")
_ALIASES = ("auto", "pro", "flash", "flash-lite")  # its records name the model that answered
_SIGN_IN = ("GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_CLOUD_PROJECT", "GOOGLE_CLOUD_LOCATION")


class GeminiRecord(LinesRecord):
    patterns = ("tmp/*/chats/session-*-{id:.8}.jsonl", "tmp/*/chats/{id}/*.jsonl")

    def entry(self, event: dict[str, Any]) -> Entry | None:
        if not (used := event.get("tokens")):
            return None
        read, output = used["cached"], used["output"] + used["thoughts"]
        return Entry(event["id"], event["model"], tokens(used["input"] - read, read, 0, output))


class Gemini(Acp):
    program = "gemini"
    vendor = "google"
    model = "pro"  # its alias for the best that the account may use
    package = "@google/gemini-cli"
    tested = "0.72.0"
    keys = ("GEMINI_API_KEY",)
    homes = ("~/.gemini", "$GEMINI_CLI_HOME/.gemini")
    takes_mcp = False  # only in a folder that it trusts, whose settings it then obeys

    passed = ("GEMINI_API_", "GOOGLE_GEMINI_", "GOOGLE_GENAI_")
    fixed = {
        "GEMINI_CLI_TRUST_WORKSPACE": "false",
        "GEMINI_CLI_NO_RELAUNCH": "true",
        "GEMINI_SANDBOX": "false",
        "NO_BROWSER": "true",
    }
    protected = (
        *("settings.json", "trustedFolders.json", "trusted_hooks.json", ".env", "GEMINI.md"),
        *("agents", "commands", "extensions", "hooks", "policies", "skills"),
    )
    unpacked = ("tmp/bin",)
    record = GeminiRecord
    bills = False
    heeds = None

    def priced(self, model: str) -> bool | None:
        return model in _ALIASES or super().priced(model)

    def folder(self) -> Path:
        return state_folder("GEMINI_CLI_HOME", "") / ".gemini"

    def sign_in(self, agent: Agent) -> tuple[bool, str]:
        method, keys = self._method(), self._keys()
        if method == "oauth-personal":
            if (self.folder() / "oauth_creds.json").exists():
                return True, by_subscription("Google account")
        elif method in ("vertex-ai", "compute-default-credentials"):
            return True, by_key("Google Cloud")
        elif keys["GEMINI_API_KEY"] or (method and (self.folder() / "gemini-credentials.json").exists()):
            return True, by_key("Gemini API")
        return False, "sign in: run gemini, or set GEMINI_API_KEY"

    def arguments(self, agent: Agent, request: Request) -> list[str]:
        policy = request.inputs.absolute() / "gemini.toml"  # it takes the place of the person's own
        denied = _NEVER if request.writes else (*_NEVER, *_BUILDING)
        files.write(policy, f'[[rule]]\ntoolName = {json.dumps(denied)}\ndecision = "deny"\npriority = 999\n')
        return [
            *("--acp", "--approval-mode", "default", "--extensions", "none", "--policy", str(policy)),
            *option("--model", agent.model),
        ]

    def environment(self, agent: Agent, request: Request) -> dict[str, str]:
        cloud = variables(os.environ, "GOOGLE_") if self._method() == "vertex-ai" else {}
        return cloud | self._keys()

    def options(self, agent: Agent) -> dict[str, str | None]:
        return {"thought_level": agent.effort}

    def _method(self) -> str | None:
        match settings_in(self.folder() / "settings.json"):
            case {"security": {"auth": {"selectedType": str(method)}}}:
                return method
        return None

    def _keys(self) -> dict[str, str]:
        """Each is set, if only to nothing: it takes any that is unset from the seat's `.env`."""
        lines = "\n".join(read(f"{place}/.env") for place in (self.folder().parent, self.folder()))
        kept = dict(
            re.findall(r"""^[\ufeff \t]*(?:export +)?(\w+) *= *["']?([^\s"']*)""", lines, re.MULTILINE)
        )
        return {name: os.environ.get(name) or kept.get(name, "") for name in _SIGN_IN}
