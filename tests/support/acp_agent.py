"""A small agent on the protocol's SDK: `acp_agent.py FOLDER [forgetful|signed-out|broken]`.

It asks leave to write t1.txt, and gives no report until it is asked a second time. Its prompts are in FOLDER.
"""

import asyncio
import json
import sys
from pathlib import Path

import acp
from acp import schema

FOLDER, TEMPER = Path(sys.argv[1]), sys.argv[2] if sys.argv[2:] else ""
REPORTS = {
    True: {"status": "done", "summary": "Wrote it."},
    False: {"approach": "sound", "summary": "Read it.", "reach": {}, "findings": []},
}


class Agent:
    def on_connect(self, client):
        self.client = client

    async def initialize(self, protocol_version, **_):
        can = schema.AgentCapabilities(load_session=TEMPER != "forgetful")
        return schema.InitializeResponse(protocol_version=protocol_version, agent_capabilities=can)

    async def new_session(self, cwd, **_):
        if TEMPER == "signed-out":
            raise acp.RequestError.auth_required()
        return schema.NewSessionResponse(session_id=f"talk-{len(list(FOLDER.glob('talk-*')))}")

    async def load_session(self, session_id, **_):
        await self.say(session_id, "A replay of what was said before.")
        return schema.LoadSessionResponse()

    async def prompt(self, session_id, prompt, **_):
        text, talk = prompt[0].text, FOLDER / session_id
        heard = [*(json.loads(talk.read_text()) if talk.exists() else ()), text]
        talk.write_text(json.dumps(heard))
        call = schema.ToolCallUpdate(tool_call_id="1", kind="edit", title="Write t1.txt")
        options = [
            schema.PermissionOption(option_id=kind, name=kind, kind=kind)
            for kind in ("allow_always", "allow_once", "reject_once")
        ]
        answer = await self.client.request_permission(session_id=session_id, tool_call=call, options=options)
        if may := answer.outcome.option_id == "allow_once":
            Path("t1.txt").write_text("1\n")
        again = "not accepted" in text or "refused" in text
        for piece in json.dumps(REPORTS[may]).partition(",") if again else ["Hm."]:
            await self.say(session_id, piece)
        cost = schema.Cost(amount=0.25 * len(heard), currency="USD")
        used = schema.UsageUpdate(session_update="usage_update", used=1, size=9, cost=cost)
        await self.client.session_update(session_id=session_id, update=used)
        return schema.PromptResponse(stop_reason="end_turn")

    async def say(self, session_id, text):
        content = schema.TextContentBlock(type="text", text=text)
        update = schema.AgentMessageChunk(session_update="agent_message_chunk", content=content)
        await self.client.session_update(session_id=session_id, update=update)


if TEMPER == "broken":
    sys.exit("There is no such flag as --acp")
asyncio.run(acp.run_agent(Agent()))
