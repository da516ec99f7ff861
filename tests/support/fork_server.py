"""The far end of `forked.py`. An order is a byte that carries stdout and stderr, and a line of JSON."""

import atexit
import gc
import json
import os
import socket
import sys
import tempfile
import threading
import time
import traceback
from importlib import import_module

from jinja2 import FileSystemBytecodeCache

from alf_tui import cli
from alf_tui.cli import _commands
from alf_tui.engine import prompts
from seats.jobs.launcher import resident

_LOADED_LATE = ("alf_tui.workflows.line", "pydantic.type_adapter", "rich.console", "rich.table")


def share_prompts(folder):
    """Each test is a new project, which would compile the same ones. Jinja checks each against its text."""
    prompts.FileSystemBytecodeCache = lambda _: FileSystemBytecodeCache(folder)


def load(scratch):
    """What each command would do again, and to the same effect."""
    resident()
    for name in (*(f"alf_tui.cli.{command}" for command in _commands.COMMANDS), *_LOADED_LATE):
        import_module(name)
    share_prompts(scratch)
    assert threading.active_count() == 1, "a thread would not outlive the fork"
    gc.freeze()


def serve():
    """Until the tests have gone. As with Popen, a command is a zombie until its test asks after it."""
    tests = socket.socket(fileno=0)
    tests.sendall(b"!")
    while (heard := socket.recv_fds(tests, 1, 2))[0]:
        with tests.makefile("rb") as incoming:
            order, outputs = json.loads(incoming.readline()), heard[1]
        if "collect" in order:
            ended, status = os.waitpid(order["collect"], os.WNOHANG)
            answer = os.waitstatus_to_exitcode(status) if ended else None
        elif not (answer := os.fork()):
            run(order, outputs)
        for file in outputs:
            os.close(file)
        tests.sendall(json.dumps(answer).encode() + b"\n")


def run(order, outputs):
    code = 1
    try:
        become(order, outputs)
        sys.exit(cli.main())
    except SystemExit as end:
        code = end.code or 0
        if not isinstance(code, int):
            print(code, file=sys.stderr)
            code = 1
    except BaseException:
        traceback.print_exc()
    finally:
        try:  # what Python does on its way out, short of taking every module apart
            threading._shutdown()
            atexit._run_exitfuncs()
            sys.stdout.flush()
            sys.stderr.flush()
        finally:
            os._exit(code)


def become(order, outputs):
    for number, file in enumerate((os.open(os.devnull, os.O_RDONLY), *outputs)):
        os.dup2(file, number)
        os.close(file)
    os.chdir(order["cwd"])
    os.environ.clear()
    os.environ.update(order["env"])
    time.tzset()
    tempfile.tempdir = None
    sys.argv = order["argv"]
    if order["own_resident"]:
        resident(broken=resident())


if __name__ == "__main__":
    load(sys.argv[1])
    serve()
