"""A repository on a forge, and the people there: `owner`, whose sign-in the line uses, `writer`, `stranger`
and `reviewbot`. Each kind of site has the same methods; see `GiteaSite`.

    def test_it(site):    # once on each host, or as the test's own `parametrize(..., indirect=True)` says
        site.adopt(factory)
"""

import shutil
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass

import pytest

from tests.support import loopback
from tests.support.machine import OUTER, ROOT, missing, outside

HOSTS = [pytest.param(name, marks=pytest.mark.real) for name in ("github", "gitea")]
UNPRIVILEGED = "no privilege to make a network namespace here: test_unprivileged.py runs this in one"


@dataclass
class SeenPull:
    number: int
    title: str
    body: str
    branch: str
    base: str
    draft: bool
    state: str


def program(name):
    outside(name)
    path = ROOT / ".tools/conda/bin" / name
    if not path.exists() and not shutil.which("micromamba", path=OUTER["PATH"]):
        pytest.skip(f"{name} is not installed, and neither is micromamba, which `make tools` gets it with")
    return path if path.exists() else missing(f"{name} is not installed: run `make tools`")


def git(folder, *args):
    identity = ("-c", "user.name=Person", "-c", "user.email=person@example.com")
    done = subprocess.run(["git", *identity, *args], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr + done.stdout
    return done.stdout.strip()


def ticket_text(name, *blockers):
    blocked = ", ".join(f"#{each}" if isinstance(each, int) else each for each in blockers) or "None"
    criteria = "## Acceptance criteria\n\n- [ ] It is there\n"
    return f"## What to build\n\nWrite {name}.\n\n## Blocked by\n\n{blocked}\n\n{criteria}"


class Site:
    """`url` is the line's way in, through `front`. `direct` is the person's own."""

    def __init__(self, folder):
        self.clone = folder / "their-clone"

    def adopt(self, factory, **config):
        """Make it the factory's `origin`."""
        factory.git("remote", "add", "origin", self.url)
        factory.git("push", "-q", self.direct, "main")
        factory.configure(**{"poll": "0.2s", "bots": ["reviewbot"], **config})
        git(self.clone.parent, "clone", "-q", self.direct, self.clone.name)

    def git(self, *args):
        """In the person's own clone, which is up to date."""
        git(self.clone, "fetch", "-qp")
        return git(self.clone, *args)

    def head(self, branch):
        return git(self.clone, "ls-remote", "origin", f"refs/heads/{branch}")[:40] or None

    def push(self, branch, files, *, start=None):
        self.git("checkout", "-q", "--detach", f"origin/{start or branch}")
        for path, text in files.items():
            (self.clone / path).write_text(text)
        git(self.clone, "add", "-A")
        git(self.clone, "commit", "-qm", "A commit by the person")
        git(self.clone, "push", "-q", "origin", f"HEAD:refs/heads/{branch}")
        return git(self.clone, "rev-parse", "HEAD")

    def delete(self, branch):
        git(self.clone, "push", "-q", "origin", f":{branch}")

    def ticket(self, title, *blockers, **more):
        return self.issue(title, ticket_text(title, *blockers), **more)

    def pull(self, number):
        return next(pull for pull in self.pulls() if pull.number == int(number))

    def changes(self, number):
        """The files that the pull request shows."""
        pull = self.pull(number)
        return self.git("diff", "--name-only", f"origin/{pull.base}...origin/{pull.branch}").split()

    def asked(self, since=0):
        return [request for request in self.front.requests[since:] if request.is_api]


@contextmanager
def open_site(name, folder, monkeypatch, **options):
    from tests.support.gitea import GiteaSite
    from tests.support.github import GitHubSite

    if not loopback.namespace():
        pytest.skip(UNPRIVILEGED)
    with loopback.inside():
        made = {"github": GitHubSite, "gitea": GiteaSite}[name](folder, **options)
        for variable, value in made.environment.items():
            monkeypatch.setenv(variable, value)
        yield made
    assert not made.front.crashes
    assert not [request.name for request in made.front.requests if request.oversteps()]


@pytest.fixture(params=HOSTS)
def site(request, tmp_path, monkeypatch):
    with open_site(request.param, tmp_path, monkeypatch) as made:
        yield made


def only(*names):
    return pytest.mark.parametrize("site", [host for host in HOSTS if host.values[0] in names], indirect=True)
