from contextlib import nullcontext

import pytest

from tests.support import loopback, machine


@pytest.fixture(autouse=True)
def only_loopback():
    """A browser must have no way out. The server alone asks for none."""
    if not (loopback.namespace() or machine.quick):
        pytest.skip("no privilege to make a network namespace for the browser")
    with loopback.inside() if loopback.namespace() else nullcontext():
        yield
