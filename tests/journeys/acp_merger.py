"""An ACP agent that asks leave to merge, runs nothing, and writes the answer to t1.txt."""

import json
import sys
from pathlib import Path

SESSION = {"sessionId": "one"}


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


for asked in map(json.loads, sys.stdin):
    if asked["method"] == "session/prompt":
        call = {"toolCallId": "1", "kind": "execute", "title": "gh pr merge 1"}
        options = [{"optionId": kind, "name": kind, "kind": kind} for kind in ("allow_once", "reject_once")]
        send(
            id=0,
            method="session/request_permission",
            params={**SESSION, "toolCall": call, "options": options},
        )
        Path("t1.txt").write_text(json.loads(input())["result"]["outcome"]["optionId"])
        report = {"type": "text", "text": json.dumps({"status": "done", "summary": "Asked."})}
        said = {"sessionUpdate": "agent_message_chunk", "content": report}
        send(method="session/update", params={**SESSION, "update": said})
    if "id" in asked:
        send(id=asked["id"], result={"protocolVersion": 1, **SESSION, "stopReason": "end_turn"})
