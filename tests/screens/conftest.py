import time

import pytest

from screens import words
from tests.screens import scene
from tests.support.factory import Factory


@pytest.fixture
def stage(tmp_path, monkeypatch):
    """The afternoon's line, with the clock stopped."""
    monkeypatch.setattr(words, "now", lambda: scene.NOW)
    monkeypatch.setattr(time, "localtime", time.gmtime)
    return scene.afternoon(tmp_path)


@pytest.fixture
def factory(tmp_path):
    made = Factory(tmp_path)
    yield made
    made.end_jobs()


@pytest.fixture
def program(tmp_path, monkeypatch):
    """Stands a shell script in for the person's $EDITOR or $SHELL."""

    def install(variable, script):
        path = tmp_path / variable.lower()
        path.write_text(f"#!/bin/sh\nset -e\n{script}\n")
        path.chmod(0o755)
        monkeypatch.setenv(variable, str(path))

    return install
