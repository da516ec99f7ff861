import subprocess

import pytest

from alf_tui.codemap import parser
from alf_tui.codemap.atlas import Atlas
from alf_tui.codemap.symbols import find
from alf_tui.gates import diff
from seats.repository import Repository


class Mapped:
    """A real repository, and its map."""

    def __init__(self, factory, cache):
        self.factory, self.cache, self.commit = factory, cache, factory.commit
        self.repository = Repository(factory.repo, factory.repo / ".git")
        self.atlas = Atlas(self.repository, cache)

    def find(self, symbol, commit="HEAD"):
        """Its definitions and its references, as file:line."""
        found = self.atlas.read(commit, lambda view: find(view, symbol))
        return (
            [f"{path}:{each.line}" for path, each in found.definitions],
            [f"{path}:{line}" for path, line in found.references],
        )

    def callers(self, files, **options):
        """For a commit of these files."""
        base = self.factory.git("rev-parse", "HEAD")
        changes = diff.parse(self.repository.patch(base, self.commit(files), 1 << 24))
        return self.atlas.callers(base, changes, wait=True, **options)


@pytest.fixture
def mapped(factory, tmp_path):
    return Mapped(factory, tmp_path / "state" / "map.db")


@pytest.fixture
def parsers(monkeypatch):
    """The parsers' processes that are started."""
    started, start = list[subprocess.Popen](), parser._start

    def noted():
        started.append(start())
        return started[-1]

    monkeypatch.setattr(parser, "_start", noted)
    return started
