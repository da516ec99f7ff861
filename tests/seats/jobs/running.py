"""Jobs as the tests run them."""

import os
import sys
import threading
import time

import psutil

from seats.jobs.job import Job
from seats.jobs.spec import Caps, JobSpec


def python(code, *arguments):
    return [sys.executable, "-ISu", "-c", code, *map(str, arguments)]


def spec(command, cwd, stdin="", reader=None, refusals=None, env=None, **caps):
    argv = ["sh", "-c", command] if isinstance(command, str) else command
    env = {"PATH": os.environ["PATH"], **(env or {})}
    return JobSpec(argv, str(cwd), env, stdin, Caps(**{"timeout": 60, **caps}), reader, refusals)


def start(folder, command, **fields):
    """It works in `folder`, and its own folder is below that."""
    job = Job(folder / "job")
    job.start(spec(command, folder, **fields))
    return job


def finish(job, offset=0):
    events = []
    return job.wait(lambda batch, _: events.extend(batch), threading.Event(), offset), events


def until(condition):
    deadline = time.monotonic() + 30
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return found


def working_in(folder):
    """The living processes whose working folder is `folder`."""
    return [p for p in psutil.process_iter(["cwd"]) if p.info["cwd"] == str(folder)]
