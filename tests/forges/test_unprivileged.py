"""Without privilege a thread cannot enter a network namespace, so the hosted tests get a process that can."""

import subprocess
import sys

import pytest

from tests.support import loopback
from tests.support.machine import OUTER, ROOT, missing, system


@pytest.mark.real
@pytest.mark.timeout(3600)
def test_the_hosted_tests_pass_in_a_user_namespace():
    if loopback.namespace():
        pytest.skip("they run directly here")
    unshare = [system("unshare"), "--net", "--map-current-user", "--keep-caps"]
    if subprocess.run([*unshare, "true"], capture_output=True).returncode:
        missing("this machine allows no network namespace")
    tests = [
        "tests/forges",
        *ROOT.glob("tests/journeys/test_hosted*.py"),
        "tests/journeys/test_planning.py",
        "-k",
        "github or gitea",
    ]
    env = {name: OUTER[name] for name in ("PATH", "CI") if name in OUTER}
    command = [*unshare, sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *tests]
    done = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-20_000:] + done.stderr
    assert "test_unprivileged.py runs" not in done.stdout
