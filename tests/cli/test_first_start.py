"""`init` and `doctor` on a machine that is not ready yet."""

import json
import shutil
import signal
import subprocess

import pytest

from alf_tui.cli import ready
from alf_tui.config import editors
from alf_tui.config.load import load
from alf_tui.store import jobs
from alf_tui.store.database import Store
from alf_tui.tickets.ticket import Ticket
from tests.screens.terminal import Terminal
from tests.support.factory import TARGET, eventually
from tests.support.machine import ALF


@pytest.fixture
def install(factory, home, monkeypatch):
    """No configuration and no agent. It puts a stand-in for a CLI on PATH, which only tells its sign-in."""
    factory.write({".alf/config.yaml": None})
    factory.commit({"Makefile": "test:\n\ttrue\n"})
    (tools := home / "bin").mkdir()
    for name in ("git", "sh", "bwrap", "true"):
        if found := shutil.which(name):
            (tools / name).symlink_to(found)
    (tools / "make").symlink_to(shutil.which("true"))
    monkeypatch.setenv("PATH", str(tools))

    def put(name, signed_in):
        said = json.dumps({"loggedIn": signed_in})
        (tools / name).write_text(f"#!/bin/sh\necho '{said}'\n[ $1 != login ] || {str(signed_in).lower()}\n")
        (tools / name).chmod(0o755)

    return put


def test_init_is_ready_only_once_an_agent_is_signed_in(factory, install):
    factory.ticket(1)
    install("claude", False)
    done = factory.alf("init", expect=2)
    assert "No coding agent is signed in" in done.stderr and "claude auth login" in done.stderr
    assert factory.project.config_file.read_text().splitlines()[0] == editors.MODELINE
    assert (factory.project.settings / editors.FILE).exists()
    assert "FAIL  developer" in factory.alf("init", expect=2).stdout

    install("claude", True)
    assert f"Ready.\n  alf-tui {TARGET} " in factory.alf("init").stdout

    install("codex", True)
    said = factory.alf("doctor").stdout
    assert "codex is installed, and not used" in said and "codex: {cli: codex, model: " in said


def test_an_agent_that_is_installed_after_init_is_used(factory, install):
    assert "No coding agent is installed" in factory.alf("init", expect=2).stderr
    install("gemini", True)
    assert "gemini" in load(factory.project).role("developer", writes=True).agents


@pytest.mark.parametrize(
    ("ignored", "setup"), [("", "npm ci"), ("*-lock.json", "npm install --no-package-lock")]
)
def test_a_lock_file_counts_only_if_a_seat_will_have_it(factory, install, ignored, setup):
    factory.commit({".gitignore": ignored, "package.json": "{}", "package-lock.json": "{}"})
    assert load(factory.project).setup == setup


def test_a_check_that_needs_an_ignored_file_is_told_how_to_get_it(factory):
    factory.commit({".gitignore": ".env\n", ".env": "A=1\n"})
    factory.configure(checks={"test": "test -e .env"})
    assert "name ignored files under `copy:`" in factory.alf("init", expect=3).stdout


def test_a_request_that_was_refused_is_not_planned_twice_on_the_next_try(factory):
    factory.script("planner", "any", {"exit": 1, "raw": ""})
    factory.write({".alf/config.yaml": "lanez: 1\n"})
    factory.alf("plan", "Export loans", expect=2)
    factory.configure()
    factory.alf("plan", "Export loans", expect=3)
    assert [row.title for row in factory.board().rows] == ["Export loans"]


def test_with_nobody_signed_in_the_row_says_so_and_afterwards_the_first_choice_builds(factory):
    said = "Error: Not logged in. Run \\`codex login\\` or set CODEX_API_KEY."  # all that the real one prints
    codex = factory.stage / "codex"
    codex.write_text(f'#!/bin/sh\necho "{said}" >&2; exit 1\n')
    codex.chmod(0o755)
    agents = {name: {"cli": "codex", "command": [str(codex)]} for name in ("first", "second")}
    factory.configure(agents=agents, roles={})
    factory.ticket(1)
    reason = factory.run(expect=3)["1"].reason
    assert reason.code == "cannot_start"
    assert reason.text.splitlines()[0].endswith("first is signed out, second is signed out")

    factory.configure(agents={name: factory.agent(name, "acme") for name in agents})
    factory.alf("unpark", 1)
    factory.run()
    assert [call["agent"] for call in factory.calls("developer", 1)] == ["first"]


def test_a_closed_terminal_leaves_nothing_of_a_trial(factory):
    began = factory.stage / "calls/began"
    factory.configure(checks={"test": f"touch {began}; sleep 600"})
    with subprocess.Popen([ALF, "doctor"], cwd=factory.repo, stdout=subprocess.DEVNULL) as doctor:
        eventually(began.exists)
        doctor.send_signal(signal.SIGHUP)
    assert doctor.returncode == 130 and not jobs.unended(Store(factory.project.trial))
    assert len(factory.git("worktree", "list").splitlines()) == 1


@pytest.mark.real
def test_a_closed_terminal_leaves_nothing_of_the_demo(tmp_path, monkeypatch, home):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with Terminal([ALF, "demo"], home) as terminal:
        terminal.until("Should the export")
        terminal.process.send_signal(signal.SIGHUP)
        assert terminal.exit_code() == 130
    assert not [*tmp_path.iterdir()]


def test_clean_empties_the_code_maps_cache(factory):
    factory.commit({f"m{n}.py": "".join(f"def f{n}_{m}(): pass\n" for m in range(200)) for n in range(9)})
    before = factory.alf("map", "f3_7").stdout
    assert "code map's cache is emptied" in factory.alf("clean").stdout
    assert "nothing to free" in factory.alf("clean").stdout
    assert "m3.py" in before and factory.alf("map", "f3_7").stdout == before


def test_ready_sets_aside_what_the_line_would_not_put_to_the_gate(factory):
    factory.write({f"{TARGET}/01-idea.md": "# Export\n\n**Labels:** idea\n\nMembers want their loans.\n"})
    assert "refused" in factory.alf("ready", TARGET, expect=3).stdout
    factory.configure(planning={"label": "Idea"})
    assert "a spec, which is planned" in factory.alf("ready", TARGET).stdout
    taken = Ticket("2", "Theirs", "", "Text", "", taken="assigned to somebody")
    assert ready._as_json(taken).items() >= {"ready": False, "aside": taken.taken}.items()
