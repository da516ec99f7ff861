"""Two lanes side by side on real toolchains: pnpm with husky, and a test suite that needs PostgreSQL."""

import json
import os
import shutil
import signal
import socket
import subprocess
from pathlib import Path

import psutil
import pytest
import yaml

from tests.journeys import downloads
from tests.journeys.lanes import meet, most_at_once
from tests.support.factory import ALF, eventually
from tests.support.machine import missing, pinned, system
from tests.support.offline import run_offline

PACKAGES = {"husky": "9.1.7", "lint-staged": "15.5.2", "prettier": "3.5.3"}
WORKSPACE = {
    ".gitignore": "node_modules/\n",
    ".npmrc": "offline=true\n",
    "pnpm-workspace.yaml": "packages: [packages/*]\n",
    "package.json": {
        "private": True,
        "scripts": {"prepare": "husky", "test": "pnpm -r test"},
        "devDependencies": {name: f"file:vendor/{name}.tgz" for name in PACKAGES},
        "lint-staged": {"*.js": ["prettier --write", "node no-debugger.js"]},
    },
    "no-debugger.js": """
        for (const file of process.argv.slice(2))
          if (require("fs").readFileSync(file, "utf8").includes("debugger")) throw `${file} stops to debug`;
    """,
    ".husky/pre-commit": "lint-staged\n",
    ".husky/commit-msg": """
        grep -q '^feat: ' "$1" || { echo 'The subject needs a type'; exit 1; }
        ! grep '.\\{101\\}' "$1" || { echo 'A line is too long'; exit 1; }
        git interpret-trailers --in-place --trailer 'Linted-by: husky' "$1"
    """,
    "packages/core/package.json": {"name": "core", "version": "1.0.0"},
    "packages/core/index.js": "exports.one = 1;\n",
    "packages/app/package.json": {
        "name": "app",
        "dependencies": {"core": "workspace:*"},
        "scripts": {"test": "node test.js"},
    },
    "packages/app/test.js": 'require("assert").equal(require("core").one, 1);\n',
}


@pytest.mark.real
def test_a_pnpm_workspace_with_husky_and_lint_staged(factory, home, tmp_path_factory, monkeypatch):
    programs = tmp_path_factory.mktemp("bin")
    (programs / "node").symlink_to(system("node"))
    (programs / "pnpm").symlink_to(pinned("pnpm"))
    factory.configure(readable=[*factory.config["readable"], str(pinned("pnpm").parents[1])])
    monkeypatch.setenv("PATH", f"{programs}:{os.environ['PATH']}")
    factory.write(
        {path: text if isinstance(text, str) else json.dumps(text) for path, text in WORKSPACE.items()}
    )
    (factory.repo / "vendor").mkdir()
    for name, version in PACKAGES.items():
        shutil.copy(downloads.node(name, version), factory.repo / "vendor")
    subprocess.run(["pnpm", "install"], cwd=factory.repo, stdin=subprocess.DEVNULL, check=True)
    assert factory.git("config", "core.hooksPath") == ".husky/_"
    factory.git("add", "-A")
    factory.git("commit", "-qnm", "feat: a workspace")

    done = run_offline([ALF, "init", "--force"], cwd=factory.repo, home=home)
    assert done.returncode == 0, done.stdout + done.stderr
    written = yaml.safe_load(factory.project.config_file.read_text())
    assert (written["setup"], written["checks"]) == (
        "pnpm install --frozen-lockfile",
        {"test": "pnpm run test"},
    )
    factory.configure(setup=written["setup"], checks=written["checks"])

    for ticket in (1, 2):
        factory.ticket(ticket)
    together = meet(factory, "building")
    untidy = {"packages/core/index.js": "exports.one=1;exports.two  =  'two'"}
    said = {"commit": "feat: count to two", "summary": "It counts on from one. " * 10}
    factory.script("developer", 1, {"write": untidy, "shell": together, "say": said})
    factory.script(
        "developer",
        2,
        {"write": {"packages/app/new.js": "debugger;\n"}, "shell": together},
        {"write": {"packages/app/new.js": "exports.a = 1;\n"}},
        {"write": {}, "say": {"commit": "feat: add a"}},
    )
    settings = (factory.repo / ".git/config").read_text()
    rows = factory.run()

    assert most_at_once(factory) == 2
    first, second = (rows[ticket].card.branch for ticket in "12")
    assert factory.git("show", f"{first}:packages/core/index.js") == 'exports.one = 1;\nexports.two = "two";'
    assert len(factory.calls("developer", 1)) == 1
    assert "The commit hooks rewrote files" in factory.body(1)
    _, lint, subject = (call["prompt"] for call in factory.calls("developer", 2))
    assert "new.js stops to debug" in lint and "The subject needs a type" in subject
    for branch, path in ((first, "packages/core/index.js"), (second, "packages/app/new.js")):
        assert factory.git("diff", "--name-only", "main", branch) == path
        message = factory.git("log", "--format=%B", f"main..{branch}")
        assert message.startswith("feat: ") and message.count("Linted-by: husky") == 1
    assert factory.git("status", "--porcelain", "-uall") == "?? .alf/config.schema.json"  # by `init`
    assert factory.git("stash", "list") == ""
    assert (factory.repo / ".git/config").read_text() == settings


SUITE = """
import os, subprocess, unittest


def sql(statement, *options):
    return subprocess.check_output(["psql", "-XAtqc", statement, *options], text=True).strip()


class Seeds(unittest.TestCase):
    def test_a_table_keeps_its_row(self):
        for verb in ("DROP DATABASE IF EXISTS", "CREATE DATABASE"):
            sql(f'{verb} "{os.environ["PGDATABASE"]}"', "-d", "postgres")
        ticket = os.environ["ALF_TICKET"]
        sql(f"CREATE TABLE seeds AS SELECT '{ticket}' AS name")
        subprocess.run(os.environ["MEET"], shell=True, check=True)  # the other lane has made its own by now
        self.assertEqual(sql("SELECT name FROM seeds"), ticket)
        print("in", sql("SELECT current_database()"))
"""


@pytest.fixture
def postgres(tmp_path):
    """The commands that start and stop Debian's server, its port, and its data folder."""
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin")) or missing("postgresql is not installed")
    # It refuses to run as root. In a user namespace root has another name, and the same files.
    run = f"{system('unshare')} --map-user=1 --map-group=1 " * (os.getuid() == 0) + str(found[-1])
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    data = tmp_path / "data"
    options = f"-p {port} -h 127.0.0.1 -k '' -F"
    up = f'{run}/initdb -NU app -A trust {data} && {run}/pg_ctl -D {data} -o "{options}" start'
    services = {"up": up, "down": f"{run}/pg_ctl -D {data} -m fast stop"}
    yield services, port, data
    if (data / "postmaster.pid").exists():
        subprocess.run(services["down"], shell=True)


@pytest.mark.real
def test_a_python_project_whose_tests_need_postgresql(make_factory, postgres):
    services, port, data = postgres
    factory = make_factory({"test_seeds.py": SUITE, ".gitignore": "__pycache__/\n"}, services=services)
    env = {"PGHOST": "127.0.0.1", "PGPORT": str(port), "PGUSER": "app", "PGDATABASE": "test_$ALF_SEAT"}
    factory.configure(env={**env, "MEET": meet(factory, "testing")}, checks={"test": "python3 -m unittest"})
    for ticket in (1, 2):
        factory.ticket(ticket)
    factory.script("developer", "any", {"shell": "psql -XAtc 'SELECT 6 * 7' postgres > t$ALF_TICKET.txt"})
    rows = factory.run()

    assert most_at_once(factory) == 2
    used = set()
    for ticket in "12":
        assert factory.git("show", f"{rows[ticket].card.branch}:t{ticket}.txt") == "42"
        assert "The line had no call to make." in factory.body(ticket)  # no check was flaky
        used |= {line for line in factory.alf("log", ticket, "--all").stdout.split("\n") if line[:3] == "in "}
    assert used == {"in test_Reviewer", "in test_Reviewer-2"}
    assert (factory.project.state / "services.log").read_text().count("server started") == 1
    assert not (data / "postmaster.pid").exists()


def test_services_that_fail_start_no_agent_and_are_taken_down(make_factory):
    factory = make_factory(services={"up": "echo No daemon; false", "down": "touch ../down"})
    for ticket in (1, 2, 3):
        factory.ticket(ticket)
    rows = factory.run(expect=3)
    assert rows["1"].reason.code == "cannot_start" and "No daemon" in rows["1"].reason.text
    assert rows["3"].reason is None  # the line paused, and did not park them one by one
    assert factory.calls("developer", 1) == []
    assert (factory.repo.parent / "down").exists()


def test_ctrl_c_ends_services_that_hold_the_foreground(make_factory):
    factory = make_factory(services={"up": "sleep 100 & echo $! > ../new; mv ../new ../pid; wait"})
    factory.ticket(1)
    with factory.running() as engine:
        eventually((factory.repo.parent / "pid").exists)
        server = psutil.Process(int((factory.repo.parent / "pid").read_text()))
        engine.send_signal(signal.SIGINT)
        assert engine.wait(30) == 130
    eventually(lambda: not server.is_running() or server.status() == psutil.STATUS_ZOMBIE, 10)
