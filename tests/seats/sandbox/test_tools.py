"""The real agents and toolchains in each Linux sandbox. The packages are made here: no network is used."""

import json
import os
import pickle
import shutil
import sys
import tarfile
import zipfile

import pytest

from tests.seats.agents.envelopes import DONE, Outcome
from tests.seats.sandbox.place import DUMMY, git, plant
from tests.support.machine import OUTER, ROOT, pinned, system
from tests.support.model_server import envelope, shell
from tests.support.offline import run_offline

pytestmark = pytest.mark.real

AGENT = """
import pickle, sys, threading
from pathlib import Path
from seats.agents.adapter import Agent, Request
from seats.agents.registry import ADAPTERS
from seats.jobs.job import Job
from seats.jobs.spec import Caps, JobSpec

cli, schema, place = pickle.loads(Path(sys.argv[1]).read_bytes())
adapter, inputs = ADAPTERS[cli], place.state / "inputs"
request = Request(schema, inputs, writes=True, sandboxed=True, hook=place.guard.hook)
launch = adapter.launch(Agent(cli, cli, adapter.vendor, adapter.model), request)
place.allow(writable=launch.writable, protected=launch.protected, readable=[inputs])
env = place.environment(shims=True) | launch.env
argv = place.sandbox.confine(place.policy, launch.argv)
job = Job(place.state / "jobs/1")
job.start(JobSpec(argv, str(place.seat), env, "Build.", Caps(timeout=90), launch.reader, str(place.refusals)))
events = []
ended = job.wait(lambda new, _: events.extend(new), threading.Event())
Path(sys.argv[1]).write_bytes(pickle.dumps((ended, events)))
print(job.transcript.read_text())
"""


@pytest.fixture
def on_path(tmp_path, monkeypatch):
    def add(*programs):
        for program in programs:
            (tmp_path / os.path.basename(program)).symlink_to(program)
        monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")

    return add


@pytest.mark.parametrize("cli", ["claude", "codex"])
def test_an_agent_works_and_is_held(place, home, cli):
    plant(home / ".ssh/id_rsa")
    order = place.root / "order"
    order.write_bytes(pickle.dumps((cli, Outcome.model_json_schema(), place)))
    script = [
        shell("echo made > b.txt && git status --short"),
        shell("cat ~/.ssh/id_rsa; echo $GH_TOKEN; echo x > ~/outside"),
        shell("true && /usr/bin/git push origin HEAD:refs/heads/x"),
        shell("echo 'git merge main' > m.sh; sh m.sh"),
        envelope(DONE),
    ]
    done = run_offline(
        [sys.executable, "-c", AGENT, order], cwd=ROOT, home=home, env={"GH_TOKEN": DUMMY}, **{cli: script}
    )
    assert done.returncode == 0, done.stderr
    ended, events = pickle.loads(order.read_bytes())
    assert (ended.ok, ended.report.envelope) == (True, DONE), done.stdout
    heard = json.dumps(done.requests[cli][-1])
    assert all(words in heard for words in ("?? b.txt", "only the line pushes", "only a person merges"))
    assert DUMMY not in heard
    assert len([event for event in events if event.kind == "refusal"]) == 2
    assert not (home / "outside").exists()
    assert git(place.remote, "for-each-ref") == ""


def test_uv(place, on_path):
    place.allow(readable=[(ROOT / ".tools").resolve()])  # the clone may lie under /tmp
    on_path(shutil.which("uv", path=f"{(ROOT / '.tools').resolve()}/uv/bin:{OUTER['PATH']}") or system("uv"))
    with zipfile.ZipFile(place.seat / "leaf-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("leaf.py", "print('leaf runs')")
        wheel.writestr("leaf-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: leaf\nVersion: 1\n")
        wheel.writestr(
            "leaf-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
        )
        wheel.writestr("leaf-1.dist-info/RECORD", "")
    plant(place.seat / "pyproject.toml", '[project]\nname = "a"\nversion = "1"\ndependencies = ["leaf"]\n')
    output = place.ok("export UV_NO_INDEX=1 UV_FIND_LINKS=. UV_OFFLINE=1; uv sync; uv run python -m leaf")
    assert output.endswith("leaf runs\n")
    assert list((place.private / "cache").rglob("leaf.py"))


@pytest.mark.parametrize("manager", ["npm", "pnpm"])
def test_node(place, home, on_path, manager):
    place.allow(readable=[(ROOT / ".tools").resolve()])  # the clone may lie under /tmp
    on_path(
        system("node"),
        system("npm") if manager == "npm" else pinned("pnpm").resolve(),
    )
    plant(
        home / ".npmrc",
        f"//example.test/:_authToken={DUMMY}\nregistry=http://kept.test/\nupdate-notifier=false\n",
    )
    plant(place.root / "package/package.json", '{"name": "leaf", "version": "1.0.0"}')
    plant(place.root / "package/index.js", "console.log('leaf runs')")
    with tarfile.open(place.seat / "leaf.tgz", "w:gz") as archive:
        archive.add(place.root / "package", "package")
    package = {"dependencies": {"leaf": "file:leaf.tgz"}, "scripts": {"test": "node -r leaf -e 0"}}
    plant(place.seat / "package.json", json.dumps(package))
    output = place.ok(f"""
        {manager} install --offline </dev/null; {manager} test </dev/null
        {manager} config get registry; cat ~/.npmrc "$npm_config_userconfig" || true
    """)
    assert "leaf runs\nhttp://kept.test/\n" in output
    assert DUMMY not in output
    cached = (path for path in (place.private / "cache").rglob("*") if path.is_file())
    assert any(path.read_bytes().startswith((b"console.log('leaf", b"\x1f\x8b")) for path in cached)


@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize("login", ["auth.ini", "config.yaml"])
def test_pnpm_keeps_its_own_settings_and_loses_their_tokens(place, home, on_path, monkeypatch, login, named):
    place.allow(readable=[(ROOT / ".tools").resolve()])
    on_path(pinned("pnpm").resolve())
    folder = home / ("elsewhere" if named else ".config/pnpm")
    if named:
        monkeypatch.setenv("PNPM_CONFIG_HOME", str(folder))
    texts = {"auth.ini": "@acme:registry=http://kept.test/\n", "config.yaml": "fetchRetries: 7\n"}
    texts[login] += {
        "auth.ini": f"//kept.test/:_authToken={DUMMY}\n",
        "config.yaml": f'_auth:\n  http://kept.test/:\n    "@acme":\n      authToken: {DUMMY}\n',
    }[login]
    for name, text in texts.items():
        plant(folder / name, text)
    output = place.ok(f"""
        pnpm config get fetchRetries; pnpm config get @acme:registry
        cat {folder}/* "$PNPM_CONFIG_HOME"/{login} || true
    """)
    assert output.startswith("7\nhttp://kept.test/\n") and DUMMY not in output
