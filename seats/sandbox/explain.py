"""Turns a tool's complaint about a path into the setting that would allow it."""

import os
import re

from seats.sandbox.environment import inherited
from seats.sandbox.layout import Layout, layout, within
from seats.sandbox.policy import Policy
from seats.text import one_line

_TAIL = 200_000  # characters; the cause of a failure is near its end
_REFUSED = re.compile(r"read-only file system|permission denied|not permitted|EROFS|EACCES|EPERM", re.I)
_ABSENT = re.compile(r"no such file|not found|ENOENT|can't open|cannot open|cannot connect|nonexistent", re.I)
_UNAUTHORISED = re.compile(
    r"\bE40[13]\b|ENEEDAUTH|ERR_PNPM_FETCH_40[13]|401 (Client Error|Unauthorized)"
    r"|Failed to replace env in config|could not read Username|Permission denied \(publickey",
)
_PATH = re.compile(
    r"""['"`‘](/[^'"`’\n]+)['"`’]|(?:(?<=unix://)|(?<![\w.~/:-]))(/[^\s:'"`’,;()]+)(:\d*:? )?"""
)


def explain(output: str, policy: Policy) -> str | None:
    """For the output of a job that failed. None if nothing in it points at the sandbox."""
    lines = [line[:2000] for line in output[-_TAIL:].splitlines()]
    complaints = [line for line in lines if _REFUSED.search(line) or _ABSENT.search(line)][-50:]
    table = layout(policy) if complaints else Layout()
    for line in reversed(complaints):
        for found in reversed(list(_PATH.finditer(line))):
            path = (found[1] or found[2]).rstrip(".")
            speaker = found.start() == 0 and found[3] and os.access(path, os.X_OK)  # as in `/bin/sh: 1: …`
            if not speaker and "\0" not in path and (why := _why(path, line, table, policy)):
                return one_line(why, 1000)
    if any(map(_UNAUTHORISED.search, lines)):
        withheld = {name for name in os.environ if "TOKEN" in name} - set(inherited(policy))
        named = ", ".join(sorted(name for name in withheld if name in output[-_TAIL:])) or "one"
        return (
            f"A server asked for a credential, and jobs get none of yours. If `setup` needs {named}, "
            "name its variable under `setup_credentials:` in .alf/config.yaml."
        )
    return None


def _why(path: str, line: str, table: Layout, policy: Policy) -> str | None:
    real = os.path.realpath(path)
    refused, where = _REFUSED.search(line), "in .alf/config.yaml, at the top or under the agent"
    if within(real, "/proc") or within(real, "/sys"):
        return None
    if table.is_foreign_socket(real):
        return f"The sandbox blocked the socket {path}. Use TCP, or add the socket to `writable:` {where}."
    if not table.visible(real) and os.path.exists(real):
        if real == os.path.realpath(f"{policy.git_dir}/config"):
            return f"The sandbox hides {path}, which holds a token. Move the token to a credential helper."
        return f"The sandbox hides {path}. To let jobs read it, add it to `readable:` {where}."
    if not refused:
        return None
    if any(within(real, protected) for protected in table.protected):
        return f"The sandbox keeps {path} read-only, for it is a setting or a hook. No setting allows that."
    if table.access(real) == "write" or not _could_write(real):
        return None
    if within(real, os.path.realpath(policy.seat)):
        return f"The sandbox blocked a write to {path}: this role only reads its seat. Write under $TMPDIR."
    if any(within(real, os.path.realpath(place)) for place in (policy.git_dir, policy.checkout)):
        return (
            f"The sandbox blocked a write to {path}. No setting lets a job change your checkout or its .git."
        )
    if os.path.dirname(real) == os.path.realpath(os.path.expanduser("~")):  # never advise opening all of it
        return (
            f"The sandbox blocked a write to {path}. Add that path to `writable:` {where}, "
            "or give the command a home of its own: begin it with `HOME=$TMPDIR`."
        )
    remedy = "Write under $TMPDIR, or" if table.access(real) == "shared" else "To allow it,"
    return f"The sandbox blocked a write to {path}. {remedy} add its folder to `writable:` {where}."


def _could_write(path: str) -> bool:
    """Without the sandbox, that is. Otherwise the complaint is about ordinary permissions."""
    while not os.path.exists(path):
        path = os.path.dirname(path)
    return os.access(path, os.W_OK)
