"""What each release stored opens whole, and what a later one stored is left alone."""

import sqlite3
from contextlib import closing

import pytest

from alf_tui.cli import _commands
from alf_tui.store import runs
from alf_tui.store.database import MIGRATIONS, Store
from alf_tui.workflows.registry import WORKFLOWS
from tests.screens.terminal import Terminal
from tests.store import release
from tests.support import planning
from tests.support.factory import ALF, TARGET, Factory
from tests.support.tasks import verdict


@pytest.fixture(params=sorted(release.STORES.iterdir()), ids=lambda folder: folder.name)
def recorded(request, factory, monkeypatch):
    monkeypatch.setenv("TZ", "UTC")
    factory.configure(verify={"flags": ["MODE"]})
    return release.restore(factory, request.param)


def tables(path):
    with closing(sqlite3.connect(path)) as db:
        db.row_factory = sqlite3.Row
        names = [row[0] for row in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        return {name: [dict(row) for row in db.execute(f"SELECT * FROM {name}")] for name in names}


def within(old, new):
    """`new`, less the fields that a later release has added."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {name: within(old[name], new[name]) for name in old.keys() & new.keys()}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(within, old, new, strict=True))
    return new


def test_no_row_is_lost_and_every_run_fits_its_workflow(recorded, factory):
    before = tables(factory.project.database)
    stored = runs.load(factory.store)
    assert factory.store.query("PRAGMA user_version")[0][0] == len(MIGRATIONS)
    assert within(before, tables(factory.project.database)) == before
    assert {run.status for run in stored.values()} == set(runs.Status)
    workflows = {workflow.name: workflow for workflow in WORKFLOWS}
    for run in stored.values():
        workflow = workflows[run.workflow]
        steps = {run.step, *((run.reason.step, run.reason.then) if run.reason else ())} - {""}
        assert all(step in workflow for step in steps), run.key
        assert within(run.data, workflow.data.model_validate(run.data).model_dump(mode="json")) == run.data


def test_the_commands_give_the_recorded_answers(recorded, factory):
    today = release.answers(factory)
    assert list(today["board"]) == list(recorded["board"])
    for command in ("board", "stats", "log"):
        assert within(recorded[command], today[command]) == recorded[command]
    for key, lines in recorded["show"].items():  # a later release may say more
        shown = " ".join(" ".join(today["show"][key]).split())
        assert [line for line in lines if " ".join(line.split()) not in shown] == []


def test_its_runs_go_on(recorded, factory):
    [request] = [key for key in recorded["board"] if key.startswith("request/")]
    factory.script("developer", 4, {"write": {"t4.txt": "right\n"}})
    factory.script("planner", "any", planning.plan())
    factory.script("critic", "any", planning.OPINION)
    factory.script("explorer", "any", verdict())
    factory.git("merge", "-q", "--no-edit", recorded["board"]["work/2"]["branch"])
    factory.alf("unpark", "work/4", "--note", "Say right.")
    factory.alf("approve", request)
    factory.run(expect=3)
    rows = factory.board().by_key
    flags = [rows[f"work/{number}"].flag for number in range(1, 9)]
    assert flags == ["MERGED", "MERGED", "DONE", "DONE", "DONE", "PARK", "DONE", "SKIP"]
    assert "A critical fault." in factory.calls("developer", 4)[0]["prompt"]
    assert factory.git("show", f"{rows['work/5'].card.branch}:t4.txt") == "right"
    assert "The API may change." in factory.calls("developer", 7)[0]["prompt"]  # the pending signal
    assert rows["work/3"].card.base == "main" and not factory.calls("developer", 3)
    assert "Approve this plan" in rows[request].card.question
    again = ("--source", "feedback", "--title", "Again", "--fingerprint", "header")
    assert factory.alf("intake", *again).stdout == "intake/1 commented\n"


_WORDS = {
    **dict.fromkeys(("run", "verify"), TARGET),
    **dict.fromkeys(("show", "log", "approve", "unpark", "cancel", "restack", "preview"), "1"),
    **dict.fromkeys(("answer", "note", "adopt"), "1 side"),
    **dict.fromkeys(("plan", "review"), "side"),
    "reject": "1 --note No.",
    "serve": "--port 0",
    "intake": "--source cron --title Failed",
}
_NO_STORE = ("demo", "init", "doctor", "completion", "ready", "map")


def test_a_newer_store_is_refused_by_every_command_and_the_app_and_is_left_as_it_is(tmp_path):
    factory = Factory(tmp_path)
    factory.ticket(1)
    factory.git("checkout", "-qb", "side")
    factory.commit({"side.txt": "side\n"})
    factory.git("checkout", "-q", "main")
    with closing(Store(factory.project)) as store:
        store.query(f"PRAGMA user_version = {len(MIGRATIONS) + 1}")
    factory.write({factory.project.job(1) / "raw.log": "A newer release's."})

    def held():
        files = (path for path in factory.project.state.rglob("*") if path.is_file())
        return {
            path: path.read_bytes()
            for path in files
            if path.suffix not in (".lock", ".db-shm") and path.stat().st_size
        }

    before, said = held(), "was written by a newer alf-tui. Upgrade to open it."
    for name in (name for name in _commands.COMMANDS if name not in _NO_STORE):
        done = factory.alf(name, *_WORDS.get(name, "").split(), expect=2)
        assert said in done.stderr and not done.stdout, name
    with Terminal([ALF, TARGET], factory.repo) as terminal:
        terminal.until(said)
        assert terminal.exit_code() == 2
    assert held() == before and not factory.branches()
