"""A model server that plays a script, for Anthropic's Messages, OpenAI's Responses and Google's Gemini API.

A script is a list of replies for each CLI; `tests.support.offline` runs a command line against one.
But for claude and codex, a CLI's address begins with its name, since several speak the same API.
Every reply is billed as 1,000 new input tokens, 200 cached ones and 50 of output.
"""

import json
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_SHELLS = {  # the tool, the argument that holds the command, and what else it must be given
    "claude": ("Bash", "command", {}),
    "codex": ("exec_command", "cmd", {}),
    "gemini": ("run_shell_command", "command", {}),
    "opencode": ("bash", "command", {"description": "A command"}),
    "pi": ("bash", "command", {}),
    "copilot": ("bash", "command", {"description": "A command"}),
    "kimi": ("Bash", "command", {}),
    "droid": (
        "Execute",
        "command",
        {"summary": "A command", "riskLevel": "medium", "riskLevelReason": "Edits"},
    ),
}


def shell(command):
    return {"kind": "shell", "command": command}


def tool(name, **arguments):
    return {"kind": "tool", "name": name, "arguments": arguments}


def envelope(value):
    return {"kind": "envelope", "value": value}


def prose(text):
    """After prose, claude asks once more for the envelope, and so takes a second reply."""
    return {"kind": "prose", "text": text}


def http_error(status, times=1000, message="A scripted failure"):
    """The CLIs retry, so by default this answers every request from here on."""
    return {"kind": "error", "status": status, "times": times, "message": message}


def plan_limit(resets_at=0, *, seconds=0):
    """It ends at a time, or so many seconds after it is met.

    For claude this needs a plan's sign-in: pass `env=CLAUDE_PLAN` to `run_offline`.
    """
    return {"kind": "limit", "resets_at": int(resets_at), "seconds": seconds}


class ModelServer(ThreadingHTTPServer):
    def __init__(self, port, scripts):
        super().__init__(("127.0.0.1", port), _Handler)
        self.scripts = scripts
        self.requests = []
        self._lock = threading.Lock()

    def next_reply(self, cli, headers, body):
        with self._lock:
            self.requests.append({"cli": cli, "headers": headers, "body": body})
            script = self.scripts[cli]
            if not script:
                return http_error(400, message=f"The script for {cli} has run out")
            script[0]["times"] = script[0].get("times", 1) - 1
            return script[0] if script[0]["times"] else script.pop(0)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"  # to anything older, codex tries its WebSocket for six seconds

    def log_message(self, *_):
        pass

    def do_GET(self):
        self._send(426 if self.headers.get("Upgrade") else 404)  # codex tries a WebSocket first

    def do_POST(self):
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = self.path.partition("?")[0]
        api = next((api for end, api in _APIS.items() if path.endswith(end)), None)
        cli = {"/v1/messages": "claude", "/v1/responses": "codex"}.get(path) or path.split("/")[1]
        if not api or cli not in self.server.scripts:
            return self._send(404)
        body = json.loads(data)
        if cli != "codex" and not body.get("tools"):
            reply = prose("ok")  # a side request, such as for a title
        else:
            headers = {name.lower(): value for name, value in self.headers.items()}
            reply = self.server.next_reply(cli, {**headers, ":path": path}, body)
        if reply["kind"] in ("error", "limit"):
            return self._send(*_failure(cli, reply))
        text = "".join(
            (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}\n\n"
            for event in api(_in_the_terms_of(cli, reply), body, uuid.uuid4().hex)
        )
        return self._send(200, text, {"Content-Type": "text/event-stream"})

    def _send(self, status, text="{}", headers=None):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **(headers or {})}.items():
            self.send_header(name, str(value))
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())


def _in_the_terms_of(cli, reply):
    """As prose, or as a call of one of that CLI's tools."""
    if reply["kind"] == "shell":
        name, key, more = _SHELLS[cli]
        return tool(name, **{key: reply["command"]}, **more)
    if reply["kind"] == "envelope" and cli == "claude":
        return {**tool("StructuredOutput"), "arguments": reply["value"]}
    return prose(json.dumps(reply["value"])) if reply["kind"] == "envelope" else reply


def _failure(cli, reply):
    status, headers = reply.get("status", 429), {}
    kind = {401: "authentication_error", 429: "rate_limit_error"}.get(status, "invalid_request_error")
    error = {"type": kind, "message": reply.get("message", "A scripted failure")}
    resets_at = reply.get("resets_at") or int(time.time()) + reply.get("seconds", 0)
    if cli == "gemini":
        error = {"code": status, "message": error["message"]}
    elif reply["kind"] == "limit" and cli == "codex":
        error = {"type": "usage_limit_reached", "plan_type": "plus", "resets_at": resets_at}
    elif reply["kind"] == "limit":
        limit = {"status": "rejected", "reset": resets_at, "representative-claim": "five_hour"}
        headers = {f"anthropic-ratelimit-unified-{name}": value for name, value in limit.items()}
    return status, json.dumps({"type": "error", "error": error}), headers


def _messages(reply, body, key):
    if reply["kind"] == "prose":
        block, stop = {"type": "text", "text": ""}, "end_turn"
        delta = {"type": "text_delta", "text": reply["text"]}
    else:
        block, stop = (
            {"type": "tool_use", "id": f"toolu_{key}", "name": reply["name"], "input": {}},
            "tool_use",
        )
        delta = {"type": "input_json_delta", "partial_json": json.dumps(reply["arguments"])}
    usage = {"input_tokens": 1000, "cache_read_input_tokens": 200, "output_tokens": 1}
    message = {"id": f"msg_{key}", "type": "message", "role": "assistant", "model": body["model"]}
    return [
        {"type": "message_start", "message": {**message, "content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": 50}},
        {"type": "message_stop"},
    ]


def _responses(reply, body, key):
    if reply["kind"] == "prose":
        content = [{"type": "output_text", "text": reply["text"]}]
        item = {"type": "message", "role": "assistant", "id": f"msg_{key}", "content": content}
    else:
        # Codex's current models reach every tool through one that runs JavaScript.
        code = f"text(await tools.{reply['name']}({json.dumps(reply['arguments'])}))"
        item = {"type": "custom_tool_call", "call_id": f"call_{key}", "name": "exec", "input": code}
    usage = {"input_tokens": 1200, "input_tokens_details": {"cached_tokens": 200}, "output_tokens": 50}
    response = {"id": f"resp_{key}", "model": body["model"]}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {**response, "usage": {**usage, "total_tokens": 1250}}},
    ]


def _contents(reply, body, key):
    call = {"name": reply.get("name"), "args": reply.get("arguments")}
    part = {"text": reply["text"]} if reply["kind"] == "prose" else {"functionCall": call}
    usage = {"promptTokenCount": 1200, "cachedContentTokenCount": 200, "candidatesTokenCount": 50}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return [{"candidates": [candidate], "usageMetadata": {**usage, "totalTokenCount": 1250}}]


_APIS = {"/v1/messages": _messages, "/v1/responses": _responses, ":streamGenerateContent": _contents}
