"""pi, which does not speak the Agent Client Protocol."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from seats import files
from seats.agents import prose, providers
from seats.agents.adapter import Agent, Launch, Request
from seats.agents.cli import (
    Cli,
    EventReader,
    by_key,
    option,
    own_files,
    settings_in,
    state_folder,
    subject,
    text_of,
)
from seats.agents.prices import price_by_name, tokens, total
from seats.jobs.reader import Note, amount

_READING = ("read", "grep", "find", "ls")
_BUILDING = ("bash", "edit", "write", "read")
_PROTECTED = (
    *("settings.json", "models.json", "mcp.json", "trust.json", "keybindings.json"),
    *("AGENTS.md", "AGENTS.override.md", "CLAUDE.md", "SYSTEM.md", "APPEND_SYSTEM.md"),
    *("bin", "extensions", "git", "npm", "prompts", "skills", "themes"),
)
_UNLOADED = ("approve", "extensions", "skills", "prompt-templates", "themes", "context-files")


def _folder() -> Path:
    return state_folder("PI_CODING_AGENT_DIR", ".pi/agent")


class Pi(Cli):
    program = "pi"
    effort = "high"
    by_provider = True
    package = "@earendil-works/pi-coding-agent"
    tested = "1.12.0"
    homes = ("~/.pi", "$PI_CODING_AGENT_DIR")

    @property
    def model(self) -> str:
        theirs = settings_in(_folder() / "settings.json")
        chosen = theirs.get("defaultProvider") and f"{theirs['defaultProvider']}/{theirs.get('defaultModel')}"
        return providers.usual_model(chosen, settings_in(_folder() / "auth.json"), providers.KEY_OR_TOKEN)

    def sign_in(self, agent: Agent) -> tuple[bool, str]:
        provider = providers.provider_of(agent.model)
        if billed := providers.billing(
            provider, settings_in(_folder() / "auth.json"), providers.KEY_OR_TOKEN
        ):
            return True, billed
        if self.ask(agent, "auth", "check", "--provider", provider, "--no-refresh").returncode == 0:
            return True, by_key(provider)
        return False, f"sign in: pi auth login {provider}"

    def launch(self, agent: Agent, request: Request) -> Launch:
        folder, extension = _folder(), request.inputs.absolute() / "pi.mjs"
        files.write(extension, Path(__file__).with_name("pi.mjs").read_text(encoding="utf-8"))
        tools = [*(_BUILDING if request.writes else _READING), *(f"mcp__{name}__*" for name in request.mcp)]
        argv = [
            *self.command(agent),
            *("-p", "--mode", "json", "--offline", *(f"--no-{what}" for what in _UNLOADED)),
            *(("-e", "builtin:mcp") if request.mcp else ("--no-mcp",)),
            *("-e", str(extension), "--tools", ",".join(tools)),
            *("--session-dir", str(folder / "sessions" / "alf-tui")),  # or the seat's settings may choose it
            *option("--model", agent.model),
            *option("--thinking", agent.effort),
            *option("--session", request.conversation and request.conversation["id"]),
        ]
        env = {
            **providers.keys(providers.provider_of(agent.model)),
            "ALF_PI": json.dumps({"hook": request.hook, "mcp": request.mcp}),
            "JITI_FS_CACHE": "false",  # the seat's checks can write where it would keep compiled code
            "NODE_DISABLE_COMPILE_CACHE": "1",
        }
        reader = PiReader.described(conversation=request.conversation, schema=request.schema)
        return Launch(argv, reader, env, writable=(str(folder),), protected=own_files(folder, _PROTECTED))


class PiReader(EventReader):
    def __init__(self, conversation: dict[str, Any] | None, schema: dict[str, Any]) -> None:
        super().__init__()
        self.opening = prose.opening(schema)
        self._conversation, self._schema = conversation, schema
        self._spent: float | None = 0.0
        self._message = ""
        self._error: str | None = None

    def conversation(self) -> dict[str, Any] | None:
        return self._conversation

    def stderr(self, line: str) -> Iterable[Note]:
        if not self.turns:
            if self._conversation and "No session found matching" in line:
                self.fail("conversation_lost", line)
            elif line.startswith("No API key found"):
                self.fail("signed_out", line)
        return super().stderr(line)

    def event(self, event: dict[str, Any]) -> Iterable[Note]:
        match event:
            case {"type": "session", "id": str(session)}:
                self._conversation = {"id": session}
            case {"type": "message_end", "message": {"role": "assistant"} as reply}:
                yield from self._reply(reply)
            case {"type": "tool_execution_start", "toolName": name, "args": given}:
                yield "tool", f"{name} {subject(given) or json.dumps(given, ensure_ascii=False)}"
            case {"type": "tool_execution_end", "result": result}:
                yield "result", text_of(result.get("content"))
            case {"type": "agent_settled"} if self._error is None:
                self.finish(prose.envelope_in(self._message, self._schema))
            case {"type": "agent_settled"} if self._error is not None:  # it exits with 0 all the same
                self.fail(prose.trouble_in(self._error), self._error)
                self.resets_at = prose.reset_in(self._error)

    def _reply(self, reply: dict[str, Any]) -> Iterator[Note]:
        failed = reply["stopReason"] in ("error", "aborted")
        self._error = str(reply.get("errorMessage") or reply["stopReason"]) if failed else None
        self._message = "\n".join(block["text"] for block in reply["content"] if block["type"] == "text")
        self.turns += not failed
        usage = reply["usage"]
        if usage["totalTokens"]:
            used = tokens(usage["input"], usage["cacheRead"], usage["cacheWrite"], usage["output"])
            # It counts a model whose price it does not know as free.
            cost = amount(usage["cost"]["total"]) or price_by_name(reply["model"], used)
            self.cost_usd = self._spent = total([self._spent, cost])
        yield "message", self._message
        yield "notice", self._error or ""
