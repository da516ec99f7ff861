"""Claude Code."""

import json
import os
from collections.abc import Iterable, Iterator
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
    setting,
    settings_in,
    state_folder,
    subject,
    text_of,
    variables,
)
from seats.agents.makers import maker
from seats.agents.prices import price, tokens, total
from seats.jobs.reader import Note, amount, json_object
from seats.jobs.spec import Trouble

_READING = ("Read", "Grep", "Glob")
_EDITING = ("Edit", "Write", "NotebookEdit")
_BUILDING = ("Bash", "Edit", "Write", *_READING)

_PROTECTED = (
    *("settings.json", "settings.local.json", "keybindings.json", "CLAUDE.md", "local"),
    *("agents", "commands", "hooks", "output-styles", "plugins", "rules", "skills", "workflows"),
)
_SIGN_IN = (
    "ANTHROPIC_",
    "CLAUDE_CODE_OAUTH_",
    "CLAUDE_CODE_USE_",
    "CLAUDE_CODE_SKIP_",
    "CLAUDE_CODE_CLIENT_",
)
_SETTINGS = ("CLAUDE_CONFIG_DIR", "CLAUDE_CODE_MAX_", "CLAUDE_CODE_DISABLE_", "API_TIMEOUT_MS")
# A cloud's credentials open far more than a model, so they pass only where that cloud is the provider.
_CLOUDS = {
    "CLAUDE_CODE_USE_BEDROCK": ("AWS_",),
    "CLAUDE_CODE_USE_VERTEX": ("GOOGLE_", "GCLOUD_PROJECT", "CLOUD_ML_REGION", "VERTEX_REGION_"),
}
_ALIASES = {"best": "opus", "default": "opus", "opusplan": "sonnet"}  # that stand for another alias
_HELPERS = ("apiKeyHelper", "awsAuthRefresh", "awsCredentialExport")
_FIXED = {
    "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",  # or a call has more than one result
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",  # or one ticket's notes steer the next
    "CLAUDE_CODE_DISABLE_FILE_MENTIONS": "1",  # or `@path` in a ticket attaches that file
    "DISABLE_AUTOUPDATER": "1",
}

_CAPS: dict[str, Trouble] = {"error_max_turns": "turns", "error_max_budget_usd": "money"}
_ERRORS: dict[object, Trouble] = {
    "authentication_failed": "signed_out",
    "billing_error": "billing",
    "rate_limit": "usage_limit",
    401: "signed_out",
    429: "usage_limit",
}


class Claude(Cli):
    program = "claude"
    vendor = "anthropic"
    model = "opus"
    effort = "high"
    package = "@anthropic-ai/claude-code"
    tested = "2.1.361"
    keys = ("ANTHROPIC_API_KEY",)
    homes = ("~/.claude",)

    def behind(self, model: str) -> str:
        alias = model.casefold().removesuffix("[1m]")
        name = f"ANTHROPIC_DEFAULT_{_ALIASES.get(alias, alias).upper()}_MODEL"
        theirs = settings_in(state_folder("CLAUDE_CONFIG_DIR", ".claude") / "settings.json")
        given = setting(theirs, "env", name)
        return (os.environ.get(name) if given is None else given) or model

    def priced(self, model: str) -> bool | None:
        """It knows the prices of Anthropic's models alone."""
        real = self.behind(model)
        made = maker(_ALIASES.get(real, real))
        return made == self.vendor if made else None

    def sign_in(self, agent: Agent) -> tuple[bool, str]:
        status = json_object(self.ask(agent, "auth", "status").stdout) or {}
        if not status.get("loggedIn"):
            return False, "sign in: claude auth login"
        method = str(status.get("authMethod", "")).replace("_", " ")
        if key := status.get("apiKeySource"):  # with no terminal it uses that, though a plan is signed in
            return True, by_key(key)
        if plan := status.get("subscriptionType"):
            return True, by_subscription(f"{plan} plan")
        return True, by_subscription(method) if method in ("claude.ai", "oauth token") else by_key(method)

    def launch(self, agent: Agent, request: Request) -> Launch:
        folder = state_folder("CLAUDE_CONFIG_DIR", ".claude")
        settings, env = _sign_in_settings(folder)
        # It writes to its plugins folder at every start, and the person's must stay as it is.
        env["CLAUDE_CODE_PLUGIN_CACHE_DIR"] = str(request.inputs.absolute() / "plugins")
        if agent.effort:
            env["CLAUDE_CODE_EFFORT_LEVEL"] = agent.effort  # an inherited one would outrank the flag
        if request.hook:
            hook = {"type": "command", "command": f"{request.hook} || exit 2"}
            settings["hooks"] = {"PreToolUse": [{"hooks": [hook]}]}
        rules = request.tools if request.tools is not None else _BUILDING if request.writes else _READING
        tools = {rule: rule.partition("(")[0] for rule in rules}  # a rule may be `Bash(git diff *)`
        tools = {rule: tool for rule, tool in tools.items() if request.writes or tool not in _EDITING}
        servers = {
            name: {"type": "http", **at} if "url" in at else dict(at) for name, at in request.mcp.items()
        }
        argv = [
            *self.command(agent),
            *("-p", "--output-format", "stream-json", "--verbose", "--include-partial-messages"),
            *("--permission-mode", "dontAsk", "--tools", ",".join(dict.fromkeys(tools.values()))),
            *("--allowedTools", ",".join([*tools, *(f"mcp__{name}" for name in servers)])),
            *option("--mcp-config", json.dumps({"mcpServers": servers}) if servers else None),
            *("--setting-sources", "", "--strict-mcp-config", "--disable-slash-commands"),
            *("--settings", json.dumps(settings), "--json-schema", json.dumps(request.schema)),
            *option("--model", agent.model),
            *option("--effort", agent.effort),
            *option("--max-turns", request.caps.max_turns),
            *option("--max-budget-usd", request.caps.max_usd),
            *option("--resume", request.conversation and request.conversation["id"]),
        ]
        return Launch(
            argv=argv,
            reader=ClaudeReader.described(conversation=request.conversation),
            env=env | _FIXED,
            writable=(str(folder),),
            protected=own_files(folder, _PROTECTED),
        )


def _sign_in_settings(folder: Path) -> tuple[dict[str, Any], dict[str, str]]:
    """Of the person's settings and environment, only what reaches the model: no hooks, no permissions."""
    theirs = settings_in(folder / "settings.json")
    source = {**os.environ, **{name: str(value) for name, value in (theirs.get("env") or {}).items()}}
    env = variables(source, *_SIGN_IN, *_SETTINGS)
    for switch, prefixes in _CLOUDS.items():
        if source.get(switch, "").lower() not in ("", "0", "false"):
            env |= variables(source, *prefixes)
    settings = {}
    for helper in _HELPERS:
        if theirs.get(helper):  # it may be `echo KEY`, and a command line is there for all to read
            env[f"ALF_{helper.upper()}"] = str(theirs[helper])
            settings[helper] = f'eval "$ALF_{helper.upper()}"'
    return settings, env


class ClaudeReader(EventReader):
    opening = "Your task:\n\n"  # it takes a leading `/` for a command, even with those turned off

    def __init__(self, conversation: dict[str, Any] | None) -> None:
        super().__init__()
        self._conversation = conversation
        self._error: str | None = None
        self._billed: float | None = 0.0  # by the CLI's own account, which comes only with a result
        self._estimates: dict[str, float | None] = {}  # of each reply since then
        self._replies: dict[str | None, dict[str, Any]] = {}  # the latest, of the agent and each subagent

    def conversation(self) -> dict[str, Any] | None:
        return self._conversation

    def event(self, event: dict[str, Any]) -> Iterable[Note]:
        match event:
            case {"type": "stream_event", "event": {"type": "message_start", "message": message}}:
                self._count(event, message)
            case {"type": "stream_event", "event": {"type": "message_delta", "usage": usage}}:
                reply = self._replies[event.get("parent_tool_use_id")]
                reply["usage"] |= {key: count for key, count in usage.items() if count}
                self._estimate(reply)
            case {"type": "system", "subtype": "init"}:
                self._conversation = {"id": event["session_id"]}
                self.result_at = None
            case {"type": "system", "subtype": "api_retry"}:
                cause = f"{event.get('error')} ({event.get('error_status') or 'no answer'})"
                if event.get("error_status") == 401 and event["attempt"] > 1:  # one retry may renew a token
                    self.fail("signed_out", cause)
                yield "notice", f"The model's server failed: {cause}"
            case {"type": "rate_limit_event", "rate_limit_info": {"status": "rejected"} as limit}:
                self.resets_at = amount(limit.get("resetsAt"))
            case {"type": "rate_limit_event", "rate_limit_info": {"status": "allowed_warning"} as limit}:
                yield "notice", f"Near a usage limit: {limit.get('utilization', 0):.0%} is used."
            case {"type": "assistant", "error": str(error)}:
                self._error = error  # its text comes again with the result
            case {"type": "assistant", "message": message}:
                self._count(event, message)
                yield from _said(message["content"])
            case {"type": "user", "message": {"content": list(blocks)}}:
                results = (block for block in blocks if block["type"] == "tool_result")
                yield from (("result", text_of(result.get("content"))) for result in results)
            case {"type": "result"}:
                self._conclude(event)
                yield "notice", self.detail

    def _count(self, event: dict[str, Any], message: dict[str, Any]) -> None:
        if message["id"] not in self._estimates:  # one reply comes as several events
            parent = event.get("parent_tool_use_id")
            self.turns += parent is None
            self._replies[parent] = message
            self._estimate(message)

    def _estimate(self, reply: dict[str, Any]) -> None:
        usage = reply["usage"]
        read, written = (usage.get(f"cache_{way}_input_tokens") or 0 for way in ("read", "creation"))
        used = tokens(usage["input_tokens"], read, written, usage["output_tokens"])
        self._estimates[reply["id"]] = price(reply["model"], "anthropic", **used)
        self.cost_usd = total([self._billed, *self._estimates.values()])

    def _conclude(self, result: dict[str, Any]) -> None:
        # `total_cost_usd` is the whole conversation's, so it would count earlier calls again.
        if spent := result.get("model_usage_since_last_result"):
            self.cost_usd = total([self._billed, *map(_bill, spent.values())])
        elif not self._estimates:
            self.cost_usd = self._billed
        self._billed = self.cost_usd
        self._estimates.clear()

        detail = "; ".join(result.get("errors") or ()) or result.get("result") or ""
        if not result.get("is_error"):
            envelope = result.get("structured_output")
            self.finish(envelope if isinstance(envelope, dict) else None)
        elif result["subtype"] == "error_max_structured_output_retries":
            self.finish(None)  # no fault of the CLI's: the envelope is missing, and can be asked for again
            self.detail = detail
        elif result.get("startup_failure_reason") == "resume_target_not_found":
            self.fail("conversation_lost", detail)
        elif not self.hopeless:  # else this is only its answer to being ended
            api_error = _ERRORS.get(self._error) or _ERRORS.get(result.get("api_error_status"))
            self.fail(_CAPS.get(result["subtype"]) or api_error or "error", detail)


def _bill(model: dict[str, Any]) -> float | None:
    """For a model that it does not know, claude gives the price of another."""
    return None if model.get("costBasis") == "unknown" else amount(model["costUSD"])


def _said(blocks: list[dict[str, Any]]) -> Iterator[Note]:
    for block in blocks:
        if block["type"] == "text":
            yield "message", block["text"]
        elif block["type"] == "tool_use":
            given = block["input"]
            yield "tool", f"{block['name']} {subject(given) or json.dumps(given, ensure_ascii=False)}"
