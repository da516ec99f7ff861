"""One call of a pinned CLI as a job, against the scripted model server."""

import json
import pickle
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

from seats.agents.adapter import Agent, Request
from seats.agents.registry import ADAPTERS
from seats.jobs.job import Job
from seats.jobs.spec import Caps
from tests.seats.agents.envelopes import Outcome
from tests.support.offline import MODELS, run_offline, settle


def _files_in(home):
    return {path: path.is_file() and path.read_bytes() for path in home.rglob("*")}


def caller(cli, seat, home, tmp_path_factory):
    inputs = tmp_path_factory.mktemp("inputs")

    def call(*script, prompt="Build it.", env=None, sandbox=None, model=None, **fields):
        folder = tmp_path_factory.mktemp("job")
        adapter = ADAPTERS[cli]
        agent = Agent(cli, cli, "vendor", model or MODELS.get(cli) or adapter.model, adapter.effort)
        request = Request(Outcome.model_json_schema(), inputs, True, True, Caps(timeout=150))
        (folder / "call").write_bytes(pickle.dumps((agent, replace(request, **fields), prompt, sandbox)))
        settle(home, cli)
        before = _files_in(home)
        done = run_offline(
            [sys.executable, "-I", Path(__file__).with_name("one_call.py"), folder],
            cwd=seat,
            home=home,
            env=env,
            timeout=200,
            **{cli: script},
        )
        assert done.returncode == 0, done.stderr
        exit, events, argv, protected, seeded = pickle.loads((folder / "call").read_bytes())
        print(transcript := Job(folder).transcript.read_text())
        # A CLI that changed these by itself would fail the audit of every job.
        changed = {path for path, _ in (before | seeded).items() ^ _files_in(home).items()}
        assert not {path for path in changed if any(map(path.is_relative_to, protected))}
        return SimpleNamespace(
            exit=exit,
            report=exit.report,
            events=events,
            argv=argv,
            folder=folder,
            transcript=transcript,
            requests=done.requests[cli],
            asked=json.dumps(done.requests[cli][-1:]),
        )

    return call
