"""The small process from which supervisors are forked, since starting Python costs more than a quick job.

One forked supervisor is always waiting on stdin, a socket to the engine. An order is a fresh socket sent
over that one, on which the folder and the spec then arrive, and a failure to claim goes back.
"""

import ctypes
import gc
import os
import pickle
import signal
import socket
import sys
from contextlib import suppress
from importlib import import_module

from seats.jobs.folder import Folder
from seats.jobs.processes import identify
from seats.jobs.supervisor import Signals, Supervisor

_PR_SET_CHILD_SUBREAPER = 36
_LIBC = ctypes.CDLL(None)


def main() -> None:
    for module in ("psutil", "seats.agents.registry"):
        import_module(module)  # once here, and not in every supervisor
    identify(os.getpid())
    gc.freeze()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # the kernel reaps the supervisors
    while True:
        taken, tell = os.pipe()
        if os.fork() == 0:
            try:
                os.close(taken)
                _stand_by(tell)
            finally:
                os._exit(0)
        os.close(tell)
        if not os.read(taken, 1):
            os._exit(0)  # the engine has gone
        os.close(taken)


def _stand_by(tell: int) -> None:
    os.setsid()
    if sys.platform == "linux":
        _LIBC.prctl(_PR_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    signals = Signals()
    me = identify(os.getpid())
    engine = socket.socket(fileno=os.dup(0))
    os.dup2(1, 0)  # /dev/null
    with engine:
        _, orders, _, _ = socket.recv_fds(engine, 1, 1)
    if not (orders and me):
        return
    with suppress(BrokenPipeError):
        os.write(tell, b"!")
    os.close(tell)
    signals.ending = None  # a signal heard while standing by was not meant for this job
    with socket.socket(fileno=orders[0]) as order, order.makefile("rb") as incoming:
        path, spec = pickle.load(incoming)  # half an order, from an engine killed meanwhile, ends here
        folder = Folder(path)
        claimed, failure = False, None
        try:
            claimed = folder.take(me)
        except OSError as error:
            failure = error
        with suppress(OSError):  # the engine need not be there to hear it
            order.sendall(pickle.dumps(failure))
    if claimed:
        Supervisor(folder, spec, me, signals).run()
