"""Plays an Actions runner: a new clone, a new HOME, and the workflow's own step that runs the line.

The steps that fetch things are left out. This environment's alf-tui is put where they would install it.
"""

import itertools
import json
import re
import subprocess
import threading
from contextlib import contextmanager

import yaml

from alf_tui.forges.hosted.remote import STATE_REF
from alf_tui.forges.marks import WORKFLOW_FILES
from alf_tui.project import Project
from alf_tui.store import jobs
from alf_tui.store.database import Store
from seats.jobs.job import Job
from tests.support.factory import ALF, eventually
from tests.support.hosts import git
from tests.support.machine import bare_environment

SOURCE = "git+https://example.com/team/alf-tui@0123abc"
_TOKENS = ("GITEA_TOKEN", "GH_ENTERPRISE_TOKEN")


class Actions:
    """The `factory` is the person's laptop, where the workflow is written.

    A killed runner is waited for five polls, so a test that kills one needs a short `poll`.
    """

    def __init__(self, factory, site, *options, **config):
        self.factory, self.site, self._numbers = factory, site, itertools.count(1)
        site.adopt(factory, **{"forge": site.name, "poll": "10m", **config})
        factory.alf("init", "--actions", "--source", SOURCE, *options)
        self.path = factory.repo / WORKFLOW_FILES[site.name]
        self.publish()

    def publish(self):
        self.factory.git("add", "-f", ".alf/config.yaml")
        self.factory.commit({})
        self.factory.git("push", "-q", self.site.direct, "main")

    @contextmanager
    def job(self, *more, **variables):
        """On the way out the machine is gone, with all that ran on it."""
        self.folder = folder = self.factory.repo.parent / f"job{next(self._numbers)}"
        for name in ("home", "temp/alf-tui/bin"):
            (folder / name).mkdir(parents=True)
        (folder / "temp/alf-tui/bin/alf-tui").symlink_to(ALF)
        git(folder, "clone", "-q", "--no-local", self.site.direct, "work")
        git(folder / "work", "remote", "set-url", "origin", self.site.url)
        workflow = yaml.safe_load((folder / "work" / WORKFLOW_FILES[self.site.name]).read_text())
        step = workflow["jobs"]["line"]["steps"][-1]
        machine = {name: value for name, value in self.site.environment.items() if name not in _TOKENS}
        [token] = [value for name, value in self.site.environment.items() if name in _TOKENS]
        given = {
            name: re.sub(r"\$\{\{ secrets\.ALF_TOKEN.*\}\}", token, value)
            for name, value in step["env"].items()
        }
        own = {"RUNNER_TEMP": str(folder / "temp"), "GITHUB_ACTIONS": "true", **variables}
        env = {**bare_environment(folder / "home"), **machine, **own, **given}
        with (folder / "log").open("w") as log:
            script = " ".join([step["run"].strip(), *more])
            process = subprocess.Popen(
                ["bash", "-ec", script], cwd=folder / "work", env=env, stdout=log, stderr=log
            )
        try:
            yield process
        finally:
            process.kill()
            process.wait()
            self._end_workers(folder)

    def _end_workers(self, folder):
        for database in (folder / "home").rglob("*-runner/store.db"):
            project = Project(folder / "work", folder / "work/.git", database.parent)
            for record in jobs.unended(Store(project)):
                job = Job(project.job(record.id))
                job.stop()
                job.wait(lambda events, offset: None, threading.Event())

    def run(self, *more, expect=0, **variables):
        """Its log."""
        with self.job(*more, **variables) as process:
            code = process.wait(400)
        log = (self.folder / "log").read_text()
        assert code == expect and "Traceback" not in log, log
        return log

    def reached(self, name):
        eventually((self.factory.stage / "calls" / f"at-{name}").exists, 400)

    def fetch(self):
        self.site.git("fetch", "-q", "origin", f"+{STATE_REF}:{STATE_REF}")

    def checkpoint(self):
        self.fetch()
        return json.loads(git(self.site.clone, "show", f"{STATE_REF}:checkpoint.json"))

    def runs(self):
        """By id."""
        return {run["key"].rpartition("/")[2]: run for run in self.checkpoint()["runs"]}

    def replace_checkpoint(self, text):
        self.fetch()
        clone = self.site.clone
        git(clone, "checkout", "-q", "--detach", STATE_REF)
        (clone / "checkpoint.json").write_text(text)
        git(clone, "commit", "-qam", "Edited by hand")
        git(clone, "push", "-q", "origin", f"HEAD:{STATE_REF}")

    def pushed(self):
        """The refs that the line has pushed to."""
        bodies = (each.body.partition(b"\0")[0] for each in self.site.front.requests if each.name == "push")
        return {body.split()[-1].decode() for body in bodies}

    def replies(self, number):
        return [text for text in self.site.said(number) if "<!-- alf:obeyed/" in text]
