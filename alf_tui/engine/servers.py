"""The product as a server: a job that runs beside its run's other jobs, and never outlives it.

A server ends when its run leaves its seat and when its engine goes. Should the engine be killed, the
server's tether ends it; failing that its cap, or the next engine.
"""

import os
import socket
import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from alf_tui.engine import jobs, seating
from alf_tui.engine.context import Context
from alf_tui.engine.factory import Factory
from alf_tui.store import jobs as records
from seats.jobs.job import Job
from seats.seat import Seat

_LOOPBACK = {"127.0.0.1": "127.0.0.1", "::1": "[::1]"}  # a server told `localhost` may take either
_LOOK_SECONDS = 0.05
# Outside the sandbox, which hides the engine's process. When the job's first process ends, so do the rest.
_TETHER = '(while kill -0 "$0" 2>/dev/null; do sleep 1; done; kill -9 $$) & exec "$@"'


@dataclass(frozen=True)
class Server:
    job: Job
    address: str | None  # None if it never listened, and has been ended
    trouble: str = ""  # why not: a summary line, then the evidence


def take_seat(context: Context[Any]) -> Seat:
    """At the run's commit, without the data that the product left when it last ran."""
    seat = context.seat(writes=False)
    seating.prepare(context, seat, context.data.work.tip)
    return seat


def start(
    context: Context[Any],
    command: str,
    *,
    patience: float,
    lasts: float,
    env: Mapping[str, str] | None = None,
    credentials: Collection[str] = (),
) -> Server:
    """Run it in the run's seat, and wait until it listens on the free port that it is given."""
    seat, port = take_seat(context), _free_port()
    given = {**(env or {}), "PORT": str(port), "ALF_PORT": str(port), "HOST": "127.0.0.1"}
    tether = ["/bin/sh", "-c", _TETHER, str(os.getpid())]
    order = jobs.shell(command, patience + lasts, env=given, credentials=credentials, outside=tether)
    record, rules = jobs.begin(context, "server", "server", seat, lambda: order)
    job, deadline = Job(context.factory.project.job(record.id)), time.monotonic() + patience
    while not (host := _listening(port)) and (alive := job.alive()) and time.monotonic() < deadline:
        context.go_on()
        time.sleep(_LOOK_SECONDS)
    if host:
        return Server(job, f"http://{host}:{port}")
    done = jobs.Done(job, jobs.halt(context.factory, record), rules)
    what = f"in {patience:g} s" if alive else f"before it ended ({done.outcome})"
    advice = "It must stay in the foreground, and listen on $PORT."
    return Server(job, None, f"It did not listen {what}\n{advice}\n\n$ {command}\n{done.evidence()}")


def of(context: Context[Any]) -> Job | None:
    """The run's server, if it is alive."""
    factory = context.factory
    own = (
        each for each in records.unended(factory.store) if (each.run, each.kind) == (context.key, "server")
    )
    return next((job for each in own if (job := Job(factory.project.job(each.id))).alive()), None)


def end(factory: Factory, key: str) -> None:
    """A run's server, and first any job beside it, which would take its absence for a fault."""
    for record in reversed(records.unended(factory.store)):
        if record.run == key:
            jobs.halt(factory, record)


def reap(factory: Factory, spare: Collection[str] = ()) -> None:
    """End the servers of all runs but those."""
    for key in {job.run for job in records.unended(factory.store) if job.kind == "server"}.difference(spare):
        end(factory, key)


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def _listening(port: int) -> str | None:
    for address, host in _LOOPBACK.items():
        try:
            socket.create_connection((address, port), 1).close()
        except OSError:
            continue
        return host
    return None
