"""`alf-tui` without its start, which takes longer than most commands do.

`fork_server.py` imports the product once, and forks for each command. That is a real process, with its own
id, folder, environment, output, signals and exit code. But /proc shows the server's command line and
environment, and the commands share one resident process. A test that minds either calls `Factory.start_as`.
"""

import atexit
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import cache
from pathlib import Path

_NETWORK = Path("/proc/thread-self/ns/net")
_turn = threading.Lock()


class Forked:
    """As much of `subprocess.Popen` as the tests use."""

    own_resident = False

    def __init__(self, args, *, cwd, stdout, stderr, text=True):
        self.args, self.returncode = args, None
        self._server = _server(_NETWORK.exists() and _NETWORK.readlink())
        order = {"argv": args, "cwd": os.path.abspath(cwd), "env": dict(os.environ)}
        with ExitStack() as stack:
            (self.stdout, out), (self.stderr, err) = _ends(stdout, stack), _ends(stderr, stack)
            self.pid = self._ask({**order, "own_resident": self.own_resident}, out, err)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for pipe in filter(None, (self.stdout, self.stderr)):
            pipe.close()
        self.wait()

    def poll(self):
        if self.returncode is None:
            self.returncode = self._ask({"collect": self.pid})
        return self.returncode

    def wait(self, timeout=float("inf")):
        deadline, pause = time.monotonic() + timeout, 0.001
        while self.poll() is None:
            if time.monotonic() > deadline:
                raise subprocess.TimeoutExpired(self.args, timeout)
            time.sleep(pause := min(pause * 2, 0.02))
        return self.returncode

    def communicate(self):
        pool = ThreadPoolExecutor(2)
        printed = pool.map(lambda pipe: pipe and pipe.read(), (self.stdout, self.stderr))
        pool.shutdown(wait=False)
        out, err = printed
        self.wait()
        return out, err

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)

    def _ask(self, order, *files):
        with _turn, self._server.makefile("rb") as incoming:
            socket.send_fds(self._server, [b"!"], files)
            self._server.sendall(json.dumps(order).encode() + b"\n")
            return json.loads(incoming.readline())


class ForkedAlone(Forked):
    """It starts a resident process, which goes when it does."""

    own_resident = True


def _ends(given, stack):
    """Of one output: what the test reads, if anything, and the descriptor that the command writes to."""
    if given != subprocess.PIPE:
        return None, given.fileno()
    ours, theirs = os.pipe()
    stack.callback(os.close, theirs)
    return open(ours), theirs


@cache
def _server(network):
    """One for each network namespace that tests enter, since a command must start in its test's."""
    ours, theirs = socket.socketpair()
    scratch = tempfile.mkdtemp(prefix="alf-forks-")
    atexit.register(shutil.rmtree, scratch, ignore_errors=True)
    with theirs:
        process = subprocess.Popen(
            [sys.executable, "-P", Path(__file__).with_name("fork_server.py"), scratch],
            cwd="/",
            env={"PATH": os.defpath, "LANG": "C.UTF-8"},
            stdin=theirs,
            stdout=subprocess.PIPE,  # Python looks only once at whether it can seek in its output
            stderr=subprocess.PIPE,
            text=True,
        )
    assert ours.recv(1), process.communicate()[1]
    atexit.register(process.wait)
    atexit.register(ours.close)
    return ours
