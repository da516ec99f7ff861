"""A real repository with tickets and scripted agents, driven as its user drives it."""

import json
import os
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import yaml

from alf_tui.project import Project
from alf_tui.store import history, jobs
from alf_tui.store.board import BoardReader
from alf_tui.store.database import Store
from seats.jobs.job import Job
from tests.support import machine
from tests.support.forked import Forked
from tests.support.machine import ALF, OUTER

AGENT = Path(__file__).with_name("agent.py")
TARGET = ".scratch/work/issues"  # so the rows' keys are work/1, work/2…
PYTHON = os.path.realpath(sys.executable)


def finding(severity="critical", **fields):
    """One whose evidence holds for what ticket 1's Developer writes by default."""
    given = {"claim": f"A {severity} fault.", "file": "t1.txt", "line": 1, "quote": "1", "fix_lines": 2}
    return {"severity": severity, **given, **fields}


def found(*findings, **more):
    """A Reviewer's take."""
    return {"say": {"findings": list(findings), **more}}


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


class Factory:
    """By default the one check fails if a file `broken` exists, the Developer writes `t<id>.txt`, and the
    Reviewer finds nothing."""

    def __init__(self, folder, files=None, *, name="repo", branch="main", **config):
        self.repo, self.stage = folder / name, folder / "stage"
        self.start_as(Forked)
        self.repo.mkdir(exist_ok=True)
        (self.stage / "calls").mkdir(parents=True)
        self.git("init", "-q", "-b", branch)
        self.git("config", "user.name", "Test")
        self.git("config", "user.email", "test@example.com")
        (self.repo / ".git/info/exclude").write_text(".alf/config.yaml\n.scratch/\n")
        self.commit({"README.md": "# Sample\n", **(files or {})})
        self.config = {
            "checks": {"test": "test ! -e broken"},
            "docs": False,
            "agents": {"builder": self.agent("builder", "acme"), "judge": self.agent("judge", "globex")},
            "roles": {"developer": {"agents": ["builder"]}, "reviewer": {"agents": ["judge"]}},
            "readable": [str(self.stage), sys.base_prefix],
            "writable": [str(self.stage / "calls")],
        }
        if sandbox := OUTER.get("ALF_TEST_SANDBOX"):  # to take the whole suite through another one
            self.config["sandbox"] = sandbox
        self.configure(**config)

    def start_as(self, kind):
        """One of `forked.py`, or `Popen` for the real executable. A `real` test always has that, and with
        ALF_TEST_FORKS=no every test does."""
        self._start = kind if machine.quick and OUTER.get("ALF_TEST_FORKS") != "no" else subprocess.Popen

    def agent(self, name, vendor):
        command = [PYTHON, "-I", "-S", str(AGENT), str(self.stage), name]
        return {"cli": "command", "vendor": vendor, "command": command}

    def configure(self, **config):
        self.config |= config
        self._swap(self.repo / ".alf/config.yaml", yaml.safe_dump(self.config, sort_keys=False))

    def role(self, name, **settings):
        roles = self.config["roles"]
        self.configure(roles={**roles, name: {**roles.get(name, {}), **settings}})

    def git(self, *args, cwd=None):
        done = subprocess.run(["git", *args], cwd=cwd or self.repo, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr + done.stdout
        return done.stdout.strip()

    def write(self, files):
        for path, text in files.items():
            if text is None:
                (self.repo / path).unlink()
            else:
                (self.repo / path).parent.mkdir(parents=True, exist_ok=True)
                (self.repo / path).write_text(text)

    def commit(self, files, message="A commit by the person"):
        self.write(files)
        self.git("add", "-A")
        self.git("commit", "-qm", message, "--no-verify")
        return self.git("rev-parse", "HEAD")

    def ticket(self, number, *blockers, title=None, what=None):
        path = self.repo / TARGET / f"{number:02}-ticket.md"
        self._swap(
            path,
            f"# {title or f'File {number}'}\n\n**What to build:** {what or f'Write file {number}.'}\n\n"
            f"**Blocked by:** {', '.join(map(str, blockers)) or 'None'}\n\n- [ ] File {number} is there\n",
        )
        return path

    def script(self, role, ticket, *takes):
        """What the role's agent does in its calls for a ticket (or "any"), in order; the last repeats.

        A take may have, in the order they happen: `write` ({path: text, or None to delete}), `shell`,
        `until` (wait there until `release` of that name), `sleep`, `say` (fields of the envelope) or `raw`
        (a line in its place), and `exit`.
        """
        self._swap(self.stage / f"{role}-{ticket}.json", json.dumps(takes))

    def reached(self, name):
        eventually((self.stage / "calls" / f"at-{name}").exists)

    def release(self, name):
        (self.stage / name).touch()

    def calls(self, role, ticket):
        """Each has `prompt`, `agent`, `at` and the ALF_ variables: `step`, `round`, `seat`, `base`…"""
        log = self.stage / "calls" / f"{role}-{ticket}.jsonl"
        return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []

    def alf(self, *args, expect=0, cwd=None):
        with self.command(*args, cwd=cwd) as process:
            printed = process.communicate()
        done = subprocess.CompletedProcess(process.args, process.returncode, *printed)
        assert "Traceback" not in done.stderr, done.stderr
        assert expect in (None, done.returncode), f"{done.stdout}{done.stderr}{self._reasons(done)}"
        return done

    def run(self, *options, expect=0, target=TARGET):
        self.alf("run", target, *options, expect=expect)
        return self.rows()

    @contextmanager
    def command(self, *args, cwd=None, stdout=subprocess.PIPE, stderr=subprocess.PIPE):
        """In the background. On the way out it is killed, which leaves its jobs."""
        argv = [ALF, *map(str, args)]
        with self._start(argv, cwd=cwd or self.repo, stdout=stdout, stderr=stderr, text=True) as process:
            try:
                yield process
            finally:
                process.kill()

    @contextmanager
    def running(self, *options, target=TARGET):
        with (
            (self.stage / "engine.log").open("a") as log,
            self.command("run", target, *options, stdout=log, stderr=log) as process,
        ):
            yield process

    def end_jobs(self):
        for record in jobs.unended(self.store):
            job = Job(self.project.job(record.id))
            job.stop()
            job.wait(lambda events, offset: None, threading.Event())

    @cached_property
    def project(self):
        return Project.find(self.repo)

    @cached_property
    def store(self):
        return Store(self.project)

    def board(self):
        return BoardReader(self.store).read()

    def rows(self):
        """By id."""
        return {row.id: row for row in self.board().rows}

    def flags(self):
        return {name: row.flag for name, row in self.rows().items()}

    def wait_for(self, ticket, flag):
        eventually(lambda: self.flags().get(str(ticket)) == flag)
        return self.rows()[str(ticket)]

    def body(self, ticket):
        return history.artefact(self.store, self.rows()[str(ticket)].key, "draft.md")

    def branches(self):
        return self.git("for-each-ref", "--format=%(refname:short)", "refs/heads/alf").split()

    def files(self, revision):
        return set(self.git("ls-tree", "-r", "--name-only", revision).split("\n"))

    def _swap(self, path, text):
        """So that a running engine or agent never reads it half written."""
        path.parent.mkdir(parents=True, exist_ok=True)
        (self.stage / "unfinished").write_text(text)
        (self.stage / "unfinished").replace(path)

    def _reasons(self, done):
        rows = self.board().rows if done.returncode == 3 else ()
        return "".join(f"\n{row.key}: {row.reason.text}" for row in rows if row.reason)
