"""No test sees the environment, HOME or git configuration of whoever runs it."""

import gc
import os
import signal

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")

# A shell starts background jobs with Ctrl-C ignored, and the programs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)  # as under nohup

from tests.support import machine  # noqa: E402


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What it loads is never freed, and the collector need not walk it again and again."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


def pytest_runtest_setup(item):
    machine.quick = not item.get_closest_marker("real")


@pytest.fixture(autouse=True, scope="session")
def prompts_compiled_once(tmp_path_factory):
    from tests.support.fork_server import share_prompts

    share_prompts(str(tmp_path_factory.mktemp("prompts")))


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name == "PYTEST_ADDOPTS" or not name.startswith("PYTEST_"):
            monkeypatch.delenv(name)
    for name, value in machine.bare_environment(folder).items():
        monkeypatch.setenv(name, value)
    return folder


@pytest.fixture
def make_factory(tmp_path):
    from tests.support.factory import Factory

    made = []

    def make(*args, **options):
        made.append(Factory(tmp_path, *args, **options))
        return made[-1]

    yield make
    for each in made:
        if (each.repo / ".git/alf-id").exists():
            each.end_jobs()


@pytest.fixture
def factory(make_factory):
    return make_factory()
