"""Codex."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from seats.agents.adapter import Agent, Launch, Request
from seats.agents.cli import (
    Cli,
    EventReader,
    by_key,
    by_subscription,
    option,
    own_files,
    settings_in,
    state_folder,
    text_of,
    variables,
)
from seats.agents.prices import price, total
from seats.agents.schema import strict, without_filler, write_schema
from seats.jobs.lines import Tail
from seats.jobs.reader import Note, json_object
from seats.jobs.spec import Trouble

_PROTECTED = (
    *("config.toml", "hooks.json", ".env", "AGENTS.md", "AGENTS.override.md"),
    *("agents", "hooks", "packages", "plugins", "prompts", "rules", "skills"),
)
_SIGN_IN = ("CODEX_API_KEY", "CODEX_ACCESS_TOKEN", "CODEX_HOME", "CODEX_CA_CERTIFICATE", "OPENAI_")
_SIGN_IN_SETTINGS = ("model_provider", "openai_base_url", "chatgpt_base_url", "cli_auth_credentials_store")
_FIXED = {
    "approval_policy": "never",
    "allow_login_shell": False,  # it would drop the job's PATH, and the shims with it
    "analytics.enabled": False,
    # A Developer could instruct its Reviewer through a seat's AGENTS.md or skills.
    "project_doc_max_bytes": 0,
    "skills.include_instructions": False,
    "skills.bundled.enabled": False,
    "features.plugins": False,
    "features.apps": False,  # an account's connectors can reach the forge
    "features.shell_snapshot": False,  # it would write the environment to disk
    "features.unbounded_connection_retries": False,
}

# Codex words its errors, and gives them no codes.
_ERRORS: dict[str, Trouble] = {
    r"unexpected status 401|Your access token could not be refreshed": "signed_out",
    r"(exceeded retry limit, last status:|unexpected status) 429|You.ve hit your usage limit": "usage_limit",
    r"Quota exceeded|unexpected status 402": "billing",
}
_TOKENS = {
    "input_tokens": "input_tokens",
    "cached_input_tokens": "cache_read_tokens",
    "cache_write_input_tokens": "cache_write_tokens",
    "output_tokens": "output_tokens",
}
_TOOLS = ("command_execution", "file_change", "mcp_tool_call", "web_search")


class Codex(Cli):
    program = "codex"
    vendor = "openai"
    model = "gpt-6.3-astra"
    effort = "high"
    package = "@openai/codex"
    tested = "0.182.0"
    keys = ("CODEX_API_KEY",)
    homes = ("~/.codex",)

    def priced(self, model: str) -> bool | None:
        return price(model, "openai", input_tokens=1) is not None

    def sign_in(self, agent: Agent) -> tuple[bool, str]:
        settings, env = _sign_in_settings(state_folder("CODEX_HOME", ".codex"))
        for name, provider in settings.get("model_providers", {}).items():
            if not provider.get("requires_openai_auth"):
                key = provider.get("env_key")
                return (False, f"set {key}") if key and key not in env else (True, by_key(f"provider {name}"))
        if env.get("CODEX_API_KEY"):  # which `login status` does not see
            return True, by_key("CODEX_API_KEY")
        status = self.ask(agent, "login", "status")
        if status.returncode:
            return False, "sign in: codex login"
        return True, by_subscription("ChatGPT plan") if "ChatGPT" in status.stderr else by_key("stored")

    def launch(self, agent: Agent, request: Request) -> Launch:
        folder = state_folder("CODEX_HOME", ".codex")
        settings, env = _sign_in_settings(folder)
        settings |= _FIXED
        if agent.effort:
            settings["model_reasoning_effort"] = agent.effort
        if request.mcp:
            settings["mcp_servers"] = {
                name: {"default_tools_approval_mode": "approve", **server}
                for name, server in request.mcp.items()
            }
        if request.hook:
            hook = {"type": "command", "command": f"{request.hook} || exit 2"}
            settings["hooks.PreToolUse"] = [{"hooks": [hook]}]
        if request.sandboxed:
            sandbox = "danger-full-access"  # inside another sandbox its own fails, and says nothing
        else:
            sandbox = "workspace-write" if request.writes else "read-only"
            settings["sandbox_workspace_write.network_access"] = True
        argv = [
            *self.command(agent),
            *("exec", "--json", "--output-schema", str(write_schema(request.inputs, strict(request.schema)))),
            *("-s", sandbox, "--ignore-user-config", "--ignore-rules", "--skip-git-repo-check"),
            *option("-m", agent.model),
            *(word for key, value in settings.items() for word in ("-c", f"{key}={_toml(value)}")),
            *(["--dangerously-bypass-hook-trust"] if request.hook else []),
            *option("resume", request.conversation and request.conversation["id"]),
            "-",
        ]
        reader = CodexReader.described(
            conversation=request.conversation, model=agent.model, schema=request.schema, folder=str(folder)
        )
        return Launch(argv, reader, env, writable=(str(folder),), protected=own_files(folder, _PROTECTED))


def _sign_in_settings(folder: Path) -> tuple[dict[str, Any], dict[str, str]]:
    """Of the person's settings and environment, only what reaches the model: no trust, hooks or servers."""
    theirs = settings_in(folder / "config.toml")
    settings = {key: theirs[key] for key in _SIGN_IN_SETTINGS if key in theirs}
    env = variables(os.environ, *_SIGN_IN)
    if env.get("OPENAI_BASE_URL"):
        settings["openai_base_url"] = env["OPENAI_BASE_URL"]
    name = settings.get("model_provider")
    if provider := theirs.get("model_providers", {}).get(name):
        headers = provider.setdefault("env_http_headers", {})
        env |= {
            key: os.environ[key]
            for key in (provider.get("env_key"), *headers.values())
            if key and key in os.environ
        }
        # Keys written into the file go by the environment: a command line is there for all to read.
        if token := provider.pop("experimental_bearer_token", None):
            provider["env_key"], env["ALF_PROVIDER_KEY"] = "ALF_PROVIDER_KEY", token
        for number, (header, value) in enumerate(provider.pop("http_headers", {}).items()):
            env[headers.setdefault(header, f"ALF_PROVIDER_HEADER_{number}")] = value
        settings["model_providers"] = {name: provider}
    return settings, env


def _toml(value: object) -> str:
    if isinstance(value, Mapping):
        return "{" + ",".join(f"{_toml(key)}={_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join(map(_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


class CodexReader(EventReader):
    """Codex counts tokens for the whole conversation, so that carries the count already paid for."""

    def __init__(
        self, conversation: dict[str, Any] | None, model: str | None, schema: dict[str, Any], folder: str
    ) -> None:
        super().__init__()
        self._model, self._schema, self._folder = model, schema, Path(folder)
        self._id: str | None = conversation["id"] if conversation else None
        self._tokens: dict[str, int] = dict(conversation["tokens"] if conversation else {})
        self._spent: float | None = 0.0
        self._record: Tail | None = None
        self._message = ""
        self._running: set[str] = set()

    def conversation(self) -> dict[str, Any] | None:
        return {"id": self._id, "tokens": self._tokens} if self._id else None

    def stderr(self, line: str) -> Iterable[Note]:
        if self._id and f"no rollout found for thread id {self._id}" in line:
            self.fail("conversation_lost", line)
        elif line.startswith("Error: Not logged in"):  # with no sign-in at all, it prints no event
            self.fail("signed_out", line.removeprefix("Error: "))
        return super().stderr(line)

    def event(self, event: dict[str, Any]) -> Iterable[Note]:
        match event:
            case {"type": "thread.started", "thread_id": str(thread)}:
                if self._id not in (None, thread):  # it began afresh, and said nothing
                    self.fail("conversation_lost", f"Codex has no conversation {self._id}")
                self._id = thread
            case {"type": "item.started" | "item.completed", "item": item}:
                yield from self._item(item, event["type"] == "item.completed")
            case {"type": "error", "message": message}:
                cause = re.sub(r"^Reconnecting\.\.\. \S+ \((.*)\)$", r"\1", message, flags=re.DOTALL)
                if _trouble(cause) == "signed_out":
                    self.fail("signed_out", cause)
                yield "notice", message
            case {"type": "turn.completed"} if not self.hopeless:
                envelope = json_object(self._message)
                self.finish(envelope and without_filler(envelope, self._schema))
                self.poll()
                self._count(event["usage"])
            case {"type": "turn.failed", "error": {"message": message}} if not self.hopeless:
                self.fail(_trouble(message), message)
                self.resets_at = _reset_time(message, datetime.now())

    def _item(self, item: dict[str, Any], completed: bool) -> Iterator[Note]:
        if item["type"] in _TOOLS:
            if item["id"] not in self._running:
                self._running.add(item["id"])
                self.turns += 1
                yield "tool", _tool_call(item)
            if completed:
                self._running.remove(item["id"])
                yield "result", _tool_result(item)
                if item.get("status") == "failed":
                    yield "result", f"exit code {item['exit_code']}" if item.get("exit_code") else "failed"
        elif completed and item["type"] == "agent_message":
            self._message = item["text"]
            yield "message", item["text"]
        elif item["type"] == "error" and "--dangerously-bypass-hook-trust" not in item["message"]:
            yield "notice", item["message"]

    def poll(self) -> None:
        """Stdout has tokens only after a call that ends well; codex's own record has them as it goes."""
        if self._id and not self._record:
            with suppress(OSError, ValueError):
                for path in self._folder.glob(f"sessions/*/*/*/rollout-*-{self._id}.jsonl"):
                    self._record = Tail(str(path))
        for line in self._record.read(64 << 20) if self._record else ():
            match json_object(line) if '"token_count"' in line else None:
                case {"payload": {"type": "token_count", "info": {"total_token_usage": dict(usage)}}}:
                    self._count(usage)

    def _count(self, usage: dict[str, Any]) -> None:
        """Price what is new since the last count. That is one request, as price tiers need."""
        counts = {key: count for key in _TOKENS if isinstance(count := usage.get(key), int)}
        new = {key: count - self._tokens.get(key, 0) for key, count in counts.items()}
        if new.get("input_tokens", 0) > 0:
            self._tokens = counts
            cost = price(self._model, "openai", **{_TOKENS[key]: max(0, n) for key, n in new.items()})
            self.cost_usd = self._spent = total([self._spent, cost])


def _tool_call(item: dict[str, Any]) -> str:
    match item["type"]:
        case "command_execution":
            return str(item["command"])
        case "file_change":
            return ", ".join(f"{change['kind']} {change['path']}" for change in item["changes"])
        case "mcp_tool_call":
            return f"{item['server']}.{item['tool']} {json.dumps(item.get('arguments'), ensure_ascii=False)}"
    return f"search {item.get('query', '')}"


def _tool_result(item: dict[str, Any]) -> str:
    match item:
        case {"result": {"content": list(blocks)}}:
            return text_of(blocks)
        case {"error": {"message": str(message)}}:
            return message
    return item.get("aggregated_output") or ""


def _trouble(message: str) -> Trouble:
    return next((trouble for words, trouble in _ERRORS.items() if re.match(words, message)), "error")


def _reset_time(message: str, now: datetime) -> float | None:
    """From `try again at 8:00 PM.` or `… at Jan 5th, 2027 8:00 PM.`, local times cut to the minute."""
    found = re.search(r"ry again at (?:(\w{3} \d+)\w\w, (\d{4}) )?(\d+:\d\d [AP]M)", message)
    if not found:
        return None
    day = f"{found[1]} {found[2]}" if found[1] else now.strftime("%b %d %Y")
    try:
        return (
            datetime.strptime(f"{day} {found[3]}", "%b %d %Y %I:%M %p") + timedelta(minutes=1)
        ).timestamp()
    except ValueError:
        return None
