"""The process between a job's supervisor and an agent that speaks the protocol. It runs in the sandbox.

It alone imports the SDK, which is slow to load. The prompt comes on stdin. On stdout go the agent's own
messages for this call, and the bridge's events, one JSON object a line.
"""

import asyncio
import json
import os
import re
import subprocess
import sys
import tempfile
from difflib import get_close_matches
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, cast

import acp
from acp import schema
from acp.connection import StreamDirection, StreamEvent
from pydantic import ValidationError

from seats.agents.acp.calls import Call, Calls, arguments, describe
from seats.agents.acp.order import Order
from seats.agents.acp.records import Record
from seats.agents.prose import envelope_in
from seats.text import one_line

_POLL_SECONDS = 0.2
_LINE_BYTES = 32 << 20
_INVALID = acp.RequestError.invalid_params().code
_READING = ("read", "search", "think")
_SCRATCH = ("TMPDIR", "XDG_CACHE_HOME", "XDG_STATE_HOME")
_AWAY = (
    "The repository is {seat}. You start in an empty folder outside it, so give every path in full, and"
    " begin each shell command with a `cd` to it.\n\n"
)


def emit(event: dict[str, Any]) -> None:
    sys.stdout.write(json.dumps(event) + "\n")
    sys.stdout.flush()


class Lost(Exception):
    """The conversation cannot be resumed."""


class Bridge:
    def __init__(self, order: Order) -> None:
        self._order, self._seat, self._calls = order, os.getcwd(), Calls()
        away = any(os.path.lexists(path) for path in order.shuns)
        self._cwd = order.lobby if away else self._seat
        self._record: Record | None = None
        self._prompted = False  # before that, what comes is the replay of earlier calls
        self._answer: dict[str, Any] = {}
        self._untold: list[str] = []  # the reasons for this turn's refusals
        self._said: list[str] = []  # since the last tool call

    async def run(self, argv: list[str], prompt: str, env: dict[str, str]) -> None:
        async with acp.spawn_agent_process(
            cast(acp.Client, self),
            *argv,
            env={**env, "PWD": self._cwd},
            cwd=self._cwd,
            transport_kwargs={"limit": _LINE_BYTES, "shutdown_timeout": 1},
            observers=[self._observe],
        ) as (agent, _):
            try:
                await self._converse(agent, await self._open(agent), prompt)
            except Lost as lost:
                emit({"lost": str(lost)})
            except acp.RequestError as error:
                self._poll()
                emit({"error": error.to_error_obj()})
        self._poll()

    async def _open(self, agent: Any) -> str:
        order = self._order
        hello = await agent.initialize(acp.PROTOCOL_VERSION)
        can = hello.agent_capabilities
        place = {"cwd": self._cwd, "mcp_servers": [_server(*each) for each in order.mcp.items()]}
        if order.conversation:
            session = order.conversation["id"]
            if order.conversation["cwd"] != self._cwd:
                raise Lost("it began in another folder")
            if record := self._record_of(session):
                record.release()
            try:
                opened = await agent.load_session(session_id=session, **place)
            except acp.RequestError as error:
                if error.code == acp.RequestError.auth_required().code:
                    raise
                raise Lost(str(error)) from None
        else:
            opened = await agent.new_session(**place)
            session = opened.session_id
        for category, value in order.options.items():
            opened = await self._choose(agent, session, opened, category, value) or opened
        if record := self._record_of(session):
            list(record.news())  # earlier calls have paid for these
            self._record = record
        if can and can.load_session:
            emit({"conversation": {"id": session, "cwd": self._cwd}})
        return str(session)

    def _record_of(self, session: str) -> Record | None:
        kept = self._order.record
        return cast(Record, resolve_name(kept[0])(kept[1], session)) if kept else None

    async def _choose(self, agent: Any, session: str, state: Any, category: str, value: str) -> Any:
        """The options as they are afterwards, where the agent says: another model has other efforts."""
        offered = getattr(state, "config_options", None) or ()
        option = next((each for each in offered if each.category == category), None)
        if option and option.current_value == value:
            return None
        # A model that it refuses ends the call, since another model may be another vendor's.
        if not option or (category != "model" and value not in _values(option)):
            emit({"notice": f"It offers no {category.replace('_', ' ')} `{value}`, and keeps its own."})
            return None
        try:
            return await agent.set_config_option(option.id, session, value)
        except ValidationError:  # it agreed, and left out the options
            return None
        except acp.RequestError as error:
            offered = _values(option)
            if category == "model" and error.code == _INVALID and value not in offered:
                raise _no_model(value, offered) from None
            raise

    async def _converse(self, agent: Any, session: str, prompt: str) -> None:
        if self._cwd != self._seat:
            prompt = _AWAY.format(seat=self._seat) + prompt
        self._prompted = True
        while True:
            turn = asyncio.ensure_future(
                agent.prompt(session, [schema.TextContentBlock(type="text", text=prompt)])
            )
            while not turn.done():
                await asyncio.wait([turn], timeout=_POLL_SECONDS)
                self._poll()
            turn.result()
            # A refusal carries no reason in the protocol, and some agents end their turn at one.
            if not self._untold or envelope_in("".join(self._said), {}):
                return emit({"result": self._answer})
            emit({"usage": self._answer.get("usage")})
            prompt, self._untold = "\n".join([*self._untold, "Go on without that."]), []

    def _poll(self) -> None:
        for event in self._record.news() if self._record else ():
            emit(event)

    def _observe(self, event: StreamEvent) -> None:
        """As they came, since the SDK's types drop what they do not know."""
        if event.direction != StreamDirection.INCOMING or not self._prompted:
            return
        match event.message:
            case {"result": dict(answer)}:
                self._answer = answer
            case {"params": {"update": {"toolCallId": _} as call} | {"toolCall": call}}:
                self._calls.merge(call)
                self._said.clear()
                emit(event.message)
            case {"params": {"update": update}}:
                if update.get("sessionUpdate") == "agent_message_chunk":
                    self._said.append(update["content"].get("text", ""))
                emit(event.message)

    async def session_update(self, session_id: str, update: Any, **_: Any) -> None:
        """The SDK needs it, and `_observe` has seen it."""

    async def request_permission(
        self,
        session_id: str,
        tool_call: schema.ToolCallUpdate,
        options: list[schema.PermissionOption],
        **_: Any,
    ) -> schema.RequestPermissionResponse:
        self._poll()
        call = self._calls.merge({"toolCallId": tool_call.tool_call_id})
        if refusal := self._beyond_the_role(call) or await asyncio.to_thread(self._guard, call):
            self._untold.append(refusal)
        # Never "always", which the agent would write into the person's settings.
        wanted = "reject_once" if refusal else "allow_once"
        for option in options:
            if option.kind == wanted:
                chosen = schema.AllowedOutcome(outcome="selected", option_id=option.option_id)
                return schema.RequestPermissionResponse(outcome=chosen)
        return schema.RequestPermissionResponse(outcome=schema.DeniedOutcome(outcome="cancelled"))

    def _beyond_the_role(self, call: Call) -> str | None:
        kind, title = call.get("kind") or "other", str(call.get("title"))
        served = any(re.search(rf"(?<![^\W_]){re.escape(name)}(?![^\W_])", title) for name in self._order.mcp)
        if self._order.writes or kind in _READING or (kind == "other" and served):
            return None
        refusal = f"alf-tui refused `{one_line(describe(call), 120)}`: this role only reads"
        emit({"refusal": refusal})
        return refusal

    def _guard(self, call: Call) -> str | None:
        """It records its own refusals."""
        if not self._order.hook:
            return None
        asked = {"tool_name": call.get("title", ""), "tool_input": arguments(call), "cwd": self._seat}
        said = subprocess.run(
            self._order.hook, shell=True, input=json.dumps(asked), capture_output=True, text=True
        )
        if said.returncode:
            return f"The guard failed: {one_line(said.stderr)}"
        if not said.stdout.strip():
            return None
        return str(json.loads(said.stdout)["hookSpecificOutput"]["permissionDecisionReason"])


def _values(option: Any) -> list[str]:
    groups = (getattr(each, "options", [each]) for each in getattr(option, "options", ()))
    return [choice.value for group in groups for choice in group]


def _no_model(model: str, offered: list[str]) -> acp.RequestError:
    """An agent that names models `provider/model` offers only those of the providers that are signed in."""
    provider, slash, _ = model.partition("/")
    own = [each for each in offered if each.startswith(f"{provider}/")]
    if slash and not own and all("/" in each for each in offered):
        return acp.RequestError(acp.RequestError.auth_required().code, f"it has no sign-in for {provider}")
    near = ", ".join(get_close_matches(model, own or offered, cutoff=0))
    said = f"it has no model `{model}`. Correct the agent's `model`"
    return acp.RequestError(_INVALID, f"{said}: the nearest are {near}" if near else said)


def _server(name: str, server: dict[str, Any]) -> schema.HttpMcpServer | schema.McpServerStdio:
    if "url" in server:
        headers = [schema.HttpHeader(name=key, value=text) for key, text in server.get("headers", {}).items()]
        return schema.HttpMcpServer(type="http", name=name, url=server["url"], headers=headers)
    env = [schema.EnvVariable(name=key, value=str(text)) for key, text in server.get("env", {}).items()]
    return schema.McpServerStdio(name=name, command=server["command"], args=server.get("args", []), env=env)


def main(words: list[str]) -> None:
    order, env = Order(**json.loads(words[0])), dict(os.environ)
    prompt = sys.stdin.buffer.read().decode(errors="replace")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        if not order.writes:
            # The seat's checks have run the Developer's code, and some CLIs run what is in their cache.
            for name in _SCRATCH:
                env[name] = f"{scratch}/{name.lower()}"
                Path(env[name]).mkdir()
        try:
            asyncio.run(Bridge(order).run(words[1:], prompt, env))
        except ConnectionError:
            sys.exit(1)  # the agent has gone, and its own last words say why
        except (OSError, ValueError) as error:
            sys.exit(one_line(f"{words[1]} cannot be used as an ACP agent: {error}", 500))
