"""Linux: the job sees a read-only copy of the mounts, and processes of its own."""

import os
import shutil
from collections.abc import Iterator, Sequence
from functools import cached_property

from seats.guard.scratch import MARK
from seats.sandbox import kernel
from seats.sandbox.landlock import launcher
from seats.sandbox.layout import Layout, layout, within
from seats.sandbox.policy import Policy
from seats.sandbox.sandbox import complaint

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
        said = complaint([self._program, *_BASE, "/bin/sh", "-c", ":"])
        return said and f"bubblewrap cannot start here: {said} (allow it user namespaces)"

    @cached_property
    def _scope(self) -> list[str]:
        """Abstract sockets belong to the network, which stays open. Landlock can close them."""
        scope = launcher("scope")
        has_scopes = kernel.landlock_version() >= kernel.FIRST_WITH_SCOPES
        return (
            scope
            if has_scopes and not complaint([*scope, self._program, *_BASE, "/bin/sh", "-c", ":"])
            else []
        )

    def confine(self, policy: Policy, argv: Sequence[str]) -> list[str]:
        table, bound = layout(policy, argv), _bound_sockets()
        # A read-only mount does not stop a connection, so each socket in sight has to be covered.
        paths = {os.path.realpath(name) for name in bound if name.startswith("/")}
        table.hide([path for path in paths if table.visible(path) and table.is_foreign_socket(path)])
        scope = self._scope if any(name.startswith("@") for name in bound) else []  # it costs a Python
        return [*scope, self._program, *_BASE, *_mounts(table), "--chdir", policy.seat, "--", *argv]

    def exposed(self, policy: Policy) -> list[str]:
        """A mount needs something to cover, and it covers a link's target rather than the link."""
        return [path for path in policy.protected if os.path.islink(path) or not os.path.exists(path)]

    def gaps(self) -> list[str]:
        gaps = [
            "A job can add settings or hooks where an agent has no such file yet. The audit removes them.",
            "A job can reach a Unix socket that is opened after its start, outside /tmp and /run.",
        ]
        return gaps if self._scope else [*gaps, "A job can reach abstract Unix sockets, such as X11's."]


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
