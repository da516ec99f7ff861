"""The far end of `forked.py`. An order is three files on stdin: a socket to the test, stdout and stderr."""

import atexit
import gc
import json
import os
import select
import signal
import socket
import sys
import tempfile
import threading
import time
import traceback
from contextlib import suppress
from importlib import import_module

from jinja2 import FileSystemBytecodeCache

from alf_tui import cli
from alf_tui.engine import prompts
from seats.jobs.job import warm

_LOADED_LATE = ("alf_tui.workflows.line", "pydantic.type_adapter", "rich.console", "rich.table")


def load(scratch):
    """What each command would do again, and to the same effect."""
    warm()
    for name in (*(f"alf_tui.cli.{command}" for command in cli.COMMANDS), *_LOADED_LATE):
        import_module(name)
    # Each test is a new project, which would compile the same prompts. Jinja checks them against their text.
    prompts.FileSystemBytecodeCache = lambda _: FileSystemBytecodeCache(scratch)
    assert threading.active_count() == 1, "a thread would not outlive the fork"
    gc.freeze()


def serve():
    """Until the tests have gone."""
    tests = socket.socket(fileno=0)
    heard, ring = os.pipe()
    os.set_blocking(ring, False)
    signal.set_wakeup_fd(ring)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    lines = {}  # to the tests that wait, by their commands' process ids
    tests.sendall(b"!")
    while True:
        if heard in select.select([tests, heard], [], [])[0]:
            os.read(heard, 1024)
            for pid in list(lines):
                ended, status = os.waitpid(pid, os.WNOHANG)
                if ended:
                    tell(lines[pid], os.waitstatus_to_exitcode(status))
                    os.close(lines.pop(pid))
        elif not (files := socket.recv_fds(tests, 1, 3)[1]):
            return
        elif pid := os.fork():
            lines[pid] = files[0]
            os.close(files[1])
            os.close(files[2])
        else:
            signal.set_wakeup_fd(-1)
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            for file in (heard, ring, *lines.values()):
                os.close(file)
            run(*files)


def run(*files):
    code = 1
    try:
        become(*files)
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


def become(line, stdout, stderr):
    with open(line) as incoming:
        order = json.loads(incoming.readline())
        tell(line, os.getpid())
    for number, file in enumerate((os.open(os.devnull, os.O_RDONLY), stdout, stderr)):
        os.dup2(file, number)
        os.close(file)
    os.chdir(order["cwd"])
    os.environ.clear()
    os.environ.update(order["env"])
    time.tzset()
    tempfile.tempdir = None
    sys.argv = order["argv"]


def tell(line, number):
    with suppress(OSError):
        os.write(line, number.to_bytes(4, signed=True))


if __name__ == "__main__":
    load(sys.argv[1])
    serve()
