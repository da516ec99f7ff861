import pytest

from tests.support import loopback
from tests.support.hosts import UNPRIVILEGED


@pytest.fixture(autouse=True)
def only_loopback():
    if not loopback.namespace():
        pytest.skip(UNPRIVILEGED)
    with loopback.inside():
        yield
