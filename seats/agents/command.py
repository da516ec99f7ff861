"""Any program as an agent: the prompt on stdin, and the envelope as the last JSON object on stdout."""

import time
from collections.abc import Iterable
from typing import Any
lazy import shutil

from seats.agents.adapter import Adapter, Agent, Launch, Presence, Request
from seats.agents.schema import resembles, write_schema
from seats.jobs.reader import Note, Reader, amount, json_object
from seats.jobs.spec import Report


class Command(Adapter):
    def installed(self, agent: Agent) -> bool:
        if not agent.command:
            return False
        program = agent.command[0]
        in_the_seat = "/" in program and not program.startswith("/")  # only starting it there can tell
        return in_the_seat or shutil.which(program) is not None

    def probe(self, agent: Agent) -> Presence:
        if self.installed(agent):
            return Presence(True, True)
        return Presence(False, False, detail=f"the `command` of agent {agent.name} names no program here")

    def launch(self, agent: Agent, request: Request) -> Launch:
        return Launch(
            argv=list(agent.command),
            reader=CommandReader.described(schema=request.schema),
            env={"ALF_SCHEMA": str(write_schema(request.inputs, request.schema))},
        )


class CommandReader(Reader):
    def __init__(self, schema: dict[str, Any]) -> None:
        self._schema = schema
        self._envelope: dict[str, Any] | None = None

    def stdout(self, line: str) -> Iterable[Note]:
        found = json_object(line)
        if found is None:
            return self.stderr(line)
        if "cost_usd" in found:
            self.cost_usd = amount(found.pop("cost_usd"))
        if "turns" in found and "turns" not in self._schema.get("properties", ()):
            self.turns = int(amount(found.pop("turns")) or 0)
        self._envelope = found
        # A line of progress may be JSON too, and the silence after it is no hang.
        self.result_at = time.monotonic() if resembles(found, self._schema) else None
        return [("output", line)]

    def stderr(self, line: str) -> Iterable[Note]:
        if self.result_at is not None:
            self.result_at = time.monotonic()  # while it prints, a later envelope may yet come
        return [("output", line)]

    def report(self) -> Report:
        return Report(envelope=self._envelope, cost_usd=self.cost_usd)
