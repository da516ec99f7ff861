"""What each layer around a job adds: its supervisor, its sandbox and its guard."""

import itertools
import json
import shlex
import subprocess
import time
from collections.abc import Callable, Iterator
from functools import partial

from benchmarks import inputs
from benchmarks.figures import Figure
from seats.sandbox.choose import choose
from tests.seats.jobs.running import finish, start
from tests.seats.sandbox.place import LINUX, Place
from tests.support.factory import PYTHON

PAIRS = 60
CONNECTIONS = 1000
_CONNECT = f"""
import socket, time
server = socket.create_server(("127.0.0.1", 0))
began = time.perf_counter()
for _ in range({CONNECTIONS}):
    socket.create_connection(server.getsockname()).close()
    server.accept()[0].close()
print((time.perf_counter() - began) / {CONNECTIONS})
"""


def timed(work: Callable[[], object]) -> Callable[[], float]:
    def seconds() -> float:
        began = time.perf_counter()
        work()
        return time.perf_counter() - began

    return seconds


def added(what: str, within: Callable[[], float], bare: Callable[[], float], pairs: int = PAIRS) -> Figure:
    return Figure(what, [(within() - bare()) * 1000 for _ in range(pairs)], " ms", note=f"{pairs} pairs")


def supervisor() -> Iterator[Figure]:
    with inputs.home() as home:
        numbers = itertools.count()

        def job() -> None:
            (folder := home / str(next(numbers))).mkdir()
            assert finish(start(folder, ["true"]))[0].code == 0

        yield added("a job's supervisor", timed(job), timed(partial(subprocess.run, ["true"], check=True)))


def sandbox() -> Iterator[Figure]:
    def connection(place: Place) -> float:
        return float(place.run([PYTHON, "-c", _CONNECT]).stdout)

    with inputs.home() as home:
        bare = Place(home / "off", choose("off"))
        for name in LINUX:
            place = Place(home / name, choose(name))
            yield added(f"a job under {name}", *(timed(partial(each.ok, "true")) for each in (place, bare)))
            yield added(f"a connection under {name}", *(partial(connection, p) for p in (place, bare)), 5)


def guard() -> Iterator[Figure]:
    with inputs.home() as home:
        place = Place(home / "off", choose("off"))
        for command in ("git status", "git tag --list"):
            shimmed, bare = (timed(partial(place.ok, command, shims)) for shims in (True, False))
            yield added(f"`{command}` through the shim", shimmed, bare)
        call = shlex.quote(json.dumps({"tool_name": "Bash", "tool_input": {"command": "pytest -q"}}))
        scripts = (f"echo {call} | {reader}" for reader in (place.guard.hook, "cat"))
        yield added("a call of the hook", *(timed(partial(place.ok, script)) for script in scripts))


CASES = {case.__name__: case for case in (supervisor, sandbox, guard)}
