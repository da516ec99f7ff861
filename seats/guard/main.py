"""What runs inside a job: `hook`, or a shim's `git` or `gh`. It needs only the standard library."""

import json
import os
import signal
import sys
from contextlib import suppress

from seats.guard.git import Call
from seats.guard.policy import Judge
from seats.guard.scratch import is_scratch
from seats.text import one_line


def main(shims: str, real_git: str) -> None:
    program, *args = sys.argv[1:]
    if program == "hook":
        _hook(real_git)
    else:
        _shim(program, args, shims, real_git)


def _hook(real_git: str) -> None:
    """A fault ends it with an error, which the CLIs are set to take as a refusal."""
    call = json.load(sys.stdin.buffer)
    name, given = call["tool_name"], call.get("tool_input")
    given = given if isinstance(given, dict) else {}
    if reason := Judge(real_git, call.get("cwd") or ".", shim_follows=True).tool(name, given):
        decision = {
            "hookEventName": "PreToolUse",
            "permissionDecision": "deny",
            "permissionDecisionReason": _record(str(given.get("command", name)), reason),
        }
        print(json.dumps({"hookSpecificOutput": decision}))


def _shim(program: str, args: list[str], shims: str, real_git: str) -> None:
    call = Call(args, ".", real_git)
    if program == "git" and "ALF_GIT_COMMON_DIR" in os.environ and _acts_on_seat(call):
        os.environ["GIT_COMMON_DIR"] = os.environ["ALF_GIT_COMMON_DIR"]  # its real settings are hidden
    if reason := Judge(real_git, ".", shim_follows=False).command([program, *args]):
        sys.exit(_record(" ".join([program, *args]), reason))
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and git would inherit that
    if program == "git":
        if call.name == "config" and call.changes_nothing() and not is_scratch(call.repository or "/"):
            return
        os.execv(real_git, [real_git, *args])
    for folder in os.get_exec_path():
        if os.path.realpath(folder) != shims:
            with suppress(OSError):
                os.execv(os.path.join(folder, program), [program, *args])
    print(f"{program}: command not found", file=sys.stderr)
    sys.exit(127)


def _acts_on_seat(call: Call) -> bool:
    if call.name in ("init", "clone") or "GIT_DIR" in os.environ or "--git-dir" in " ".join(call.options):
        return False
    folder = os.path.realpath(call.folder or "/")
    while folder != "/" and not os.path.exists(f"{folder}/.git"):
        folder = os.path.dirname(folder)
    return folder == os.path.realpath(os.environ.get("ALF_WORKTREE", "/dev/null"))


def _record(what: str, reason: str) -> str:
    line = f"alf-tui refused `{one_line(what, 120)}`: {reason}"
    with suppress(KeyError, OSError), open(os.environ["ALF_REFUSALS"], "a", encoding="utf-8") as file:
        file.write(f"{line}\n")
    return line
