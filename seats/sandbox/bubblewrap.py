"""Linux: the job sees a read-only copy of the mounts, and processes of its own."""

import os
import shutil
import subprocess
from collections.abc import Iterator, Sequence

from seats.guard.scratch import MARK
from seats.sandbox.layout import Layout, is_socket, layout, within
from seats.sandbox.policy import Policy
from seats.text import one_line

_BASE = (
    *("--die-with-parent", "--new-session", "--unshare-pid", "--unshare-ipc", "--cap-drop", "ALL"),
    *("--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"),
)


class Bubblewrap:
    name = "bubblewrap"
    seals = True

    def __init__(self) -> None:
        self._program = shutil.which("bwrap") or ""

    def obstacle(self) -> str | None:
        if not self._program:
            return "bubblewrap is not installed (install the `bubblewrap` package)"
        tried = subprocess.run([self._program, *_BASE, "/bin/sh", "-c", ":"], capture_output=True)
        if tried.returncode:
            said = one_line(os.fsdecode(tried.stderr))
            return f"bubblewrap cannot start here: {said} (allow it user namespaces)"
        return None

    def confine(self, policy: Policy, argv: Sequence[str]) -> list[str]:
        table = layout(policy, argv)
        table.hide(path for path in _bound_sockets() if _is_foreign(path, table))
        return [self._program, *_BASE, *_mounts(table), "--chdir", policy.seat, "--", *argv]

    def gaps(self) -> list[str]:
        return []


def _mounts(table: Layout) -> Iterator[str]:
    emptied = []
    for path, access in table.ordered():
        if access == "write":
            yield from ("--dev-bind" if within(path, "/dev") else "--bind", path, path)
        elif access == "read":
            yield from ("--ro-bind-try", path, path)
        elif not os.path.isdir(path):
            yield from ("--ro-bind", table.copies.get(path, "/dev/null"), path)
        elif path == "/tmp":  # many programs write there whatever TMPDIR says, so the job has one of its own
            yield from ("--tmpfs", path, "--dir", f"{path}/{MARK}")
        else:
            yield from ("--tmpfs", path)
            emptied.append(path)
    for path in filter(os.path.exists, table.protected):
        yield from ("--ro-bind-try", path, path)
    for link, target in table.links.items():
        if table.access(link) == "shared":
            yield from ("--symlink", target, link)
    for path in emptied:
        yield from ("--remount-ro", path)


def _bound_sockets() -> set[str]:
    """An abstract socket's name begins with `@`."""
    with open("/proc/net/unix", "rb") as listing:
        rows = (line.rstrip(b"\n").split(None, 7) for line in listing.readlines()[1:])
        return {os.fsdecode(row[7]) for row in rows if len(row) == 8}


def _is_foreign(path: str, table: Layout) -> bool:
    """A read-only mount does not stop a connection, so such a socket has to be covered."""
    if not (os.path.isabs(path) and is_socket(path)):
        return False
    real = os.path.realpath(path)
    return table.visible(real) and real not in table.rules and not any(within(real, own) for own in table.own)
