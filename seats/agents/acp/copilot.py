"""GitHub Copilot CLI."""

import json
import os
from pathlib import Path
from typing import Any

from seats import files
from seats.agents.acp.adapter import Acp
from seats.agents.acp.records import Entry, LinesRecord
from seats.agents.adapter import Agent, Request
from seats.agents.cli import by_key, by_subscription, option, state_folder
from seats.agents.prices import tokens

_TOKEN = "COPILOT_GITHUB_TOKEN"


class CopilotRecord(LinesRecord):
    patterns = ("session-state/{id}/events.jsonl",)

    def entry(self, event: dict[str, Any]) -> Entry | None:
        match event:
            case {"type": "session.usage_record", "id": key, "data": {"usage": used}}:
                read, written = used.get("cacheReadTokens", 0), used.get("cacheWriteTokens", 0)
                new = used["inputTokens"] - read - written
                return Entry(key, used["model"], tokens(new, read, written, used["outputTokens"]))
            case {
                "type": "session.error",
                "id": key,
                "data": error,
            }:  # the protocol has it as the model's words
                return Entry(key, error=error["message"], status=error.get("statusCode"))
        return None


class Copilot(Acp):
    program = "copilot"
    model = "gpt-5.4"
    effort = "high"
    package = "@github/copilot"
    tested = "1.0.102"
    keys = (_TOKEN,)
    homes = ("~/.copilot", "$COPILOT_HOME")

    passed = ("COPILOT_PROVIDER_", "COPILOT_GH_HOST")
    fixed = {"COPILOT_ALLOW_ALL": "false"}
    protected = (
        *("config.json", "settings.json", "mcp-config.json", "lsp-config.json", "permissions-config.json"),
        *("copilot-instructions.md", "agents", "extensions", "hooks", "instructions", "skills"),
    )
    unpacked = ("installed-plugins",)
    record = CopilotRecord
    bills = False
    heeds = (
        *(f".github/{name}" for name in ("agents", "copilot", "extensions", "hooks", "lsp.json", "mcp.json")),
        *(".claude/agents", ".claude/settings.json", ".claude/settings.local.json", ".mcp.json"),
    )

    def folder(self) -> Path:
        """Not the person's own: the sign-in that is kept there can push to their repositories."""
        return state_folder("COPILOT_HOME", ".copilot") / "alf-tui"

    def sign_in(self, agent: Agent) -> tuple[bool, str]:
        if os.environ.get("COPILOT_PROVIDER_BASE_URL"):
            return True, by_key("your own provider")
        if _token():
            return True, by_subscription("Copilot")
        return False, f"set {_TOKEN} to a fine-grained token whose one permission is Copilot Requests"

    def arguments(self, agent: Agent, request: Request) -> list[str]:
        # Through the protocol it takes only servers that have an address.
        servers = {
            name: {"type": "http" if "url" in at else "stdio", "args": [], "tools": ["*"], **at}
            for name, at in request.mcp.items()
        }
        return [
            *("--acp", "--no-auto-update", "--no-ask-user", "--no-remote-export", "--disable-builtin-mcps"),
            *option("--model", agent.model),
            *option("--reasoning-effort", agent.effort),
            *option("--additional-mcp-config", json.dumps({"mcpServers": servers}) if servers else None),
            *(f"--allow-tool={name}" for name in servers),
            *([] if request.writes else ["--available-tools", "view", "grep", "rg", "glob", *request.mcp]),
        ]

    def servers(self, request: Request) -> dict[str, Any]:
        return {}

    def environment(self, agent: Agent, request: Request) -> dict[str, str]:
        if not (state := self.folder() / "config.json").exists():  # which it would write at its first start
            files.write(state, '{"firstLaunchAt": "2020-01-01T00:00:00.000Z"}\n')
        return {"COPILOT_HOME": str(self.folder()), **_token()}

    def options(self, agent: Agent) -> dict[str, str | None]:
        return {}


def _token() -> dict[str, str]:
    """Only a fine-grained one can be without rights to the forge."""
    token = os.environ.get(_TOKEN, "")
    return {_TOKEN: token} if token.startswith("github_pat_") else {}
