"""OpenCode."""

import json
import os
import secrets
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from seats.agents import providers
from seats.agents.acp.adapter import Acp
from seats.agents.acp.records import Entry, Record
from seats.agents.adapter import Agent, Request
from seats.agents.cli import by_key, setting, settings_in, state_folder
from seats.agents.prices import tokens
from seats.jobs.reader import json_object

_READING = ("read", "grep", "glob", "list", "todowrite", "external_directory")
_BUILDING = {"bash": "ask", "edit": "allow", "webfetch": "allow"}  # asking brings the guard in
_ROLE = "alf-tui"  # an agent of its own, since the person's may have other permissions


class OpenCodeRecord(Record):
    _MESSAGES = """
        SELECT id, time_updated, data FROM message WHERE time_updated >= ?2
        AND session_id IN (SELECT id FROM session WHERE id = ?1 OR parent_id = ?1) ORDER BY time_updated
    """
    _since = 0

    def entries(self) -> Iterator[Entry]:
        for path in self.folder.glob("opencode*.db"):
            with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True, timeout=0.1)) as store:
                rows = store.execute(self._MESSAGES, (self.session, self._since)).fetchall()
            for key, self._since, text in rows:
                message = json.loads(text)
                if used := message.get("tokens"):
                    cache, error = used["cache"], message.get("error", {}).get("data", {})
                    output = used["output"] + used["reasoning"]
                    counts = tokens(used["input"], cache["read"], cache["write"], output)
                    said, status = error.get("message", ""), error.get("statusCode")
                    yield Entry(key, message["modelID"], counts, message["cost"], said, status)


class OpenCode(Acp):
    program = "opencode"
    effort = "high"
    by_provider = True
    package = "opencode-ai"
    tested = "1.19.6"

    passed = ("OPENCODE_API_KEY", "OPENCODE_AUTH_CONTENT")
    fixed = {
        f"OPENCODE_DISABLE_{what}": "1"
        for what in ("PROJECT_CONFIG", "CLAUDE_CODE", "EXTERNAL_SKILLS", "AUTOUPDATE", "LSP_DOWNLOAD")
    }
    protected = ("bin",)
    mode = _ROLE
    record = OpenCodeRecord
    retries = r'message="stream error".* small=false .*error\.error="(.*)"'
    heeds = (".opencode", "opencode.json", "opencode.jsonc")  # their plugins run despite every switch

    @property
    def model(self) -> str:
        return providers.usual_model(self._settings().get("model"), self._stored(), providers.KEY)

    def behind(self, model: str) -> str:
        provider, _, name = model.partition("/")
        return setting(self._settings(), "provider", provider, "models", name, "id") or model

    def hidden(self, writable: Collection[str]) -> Iterator[str]:
        yield str(self.folder())
        if str(self.folder()) not in writable:  # its settings may hold keys, and it only reads them
            yield str(self._config_folder())

    def folder(self) -> Path:
        return state_folder("XDG_DATA_HOME", ".local/share") / "opencode"

    def sign_in(self, agent: Agent) -> tuple[bool, str]:
        provider = providers.provider_of(agent.model)
        if billed := providers.billing(provider, self._stored(), providers.KEY):
            return True, billed
        match self._settings().get("provider", {}).get(provider):
            case {"options": {"apiKey": _}} | {"npm": _}:
                return True, by_key(f"{provider}, from its settings")
        return False, f"sign in to {provider}: opencode auth login"

    def arguments(self, agent: Agent, request: Request) -> list[str]:
        return ["acp", "--pure", "--print-logs", "--log-level", "ERROR"]

    def environment(self, agent: Agent, request: Request) -> dict[str, str]:
        # It does not start unless it finds these or can make them, and a job cannot.
        self._config_folder().mkdir(parents=True, exist_ok=True)
        if not (ignored := self._config_folder() / ".gitignore").exists():
            ignored.write_text("node_modules\npackage.json\npackage-lock.json\nbun.lock\n.gitignore\n")
        allowed = dict.fromkeys([*_READING, *(f"{name}_*" for name in request.mcp)], "allow")
        permission = {"*": "deny", **allowed, **(_BUILDING if request.writes else {})}
        settings = {
            **(json_object(os.environ.get("OPENCODE_CONFIG_CONTENT", "")) or {}),
            "model": agent.model,
            "default_agent": _ROLE,
            "agent": {_ROLE: {"mode": "primary", "permission": permission}, "title": {"disable": True}},
            "share": "disabled",
            **dict.fromkeys(("snapshot", "lsp", "formatter"), False),
        }
        return {
            **providers.keys(providers.provider_of(agent.model)),
            "OPENCODE_CONFIG_CONTENT": json.dumps(settings),
            "OPENCODE_SERVER_PASSWORD": secrets.token_hex(16),  # it listens on loopback, where other jobs are
        }

    def _config_folder(self) -> Path:
        return state_folder("XDG_CONFIG_HOME", ".config") / "opencode"

    def _settings(self) -> dict[str, Any]:
        folder = self._config_folder()
        return settings_in(folder / "opencode.json") | settings_in(folder / "opencode.jsonc")

    def _stored(self) -> dict[str, Any]:
        return settings_in(self.folder() / "auth.json")
