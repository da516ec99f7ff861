"""A forge as the engine opens it, with the person's side beside it."""

from contextlib import nullcontext

import pytest

from alf_tui.branches.trunk import Trunk
from alf_tui.config.load import load
from alf_tui.forges.choose import open_forge
from alf_tui.forges.forge import Proposal
from alf_tui.forges.targets import open_target
from alf_tui.store import notes
from seats.repository import Repository
from tests.support.hosts import HOSTS, open_site, site  # noqa: F401


class Bench:
    """`site` is None for the local forge."""

    def __init__(self, factory, site):  # noqa: F811
        self.factory, self.site = factory, site
        if site:
            site.adopt(factory)
        self.repository = Repository(factory.repo, factory.project.git_dir)
        self.restart()

    def restart(self, **config):
        """As after a crash, when nothing is remembered."""
        self.factory.configure(**config)
        trunk = Trunk(self.repository, None)
        self.forge = open_forge(self.repository, load(self.factory.project), trunk, self.factory.store)
        return self.forge

    def tracker(self, target):
        return open_target(target, self.factory.repo, self.forge)

    def commit(self, files, on="main"):
        """One that no local branch has."""
        self.factory.git("switch", "-q", "--detach", on)
        sha = self.factory.commit(files)
        self.factory.git("switch", "-q", "main")
        return sha

    def proposal(self, name="one", *, on="main", base="main", body="The body.", issue=None):
        sha = self.commit({f"{name}.txt": "1\n2\n3\n"}, on)
        self.forge.place(f"alf/{name}", sha, None)
        return Proposal(f"alf/{name}", sha, base, "main", f"Add {name}", body, issue and str(issue))

    def draft(self, *args, **options):
        return self.forge.open(self.proposal(*args, **options)).id

    def seen(self, id):
        return self.forge.look([id], fresh=True)[id]

    def comment_at(self, id, file, line, text):
        if self.site:
            self.site.comment_at(id, file, line, text)
        else:
            notes.add(self.factory.store, id, text, file, line)

    def said(self, id):
        if self.site:
            return self.site.said(id)
        return [
            text for note in notes.of(self.factory.store, id) for text in (note.text, *note.replies.values())
        ]

    def push(self, branch, files):
        if self.site:
            return self.site.push(branch, files)
        self.factory.git("branch", "-f", branch, sha := self.commit(files, branch))
        return sha

    def delete(self, branch):
        self.site.delete(branch) if self.site else self.factory.git("branch", "-D", branch)


@pytest.fixture(params=["local", *HOSTS])
def anywhere(request, factory, tmp_path, monkeypatch):
    with (
        nullcontext() if request.param == "local" else open_site(request.param, tmp_path, monkeypatch) as made
    ):
        yield Bench(factory, made)


@pytest.fixture
def bench(factory, site):  # noqa: F811
    return Bench(factory, site)


@pytest.fixture(params=HOSTS)
def draftless(request, factory, tmp_path, monkeypatch):
    with open_site(request.param, tmp_path, monkeypatch, drafts=False) as made:
        yield Bench(factory, made)
