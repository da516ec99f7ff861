"""Running a step's jobs: recorded, then spawned in the sandbox, and adopted after a crash."""

import os
import threading
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from string import Template
from typing import Any

from alf_tui.config.schema import Role
from alf_tui.engine import audit
from alf_tui.engine.context import Context, Interrupted, Left
from alf_tui.engine.factory import Factory
from alf_tui.gates.secrets import redact
from alf_tui.store import jobs
from alf_tui.store.jobs import JobRecord, Kind
from seats import files
from seats.agents.adapter import Agent, Request
from seats.agents.registry import ADAPTERS
from seats.jobs.job import Job
from seats.jobs.spec import Caps, Event, Exit, JobSpec
from seats.sandbox.environment import environment
from seats.sandbox.explain import explain
from seats.sandbox.policy import Policy
from seats.seat import Seat
from seats.text import printable

_PORTS = 50  # for each seat
_SEATS = ["Developer", "Reviewer", "Developer-2", "Reviewer-2"]
_OUTPUT = 8000  # bytes of evidence
_GIVEN: ContextVar[Mapping[str, str]] = ContextVar("given")


@dataclass(frozen=True)
class Order:
    """What to run, and what it needs beyond any job."""

    argv: Sequence[str]
    caps: Caps
    env: Mapping[str, str] = field(default_factory=dict)
    stdin: str = ""
    writes: bool = True
    writable: Sequence[str] = ()
    readable: Sequence[str] = ()
    protected: Sequence[str] = ()
    credentials: Sequence[str] = ()
    reader: dict[str, Any] | None = None  # an agent's; it also gets the guard
    outside: Sequence[str] = ()  # a command of the line's own, that runs the sandbox as its arguments


@dataclass(frozen=True)
class Done:
    job: Job
    exit: Exit
    policy: Policy | None

    @property
    def outcome(self) -> str:
        return _outcome(self.exit)

    def output(self) -> str:
        """The end of it, fit for a person or a prompt."""
        output = redact(printable(self.job.output(_OUTPUT))).strip()
        blocked = explain(output, self.policy) if self.policy else None
        return "\n\n".join(filter(None, [output, blocked]))

    def evidence(self) -> str:
        return f"{self.output()}\n\nThe whole log: {self.job.raw}".lstrip()


def shell(command: str, timeout: float, **more: Any) -> Order:
    return Order(["/bin/sh", "-c", command], Caps(timeout=timeout), **more)


def call(
    factory: Factory,
    seat: Seat,
    agent: Agent,
    schema: dict[str, Any],
    caps: Caps,
    role: Role,
    *,
    writes: bool,
    conversation: dict[str, Any] | None = None,
) -> Order:
    """One call of an agent, as yet without a prompt."""
    own, inputs = factory.config.agents[agent.name], factory.project.state / "inputs" / seat.name
    inputs.mkdir(parents=True, exist_ok=True)
    request = Request(
        schema=schema,
        inputs=inputs,
        writes=writes,
        sandboxed=factory.sandbox.seals,
        caps=caps,
        conversation=conversation,
        tools=None if role.tools is None else tuple(role.tools),
        mcp=role.mcp,
        hook=factory.guard.hook,
    )
    launch = ADAPTERS[agent.cli].launch(agent, request)
    # The person may name a file where the sandbox hides all else.
    named = [word for word in agent.command if os.path.isabs(word) and os.path.isfile(word)]
    return Order(
        launch.argv,
        caps,
        env=launch.env,
        writes=writes,
        writable=[*own.writable, *launch.writable],
        readable=[*own.readable, *named, str(inputs)],
        protected=launch.protected,
        credentials=own.credentials,
        reader=launch.reader,
    )


def recorded(context: Context[Any]) -> dict[str, JobRecord]:
    """The jobs of this visit, by name."""
    return jobs.of_visit(context.factory.store, context.key, context.run.visit)


@contextmanager
def given(env: Mapping[str, str]) -> Iterator[None]:
    """Variables for each job that the step starts meanwhile."""
    token = _GIVEN.set(env)
    try:
        yield
    finally:
        _GIVEN.reset(token)


def run(
    context: Context[Any], name: str, kind: Kind, seat: Seat, prepare: Callable[[], Order], **who: Any
) -> Done:
    """The visit's job of this name, to its end. The arguments are those of `begin`."""
    record, rules = begin(context, name, kind, seat, prepare, **who)
    done = Done(Job(context.factory.project.job(record.id)), _wait(context, record), rules)
    if kind != "agent" and cut_short(context, done.exit):  # an agent's work has to be saved first
        raise Interrupted
    return done


def run_regardless(context: Context[Any], name: str, seat: Seat, order: Order) -> Done:
    """A job that clears up, and so runs though the step has been interrupted or the engine is going."""
    record, rules = begin(context, name, "hook", seat, lambda: order, regardless=True)
    return Done(Job(context.factory.project.job(record.id)), _outlast(context.factory, record), rules)


def begin(
    context: Context[Any],
    name: str,
    kind: Kind,
    seat: Seat,
    prepare: Callable[[], Order],
    *,
    role: str | None = None,
    agent: str | None = None,
    fresh: bool = False,
    regardless: bool = False,
) -> tuple[JobRecord, Policy | None]:
    """The visit's job of this name, and its sandbox. `prepare` is called only if it has yet to start."""
    factory, step = context.factory, context.run.step
    record, order = recorded(context).get(name), None
    if record is None or not Job(factory.project.job(record.id)).claimed():
        go_on: Callable[[], None] = (lambda: None) if regardless else context.go_on
        go_on()
        factory.services.up(None if regardless else factory.config.services, go_on)
        order = prepare()
        go_on()
        place = {
            "run": context.key,
            "step": step,
            "visit": context.run.visit,
            "name": name,
            "seat": seat.name,
        }
        record = record or jobs.record(factory.store, **place, kind=kind, role=role, agent=agent, fresh=fresh)
    job = Job(factory.project.job(record.id))
    rules = policy(factory, seat, order or shell("", 1))
    if not (order and factory.sandbox.seals) or order.writes:
        seat.disturb()
    if order:
        if kind == "agent":
            audit.before(factory, job, factory.sandbox.exposed(rules))
        job.start(_spec(context, seat, order, rules))
    return record, rules if factory.sandbox.seals else None


def halt(factory: Factory, record: JobRecord) -> Exit:
    """End a job whose result nobody will judge, and wait until all that it started has gone."""
    job = Job(factory.project.job(record.id))
    job.stop()
    ended = _outlast(factory, record)
    if record.kind == "agent":
        audit.after(factory, job)
    return ended


def cut_short(context: Context[Any], ended: Exit) -> bool:
    """Whether the job ended for a reason that says nothing of the work."""
    return ended.ending in ("stopped", "disk") or (not ended.ok and context.factory.disk_full())


def adopt(context: Context[Any], *, abandon: bool = False) -> None:
    """Wait for what the last engine started for this run, or with `abandon` end it."""
    for record in jobs.unended(context.factory.store):
        if record.run == context.key:
            job = Job(context.factory.project.job(record.id))
            if abandon or (record.kind == "setup" and not job.claimed()):
                job.stop()
            if job.claimed():
                _wait(context, record)


def policy(factory: Factory, seat: Seat, order: Order) -> Policy:
    project, config = factory.project, factory.config

    def absolute(*paths: str) -> tuple[str, ...]:
        return tuple(str(project.checkout / os.path.expanduser(path)) for path in paths)

    return Policy(
        seat=str(seat.path),
        writes=order.writes,
        private=str(seat.private),
        git_dir=str(project.git_dir),
        checkout=str(project.checkout),
        writable=absolute(*config.writable, *order.writable),
        readable=absolute(
            *config.readable, *config.related.values(), *order.readable, str(project.state / "guard")
        ),
        protected=absolute(*order.protected),
        hidden=(str(project.state.parent),),  # other repositories' stores too
        credentials=tuple(order.credentials),
    )


def _spec(context: Context[Any], seat: Seat, order: Order, rules: Policy) -> JobSpec:
    factory = context.factory
    seat.private.mkdir(parents=True, exist_ok=True)
    port = _first_port(factory, seat.name)
    own = {"ALF_SEAT": seat.name, "ALF_PORT": str(port), "ALF_PORTS": f"{port}-{port + _PORTS - 1}"}
    own |= {"ALF_TICKET": context.key.rpartition("/")[2]}
    if base := context.data.work.base:
        own["ALF_BASE"] = base.commit
    env = {**environment(rules), **own}
    env |= {name: Template(value).safe_substitute(env) for name, value in factory.config.env.items()}
    env |= {**_GIVEN.get({}), **order.env}
    refusals = None
    if order.reader:
        refusals = env["ALF_REFUSALS"] = str(seat.private / "refusals")
        files.remove(Path(refusals))
        env["PATH"] = f"{factory.guard.shims}{os.pathsep}{env.get('PATH', os.defpath)}"
    argv = [*order.outside, *factory.sandbox.confine(rules, list(order.argv))]
    return JobSpec(argv, str(seat.path), env, order.stdin, order.caps, order.reader, refusals)


def _first_port(factory: Factory, seat: str) -> int:
    """Below the ports that Linux hands out by itself, and apart for each repository where that can be."""
    place = _SEATS.index(seat) if seat in _SEATS else len(_SEATS) + zlib.crc32(seat.encode()) % 12
    return 20_000 + (zlib.crc32(factory.project.state.name.encode()) % 15 * 16 + place) * _PORTS


def _wait(context: Context[Any], record: JobRecord) -> Exit:
    factory = context.factory
    job = context.job = Job(factory.project.job(record.id))
    if context.interrupted.is_set():
        job.stop()
    ended = _follow(factory, record, factory.leave)
    context.job = None
    if ended is None:
        raise Left
    return ended


def _outlast(factory: Factory, record: JobRecord) -> Exit:
    ended = _follow(factory, record, threading.Event())
    assert ended
    return ended


def _follow(factory: Factory, record: JobRecord, leave: threading.Event) -> Exit | None:
    """Copy the job's events and its end to the store. None once `leave` is set."""

    def copy(events: list[Event], offset: int) -> None:
        jobs.progress(factory.store, record, events, offset)
        if any(event.kind == "cost" for event in events):
            factory.on_cost()

    ended = Job(factory.project.job(record.id)).wait(copy, leave, record.copied)
    if ended is None:
        return None
    factory.seat(record.seat).reopen()
    if record.ended is None:
        jobs.end(
            factory.store,
            record,
            ended.ended,
            _outcome(ended),
            ended.report.cost_usd if ended.report else None,
        )
    return ended


def _outcome(ended: Exit) -> str:
    return "ok" if ended.ok else f"exit {ended.code}" if ended.ending == "exited" else ended.ending
