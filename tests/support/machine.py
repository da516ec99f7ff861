"""What the tests take from the machine they run on."""

import os
import shutil
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
FIXTURES = ROOT / "tests" / "fixtures"
TOOLS = ROOT / ".tools" / "node_modules" / ".bin"  # the pinned programs that `make tools` installs
ALF = str(Path(sys.executable).with_name("alf-tui"))
OUTER = dict(os.environ)
_BASIC = ("bwrap", "unshare")  # with git, all that `make test` asks of a machine

quick = False  # while a test of `make test` runs: one that is not marked `real`


def bare_environment(home):
    path = f"{Path(sys.executable).parent}:/usr/bin:/bin"
    return {"HOME": str(home), "PATH": path, "LANG": "C.UTF-8", "TERM": "xterm-256color"}


def missing(reason):
    """Skip for want of something on this machine; CI has everything, so there it is a failure."""
    (pytest.fail if OUTER.get("CI") else pytest.skip)(reason)


def outside(program):
    """So that `make test` is the same tests on every machine, whatever is installed there."""
    assert not quick, f"A test that needs {program} must have `@pytest.mark.real`."


def pinned(program):
    """A program from `make tools`, and never the person's own."""
    outside(program)
    if not (TOOLS / program).exists():
        missing(f"{program} is not installed: run `make tools`")
    return TOOLS / program


def system(program):
    if program not in _BASIC:
        outside(program)
    return shutil.which(program, path=OUTER["PATH"]) or missing(f"{program} is not installed")
