import pytest

from tests.seats.sandbox.place import LINUX, Place, sandbox_called


@pytest.fixture(params=LINUX, scope="session")
def sandbox(request):
    return sandbox_called(request.param)


@pytest.fixture
def place(tmp_path_factory, sandbox):
    return Place(tmp_path_factory.mktemp("p"), sandbox)
