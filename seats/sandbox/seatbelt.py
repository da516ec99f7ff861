"""macOS: a profile for `sandbox-exec`. It has never been run on a Mac."""

import os
from collections.abc import Iterator, Sequence

from seats.sandbox.layout import Layout, layout
from seats.sandbox.policy import Policy
from seats.sandbox.sandbox import complaint
from seats.sandbox.settings import with_clean_git

_PROGRAM = "/usr/bin/sandbox-exec"
_BASE = """(version 1)
(allow default)
(deny file-write*)
(deny appleevent-send lsopen job-creation)
(deny signal)
(allow signal (target same-sandbox))
(deny process-exec (regex #"/git-credential-[^/]*$"))
(deny network-outbound (remote unix-socket (path-regex #"^/")))
(allow network-outbound (remote unix-socket (path-literal "/private/var/run/mDNSResponder")))
(allow file-write* (regex #"^/dev/(null|zero|tty|ptmx|ttys[0-9]+|fd/[0-9]+|dtracehelper)$"))"""
# The Keychain's own cache, and the one by which /usr/bin/git finds the developer tools.
_CACHES = '(allow file-read-data file-write* (regex #"^/private/var/folders/[^/]+/[^/]+/(C/mds|T/xcrun_db)"))'


class Seatbelt:
    name = "seatbelt"
    seals = True

    def obstacle(self) -> str | None:
        if not os.path.exists(_PROGRAM):
            return f"Seatbelt needs macOS, with {_PROGRAM}"
        said = complaint([_PROGRAM, "-p", "\n".join(_profile(Layout())), "/usr/bin/true"])
        return said and f"Seatbelt cannot start here: {said} (run alf-tui outside any other sandbox)"

    def confine(self, policy: Policy, argv: Sequence[str]) -> list[str]:
        table = layout(policy, argv)
        table.grant(os.path.expanduser("~/Library/Keychains"), "write")  # an agent saves its sign-in there
        return [_PROGRAM, "-p", "\n".join(_profile(table)), *with_clean_git(policy, table.copies, argv)]

    def exposed(self, policy: Policy) -> list[str]:
        return list(policy.protected)  # until the profile has been seen to hold

    def gaps(self) -> list[str]:
        return [
            "Seatbelt support has never been tested on a Mac.",
            "The Keychain stays open for the agents' sign-in, so a job can read any item that asks no "
            "password. That may include the tokens of `gh` and git.",
        ]


def _profile(table: Layout) -> Iterator[str]:
    """Of the rules that match, the last counts."""
    yield _BASE
    for path, access in table.ordered():
        # Only the data: a path has to be walked through a hidden folder to a seat inside it.
        yield f"({'allow' if table.visible(path) else 'deny'} file-read-data {_under(path)})"
        yield f"({'allow' if access == 'write' else 'deny'} file-write* {_under(path)})"
    yield from (f"(deny file-write* {_under(path)})" for path in table.protected)
    yield from (
        f"(allow network-outbound (remote unix-socket {_under(path)}))" for path in table.socket_places()
    )
    yield _CACHES


def _under(path: str) -> str:
    quoted = path.replace("\\", "\\\\").replace('"', '\\"')
    return f'(subpath "{quoted}")'
