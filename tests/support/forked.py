"""`alf-tui` without its start, which takes longer than most commands do.

`fork_server.py` imports the product once, and forks for each command. That is a real process, with its own
id, folder, environment, output, signals and exit code. But /proc shows the server's command line and
environment, and the resident process outlives it: a test of those sets `Factory.forks` to False.
"""

import atexit
import json
import os
import select
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path

_NETWORK = Path("/proc/thread-self/ns/net")


class Forked:
    """As much of `subprocess.Popen` as the tests use. The output goes to open files."""

    def __init__(self, args, *, cwd, stdout, stderr):
        self.args, self.returncode = args, None
        self._line, theirs = socket.socketpair()
        with theirs:
            server = _server(_NETWORK.exists() and _NETWORK.readlink())
            socket.send_fds(server, [b"!"], [theirs.fileno(), stdout.fileno(), stderr.fileno()])
        order = {"argv": args, "cwd": os.path.abspath(cwd), "env": dict(os.environ)}
        self._line.sendall(json.dumps(order).encode() + b"\n")
        self.pid = self._hear()

    def poll(self, timeout=0):
        if self.returncode is None and select.select([self._line], [], [], timeout)[0]:
            self.returncode = self._hear()
            self._line.close()
        return self.returncode

    def wait(self, timeout=None):
        if self.poll(timeout) is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)

    def _hear(self):
        said = self._line.recv(4, socket.MSG_WAITALL)
        assert said, "the fork server has gone"
        return int.from_bytes(said, signed=True)


def run(args, *, cwd):
    """As `subprocess.run` with `capture_output` and `text`."""
    (out, to_out), (err, to_err) = os.pipe(), os.pipe()
    with open(out) as out, open(err) as err, ThreadPoolExecutor(2) as pool:
        with open(to_out, "w") as to_out, open(to_err, "w") as to_err:
            process = Forked(args, cwd=cwd, stdout=to_out, stderr=to_err)
        try:
            printed = list(pool.map(lambda pipe: pipe.read(), (out, err)))
            return subprocess.CompletedProcess(args, process.wait(), *printed)
        finally:
            process.kill()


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
