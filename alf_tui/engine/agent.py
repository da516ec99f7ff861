"""The Agent step. Each visit is one call; corrections, fallback and waits for a limit are further visits."""

import json
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic.json_schema import GenerateJsonSchema

from alf_tui.branches.work import Base
from alf_tui.config.schema import Role
from alf_tui.engine import audit, exhibits, jobs, prompts, seating
from alf_tui.engine.casting import Cast, cast
from alf_tui.engine.context import Context, Interrupted
from alf_tui.engine.data import Conversation, Hand
from alf_tui.engine.saving import saved
from alf_tui.engine.workflow import Action, Again, Result, Stop
from seats.jobs.spec import Report
from seats.seat import Seat

CORRECTIONS = 2
_LIMIT_SECONDS = 300  # how long to leave an agent that does not say when its limit resets
_SOON = 20  # or that names a time that has passed, as when two clocks differ
_REJECTED = 100_000  # characters
_CAPS = {"timeout": "time", "turns": "turns", "money": "money", "output": "output"}

Gate = Callable[[Context[Any], Any], str | None]  # a complaint about the envelope, or None


@dataclass
class Agent(Action):
    role: str
    prompt: str  # a Markdown file's name, or else the template itself
    envelope: type[BaseModel]
    then: Callable[[Context[Any], Any], Result | str] = lambda context, envelope: (
        "done"
    )  # from an accepted envelope to the outcome
    gates: Sequence[Gate] = ()
    brief: Callable[[Context[Any]], Mapping[str, object]] | None = None  # more for the prompt than `data`
    writes: bool = False
    reviews: bool = False  # it judges the run's work, so its vendor is kept apart from the authors'
    drafts: bool = False  # its envelope is the run's work, so it counts as an author
    bare: bool = False  # it only reads, and perhaps a stranger's code: no `setup` runs and nothing is copied
    exercises: bool = False  # it runs the product in its seat, and only $ALF_EVIDENCE is kept
    spends: bool = True

    def run(self, context: Context[Any]) -> Result | Again | str:
        part = context.data.crew.parts.get(self.role)
        return (replace(self, role=part) if part else self)._call(context)

    def _call(self, context: Context[Any]) -> Result | Again | str:
        config, trunk = context.factory.config, context.factory.trunk
        if self.writes and not context.data.work.base:  # stored first: after a crash the trunk may have moved
            context.data.work.base = Base(name=trunk.name, commit=trunk.tip(), chosen=time.time())
            return Again("it has a base")
        role = config.role(self.role, writes=self.writes)
        # After a crash the agent is the one that was recorded, whoever would be cast now.
        record = jobs.recorded(context).get(self.role)
        if record and record.agent in config.agents:
            chosen: Cast | Again = Cast(config.agents[record.agent].pinned(record.agent), {})
        else:
            chosen = cast(context, self.role, role, writes=self.writes, reviews=self.reviews)
        if isinstance(chosen, Again):
            return chosen
        return _Call(self, context, role, chosen).make()


class _Call:
    def __init__(self, step: Agent, context: Context[Any], role: Role, chosen: Cast) -> None:
        self.step, self.context, self.role, self.agent = step, context, role, chosen.agent
        self.crew = context.data.crew
        self.seat: Seat = context.seat(writes=step.writes)
        self.who = f"The {step.role.title()} ({self.agent.name})"
        held = self.crew.conversations.get(step.role)
        self.handle = held.handle if held and held.agent == self.agent.name else None
        if chosen.passed and not (held and held.agent == self.agent.name):
            self.crew.stood_in |= step.writes
            reasons = "; ".join(f"{name} is {why}" for name, why in chosen.passed.items())
            context.decide(f"{self.agent.name} stands in as {step.role.title()}: {reasons}")

    def make(self) -> Result | Again | str:
        step, context, crew = self.step, self.context, self.crew
        done = jobs.run(
            context,
            step.role,
            "agent",
            self.seat,
            self._order,
            role=step.role,
            agent=self.agent.name,
            fresh=self.handle is None,
        )
        report = done.exit.report or Report()
        crew.spent[step.role] = crew.spent.get(step.role, 0) + (report.cost_usd or 0)
        handle = None if report.trouble == "conversation_lost" else report.conversation or self.handle
        crew.conversations[step.role] = Conversation(agent=self.agent.name, handle=handle)
        tampered = audit.after(context.factory, done.job)
        if not step.writes:
            return self._judge(done, report, tampered, "")
        with saved(context, self.seat, crew.boundary or self.role.writes) as (changed, complaint):
            if changed:
                self._credit(crew.authors)
            return self._judge(done, report, tampered, complaint)

    def _order(self) -> jobs.Order:
        step, context, factory, role = self.step, self.context, self.context.factory, self.role
        left = role.max_usd and round(role.max_usd - self.crew.spent.get(step.role, 0), 4)
        if left is not None and left <= 0:
            raise Stop("cap", f"{self.who} has spent its ${role.max_usd:g}")
        self._take_seat()
        caps, writes = replace(role.caps, max_usd=left), step.writes or step.exercises
        try:
            schema = _schema(step.envelope)
            order = jobs.call(
                factory, self.seat, self.agent, schema, caps, role, writes=writes, conversation=self.handle
            )
        except ValueError as error:
            raise Stop("cannot_start", f"{self.who} cannot give this step's envelope: {error}") from None
        env = {
            "ALF_ROLE": step.role,
            "ALF_STEP": "correct" if self.crew.complaint else context.run.step,
            "ALF_ROUND": str(context.data.count("round")),
        }
        if step.exercises:
            env["ALF_EVIDENCE"] = str(exhibits.open_folder(context, keep=bool(self.crew.complaint)))
        return replace(order, env={**order.env, **env}, stdin=self._prompt())

    def _take_seat(self) -> None:
        context, work = self.context, self.context.data.work
        commit = work.tip if work.base else context.factory.trunk.tip()
        if self.step.bare:
            return self.seat.switch(commit, context.key)
        try:
            seating.prepare(context, self.seat, commit)
        except seating.SetupFailed:
            if not (self.step.writes and work.head):  # else it is the writer's to mend
                raise

    def _prompt(self) -> str:
        step, context, crew, resumed = self.step, self.context, self.crew, self.handle is not None
        prompt = ""
        if not (resumed and crew.complaint):
            values = {"resumed": resumed, **prompts.standing_orders(context, self.role, step.prompt[:100])}
            values |= step.brief(context) if step.brief else {}
            if step.prompt.endswith(".md") and " " not in step.prompt:
                prompt = prompts.render(context, step.prompt, values)
            else:
                prompt = prompts.inline(context, step.prompt, values, _schema(step.envelope))
        if crew.complaint or (crew.cut_short and step.writes):
            return prompts.render(context, "correction.md", {"prompt": prompt, "complaint": crew.complaint})
        return prompt

    def _judge(
        self, done: jobs.Done, report: Report, tampered: Sequence[str], complaint: str
    ) -> Result | Again | str:
        step, crew = self.step, self.crew
        crew.cut_short = report.envelope is None
        if tampered:
            said = f"{self.who} changed what is not its own, and it has been put back"
            yours = f"If that was your own edit, it is kept under {done.job.folder}, or on refs/alf/saved."
            raise Stop("gate", "\n".join([said, *tampered, yours]))
        if again := self._trouble(done, report):
            return again
        if report.envelope is None:
            return self._correct("no_report", "It did not end with the JSON report.", done)
        try:
            envelope = step.envelope.model_validate(report.envelope)
        except ValidationError as error:
            faults = (
                f"{'.'.join(map(str, each['loc'])) or 'report'}: {each['msg']}" for each in error.errors()
            )
            return self._correct("no_report", "The JSON report is not valid.\n" + "\n".join(faults), done)
        complaints = [complaint, *(gate(self.context, envelope) for gate in step.gates)]
        if complaint := "\n".join(filter(None, complaints)):
            return self._correct("gate", complaint, done)
        if (step.reviews and not step.exercises) or step.drafts:
            self._credit(crew.reviewers if step.reviews else crew.authors)
        return step.then(self.context, envelope)

    def _trouble(self, done: jobs.Done, report: Report) -> Again | None:
        """Raises for a worker's fault. What is no fault of the work costs it nothing."""
        factory, ending, name = self.context.factory, done.exit.ending, self.agent.name
        if cap := _CAPS.get(ending) or _CAPS.get(report.trouble or ""):
            raise Stop("cap", f"{self.who} reached its cap on {cap}\n{done.evidence()}")
        if report.envelope is not None and (ending != "exited" or done.exit.ok):
            return None  # it may have hung after its report
        if jobs.cut_short(self.context, done.exit):
            raise Interrupted
        if report.trouble == "usage_limit":
            resets = report.resets_at or 0
            factory.facts("limit").set(
                name, resets if resets > time.time() else time.time() + (_SOON if resets else _LIMIT_SECONDS)
            )
            return Again(f"{name} is at its usage limit")
        if report.trouble in ("signed_out", "billing"):
            why = "signed out" if report.trouble == "signed_out" else "out of credit"
            factory.signed_out[name] = f"{why} ({report.detail})" if report.detail else why
            return Again(f"{name} is {why}")
        if report.trouble == "conversation_lost" and self.handle:
            self.context.decide(f"The conversation of {name} could not be resumed, so a fresh one took over")
            return Again("the conversation is lost")
        if ending == "silent":
            raise Stop("silent", f"{self.who} printed nothing for {self.role.silence:g} s\n{done.evidence()}")
        if not done.exit.ok or report.trouble:
            raise Stop("died", f"{self.who} died: {report.detail or done.outcome}\n{done.evidence()}")
        return None

    def _correct(self, code: str, complaint: str, done: jobs.Done) -> Again:
        crew = self.crew
        self.context.note("gate", complaint)
        if crew.corrections >= CORRECTIONS:
            fault = "gave no valid report" if code == "no_report" else "still fails a gate"
            said = f"{self.who} {fault} after {CORRECTIONS} corrections\n{complaint}\n\n{done.evidence()}"
            raise Stop(code, said)
        envelope = done.exit.report.envelope if done.exit.report else None
        crew.rejected = json.dumps(envelope, indent=1)[:_REJECTED] if envelope else ""
        crew.corrections, crew.complaint = crew.corrections + 1, complaint[:4000]
        return Again("to be corrected")

    def _credit(self, hands: list[Hand]) -> None:
        agent = self.agent
        hand = Hand(
            name=agent.name, vendor=agent.vendor, model=agent.model, effort=agent.effort, role=self.step.role
        )
        hands[:] = [*(each for each in hands if each != hand), hand]


@cache
def _schema(envelope: type[BaseModel]) -> dict[str, Any]:
    return envelope.model_json_schema(schema_generator=_Untitled)


class _Untitled(GenerateJsonSchema):
    """A field's title only repeats its name, and is paid for in every call."""

    def field_title_should_be_set(self, schema: object) -> bool:
        return False
