"""Writes the guard into a folder that jobs can read and not write."""

import compileall
import os
import shlex
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from seats import files
from seats.guard.git import READING

_SOURCE = Path(__file__).parents[1]

# Tools run git many times a second, so a command that only reads starts no Python.
_GIT = """#!/bin/sh
reads() {{
    while [ $# -gt 0 ]; do
        case "$# $*" in
        "1 branch" | "2 branch --show-current" | "1 remote" | "2 remote -v" | "2 config --list") return 0 ;;
        "3 config --get "* | "3 remote get-url "* | "2 stash list" | "2 worktree list") return 0 ;;
        esac
        case $1 in
        {reading}) return 0 ;;
        -C | -c) [ $# -gt 1 ] || break; shift ;;
        --no-pager | --no-optional-locks | --literal-pathspecs | --git-dir=* | --work-tree=*) ;;
        *) break ;;
        esac
        shift
    done
    return 1
}}
[ -z "$ALF_GIT_COMMON_DIR" ] && reads "$@" && exec {git} "$@"
exec {guard} git "$@"
"""
_GH = """#!/bin/sh
exec {guard} gh "$@"
"""
_START = """import sys
sys.path.append({folder!a})
from seats.guard.main import main
main({shims!a}, {git!a})
"""


@dataclass(frozen=True)
class Guard:
    shims: Path  # goes first on a job's PATH
    hook: str  # the shell command for a CLI's pre-tool hook


def install(folder: str | Path) -> Guard:
    """Safe to repeat, also while jobs use it. It holds its own copy of the code, wherever that came from."""
    folder = Path(folder).resolve()
    shims = folder / "bin"
    elsewhere = os.pathsep.join(place for place in os.get_exec_path() if Path(place).resolve() != shims)
    git = os.path.abspath(shutil.which("git", path=elsewhere) or "/usr/bin/git")
    guard = shlex.join([os.path.realpath(sys.executable), "-I", "-S", str(folder / "start.py")])

    for source in (_SOURCE / "__init__.py", _SOURCE / "text.py", *_SOURCE.glob("guard/*.py")):
        files.update(folder / "seats" / source.relative_to(_SOURCE), source.read_text(encoding="utf-8"))
    compileall.compile_dir(folder / "seats", quiet=2)  # a job cannot
    files.update(folder / "start.py", _START.format(folder=str(folder), shims=str(shims), git=git))
    for name, script in (("git", _GIT), ("gh", _GH)):
        files.update(
            shims / name, script.format(reading=" | ".join(READING), git=shlex.quote(git), guard=guard)
        )
        (shims / name).chmod(0o755)
    return Guard(shims, f"{guard} hook")
