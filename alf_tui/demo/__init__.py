"""The demo's sample project, in a temporary folder."""

import json
import sys
import threading
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from alf_tui.project import CONFIG, Project
from alf_tui.store import commands, jobs
from alf_tui.store.database import Store
from seats import files
from seats.git import Git
from seats.jobs.job import Job
from seats.sandbox.choose import NoSandbox, choose

FILED = ".scratch/export/issues"  # where the request's tickets go

_HERE = Path(__file__).parent
_PACE = 0.7  # seconds between an agent's lines
_SETTINGS = {"user.name": "alf-tui demo", "user.email": "demo@localhost", "commit.gpgsign": "false"}


@contextmanager
def sample(*, paced: bool) -> Iterator[Project]:
    """The project, with a request waiting for its line. Nothing of it is left afterwards."""
    with TemporaryDirectory(prefix="alf-demo-", ignore_cleanup_errors=True) as temporary:
        checkout = Path(temporary).resolve() / "ledger"
        script = tomllib.loads((_HERE / "script.toml").read_text("utf-8"))
        for path, text in {**script["project"], CONFIG: json.dumps(_config(paced), indent=2)}.items():
            files.write(checkout / path, text)
        git = Git(checkout / ".git", checkout, checkout / ".git" / "index")
        git("init", "-q", "-b", "main")
        for name, value in {**_SETTINGS, "core.hooksPath": ".git/hooks"}.items():
            git("config", name, value)
        git("add", "-Af")
        git("commit", "-qm", "Start the ledger")
        project = Project.find(checkout, checkout.parent / "state")
        commands.begin(Store(project), "request", "export", text=script["request"])
        try:
            yield project
        finally:
            end_jobs(project)


def end_jobs(project: Project) -> None:
    for record in jobs.unended(Store(project)):
        job = Job(project.job(record.id))
        job.stop()
        job.wait(lambda events, offset: None, threading.Event())


def _config(paced: bool) -> dict[str, object]:
    try:
        sandbox = choose("auto").name
    except NoSandbox:
        sandbox = "off"  # only this package's own script runs
    command = [sys.executable, "-I", "-S", str(_HERE / "agent.py"), str(_PACE * paced)]
    return {
        "sandbox": sandbox,
        "readable": [str(_HERE), sys.prefix, sys.base_prefix],
        "env": {"PYTHON": sys.executable},
        "checks": {"test": '"$PYTHON" -B -m unittest -q'},
        "agents": {
            f"scripted-{part}": {"cli": "command", "vendor": f"script-{vendor}", "command": command}
            for part, vendor in (("builder", "a"), ("reviewer", "b"))
        },
        "roles": {
            "developer": {"agents": ["scripted-builder"]},
            "reviewer": {"agents": ["scripted-reviewer"]},
            "planner": {"agents": ["scripted-builder"]},
        },
    }
