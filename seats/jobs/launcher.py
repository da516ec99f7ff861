"""The engine's end of the resident process."""

import atexit
import os
import pickle
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

from seats.jobs.spec import JobSpec

# This very package, however it was installed, and nothing else from the folder that holds it.
_BOOT = "import sys; sys.path.insert(0, sys.argv[1]); import seats; del sys.path[0]; "
_MAIN = "from seats.jobs.resident import main; main()"
_INHERITED = ("LANG", "LC_ALL", "LC_CTYPE", "TZ", "LD_LIBRARY_PATH")


class _Resident:
    def __init__(self) -> None:
        self.socket, theirs = socket.socketpair()
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-I", "-c", _BOOT + _MAIN, str(Path(__file__).parents[2])],
                cwd="/",
                env={name: os.environ[name] for name in _INHERITED if name in os.environ},
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        atexit.register(self.close)

    def close(self) -> None:
        atexit.unregister(self.close)
        self.socket.close()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(1)


_lock = threading.Lock()
_resident: _Resident | None = None


def resident(broken: _Resident | None = None) -> _Resident:
    global _resident
    with _lock:
        if _resident is None or _resident is broken:
            if broken:
                broken.close()
            _resident = _Resident()
        return _resident


def launch(folder: Path, spec: JobSpec) -> None:
    """Hand the job to a supervisor, and return once the folder is claimed, by that one or another."""
    order = pickle.dumps((folder, spec))
    current = None
    for _ in range(3):  # the claim makes a second order harmless
        current = resident(broken=current)
        try:
            failure: OSError | None = _send(current, order)
        except OSError, EOFError:
            continue
        if failure:
            raise failure
        return
    raise OSError(f"No supervisor could be started with {sys.executable}")


def _send(to: _Resident, order: bytes) -> OSError | None:
    ours, theirs = socket.socketpair()
    with ours, ours.makefile("rb") as reply:
        with theirs:
            socket.send_fds(to.socket, [b"!"], [theirs.fileno()])
        ours.sendall(order)
        failure: OSError | None = pickle.load(reply)
    return failure
