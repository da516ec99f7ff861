"""What the tests take from the machine they run on."""

import os
import shutil
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
FIXTURES = ROOT / "tests" / "fixtures"
TOOLS = ROOT / ".tools" / "node_modules" / ".bin"  # the pinned programs that `make tools` installs
OUTER = dict(os.environ)


def bare_environment(home):
    path = f"{Path(sys.executable).parent}:/usr/bin:/bin"
    return {"HOME": str(home), "PATH": path, "LANG": "C.UTF-8", "TERM": "xterm-256color"}


def missing(reason):
    """Skip for want of something on this machine; CI has everything, so there it is a failure."""
    (pytest.fail if OUTER.get("CI") else pytest.skip)(reason)


def pinned(program):
    """A program from `make tools`, and never the person's own."""
    if not (TOOLS / program).exists():
        missing(f"{program} is not installed: run `make tools`")
    return TOOLS / program


def system(program):
    return shutil.which(program, path=OUTER["PATH"]) or missing(f"{program} is not installed")
