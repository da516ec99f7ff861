"""Seals a job with Landlock and starts it. It runs before every job, so it imports little.

    MODE [ACCESS PATH]... -- PROGRAM [ARGUMENT]...

MODE is `broker`, `no-sockets`, or `scope`, which only closes the abstract sockets. ACCESS is one of a
layout's, or `socket` for a place where Unix sockets may be reached.
"""

import _signal  # type: ignore[import-not-found]
import os
import sys
from _thread import start_new_thread

from seats.sandbox import broker, kernel

_RIGHTS = {"read": kernel.READ, "write": kernel.WRITE}


def main() -> None:
    mode, end = sys.argv[1], sys.argv.index("--")
    pairs, argv = list(zip(sys.argv[2:end:2], sys.argv[3:end:2], strict=True)), sys.argv[end + 1 :]
    try:
        # The broker is inside this too, so it can reach the job's abstract sockets and no others.
        # Beside a layer with rules on paths, one without any would forbid moves between folders.
        kernel.restrict(None if mode == "scope" else [("/", kernel.WRITE)], kernel.ABSTRACT_SOCKETS)
        if mode != "scope":
            kernel.drop_privileges()
            rules = {path: _RIGHTS.get(access, 0) for access, path in pairs if access != "socket"}
            if mode == "broker":
                _seal_under_broker(rules, [path for access, path in pairs if access == "socket"])
            else:
                kernel.restrict(grants(rules), kernel.SIGNALS)
                kernel.filter_sockets(brokered=False)
    except OSError as error:
        _quit(126, f"The sandbox could not be set up: {error.strerror}")
    for number in (_signal.SIGPIPE, _signal.SIGXFSZ):  # which Python ignores, and the job would inherit
        _signal.signal(number, _signal.SIG_DFL)
    _become(argv)


def grants(rules: dict[str, int]) -> list[tuple[str, int]]:
    """Landlock can only add rights. So a folder with a stricter place inside is granted entry by entry."""
    found, pending = [], list(rules.items())
    floors: dict[str, int] = {}  # the rights that all the rules beneath a folder have in common
    for path, rights in rules.items():
        while path != "/":
            path = os.path.dirname(path)
            floors[path] = floors.get(path, rights) & rights
    while pending:
        path, rights = pending.pop()
        whole = rights & floors.get(path, rights)
        found.append((path, whole | rights & kernel.LIST))
        if whole != rights and os.access(path, os.R_OK):
            inside = (entry.path for entry in os.scandir(path) if not entry.is_symlink())
            pending += ((entry, rights) for entry in inside if entry not in rules)
    return found


def _seal_under_broker(rules: dict[str, int], reachable: list[str]) -> None:
    """Returns in a sealed child. The parent stays as its broker, and ends as it ends."""
    kernel.call("prctl", kernel.ADOPT_ORPHANS, 1)  # Yama lets only an ancestor borrow a descriptor
    (told, tell), (heard, confirm) = os.pipe(), os.pipe()
    endings = (_signal.SIGHUP, _signal.SIGINT, _signal.SIGTERM)  # the job gets its own, and may take its time
    mask = _signal.pthread_sigmask(_signal.SIG_BLOCK, endings)
    if not (job := os.fork()):
        os.close(confirm)
        kernel.call("prctl", kernel.DIE_WITH_PARENT, _signal.SIGKILL)
        _signal.pthread_sigmask(_signal.SIG_SETMASK, mask)
        kernel.restrict(grants(rules), kernel.SIGNALS)
        os.write(tell, b"%d" % kernel.filter_sockets(brokered=True))
        if not os.read(heard, 1):
            os._exit(126)
        return
    os.close(tell)
    if listener := os.read(told, 16):
        start_new_thread(broker.serve, (broker.borrow(job, int(listener)), reachable))
        os.write(confirm, b".")
    while (ended := os.wait())[0] != job:
        pass
    code = os.waitstatus_to_exitcode(ended[1])
    os._exit(code if code >= 0 else 128 - code)


def _become(argv: list[str]) -> None:
    # Not `os.execvp`, which imports a module, from a place that may be hidden by now.
    places = [""] if "/" in argv[0] else os.environ.get("PATH", os.defpath).split(":")
    cause = "No such file or directory"
    for place in places:
        try:
            os.execv(os.path.join(place, argv[0]), argv)
        except OSError as error:
            cause = cause if isinstance(error, FileNotFoundError) else error.strerror or cause
    _quit(127, f"Cannot start {argv[0]}: {cause}")


def _quit(code: int, message: str) -> None:
    print(message, file=sys.stderr, flush=True)
    os._exit(code)
