"""Being killed is a normal way to stop. `ALF_KILLS=200` runs the long version."""

import random
import subprocess
import time
from contextlib import suppress

import psutil
import pytest

from alf_tui.store import jobs, line
from seats.jobs.folder import Folder
from tests.support.factory import ALF, TARGET, eventually, finding, found
from tests.support.forked import ForkedAlone
from tests.support.machine import OUTER, missing, system

FILES = {"1": {"t1.txt"}, "2": {"t1.txt", "t2.txt"}, "3": {"t1.txt", "t3.txt"}}
FILES["4"] = {"t4.txt"}.union(*FILES.values())
CALLS = {"1": [2, 2], "2": [2, 1], "3": [1, 2], "4": [1, 1]}  # of the Developer and the Reviewer


@pytest.fixture
def factory(factory):
    factory.start_as(ForkedAlone)
    return factory


def diamond(factory):
    """With a fixed finding, a failed check, a correction, a join, a setup and a hook."""
    factory.commit({".gitignore": "deps\n"})
    factory.configure(
        setup="mkdir -p deps && touch deps/made", checks={"test": "test -e deps/made -a ! -e broken"}
    )
    factory.write({".git/hooks/pre-commit": "#!/bin/sh\ntrue\n"})
    (factory.repo / ".git/hooks/pre-commit").chmod(0o755)
    factory.ticket(1), factory.ticket(2, 1), factory.ticket(3, 1), factory.ticket(4, 2, 3)
    factory.script("developer", 1, {}, {"write": {}, "shell": "echo fixed >> t1.txt"})
    factory.script("reviewer", 1, found(finding()), {})
    factory.script("developer", 2, {"write": {"t2.txt": "2", "broken": ""}}, {"write": {"broken": None}})
    factory.script("reviewer", 3, {"raw": "no report"}, {})


def processes_of(factory):
    found = []
    for process in psutil.process_iter(["cmdline", "cwd"]):
        if str(factory.repo.parent) in f"{process.info['cmdline']} {process.info['cwd']}":
            found.append(process.info)
    return found


def events(factory):
    return factory.store.query("SELECT count(*) FROM events")[0][0]


@pytest.mark.parametrize("seed", range(int(OUTER.get("ALF_KILLS", 6))))
def test_a_kill_at_any_moment_changes_nothing(factory, seed):
    diamond(factory)
    chance = random.Random(seed)
    # By progress and not by the clock, so that the moments cover the whole run on any machine.
    for progress in sorted(chance.randrange(105) for _ in range(chance.randint(1, 3))):
        with factory.running() as engine:
            eventually(
                lambda progress=progress: (
                    engine.poll() is not None
                    or (line.read(factory.store).pid == engine.pid and events(factory) >= progress)
                )
            )
            time.sleep(chance.random() * 0.04)
            with suppress(psutil.Error):
                children = psutil.Process(engine.pid).children()
                engine.kill()
                for child in children if seed % 2 else ():  # git dies with it, and leaves its locks
                    if child.name() == "git":
                        child.kill()
    rows = factory.run()
    assert len(factory.branches()) == 5
    for number, row in rows.items():
        assert row.flag == "DONE" and factory.files(row.card.branch) == {
            ".gitignore",
            "README.md",
            *FILES[number],
        }
        assert factory.git("rev-parse", f"{row.card.branch}^") == factory.git("rev-parse", row.card.base)
        assert [len(factory.calls(role, number)) for role in ("developer", "reviewer")] == CALLS[number]
    assert factory.git("show", f"{rows['4'].card.sha}:t1.txt") == "1\nfixed"
    assert not jobs.unended(factory.store) and factory.git("status", "--porcelain") == ""
    eventually(lambda: not processes_of(factory))


def test_a_worker_outlives_its_engine_and_is_adopted(factory):
    factory.ticket(1)
    factory.script("developer", 1, {"until": "adopted"})
    with factory.running():
        factory.reached("adopted")
    assert factory.flags() == {"1": "LANE"}
    with factory.running() as engine:
        eventually(lambda: factory.board().running)
        factory.release("adopted")
        assert engine.wait() == 0
    assert factory.flags() == {"1": "DONE"} and len(factory.calls("developer", 1)) == 1


def test_a_worker_that_died_with_its_engine_shows_and_parks_with_its_work(factory):
    factory.ticket(1)
    factory.script("developer", 1, {"until": "never"})
    with factory.running():
        factory.reached("never")
    [record] = jobs.unended(factory.store)
    psutil.Process(Folder(factory.project.job(record.id)).claimant().pid).kill()
    factory.wait_for(1, "CHECK")
    row = factory.run(expect=3)["1"]
    assert row.reason.code == "died" and "t1.txt" in factory.files(row.card.sha)
    assert len(factory.calls("developer", 1)) == 1 and not processes_of(factory)


def test_a_cancel_sent_while_no_engine_runs_ends_the_worker_that_was_left(factory):
    factory.ticket(1)
    factory.script("developer", 1, {"until": "never"})
    with factory.running():
        factory.reached("never")
    factory.alf("cancel", "1")
    row = factory.run()["1"]
    assert row.flag == "SKIP" and "t1.txt" in factory.files(row.card.sha)
    eventually(lambda: not processes_of(factory))


def test_locks_left_by_a_killed_engine_are_cleared(factory):
    factory.ticket(1)
    branch = factory.run()["1"].card.branch
    locks = [f"refs/heads/{branch}", "refs/alf/work/work+1", "worktrees/alf-Developer/index"]
    factory.write({f".git/{name}.lock": "" for name in [*locks, "refs/heads/theirs"]})
    factory.script("developer", 1, {"write": {"more.txt": "x"}})
    factory.alf("reject", "1", "--note", "More.")
    assert "more.txt" in factory.files(factory.run()["1"].card.branch)
    assert (factory.repo / ".git/refs/heads/theirs.lock").exists()


def test_two_engines_started_together_yield_one(factory):
    factory.ticket(1)
    factory.script("developer", 1, {"until": "one"})
    with factory.running() as first, factory.running() as second:
        eventually(lambda: 2 in (first.poll(), second.poll()))
        factory.release("one")
        assert sorted([first.wait(), second.wait()]) == [0, 2]
    assert "already running" in (factory.stage / "engine.log").read_text()
    assert len(factory.calls("developer", 1)) == 1


def test_a_full_disk_stops_the_line_cleanly_and_it_goes_on_afterwards(factory, tmp_path):
    if subprocess.run([system("unshare"), "-rm", "true"]).returncode:
        missing("a small disk needs a user namespace")
    disk = tmp_path / "disk"
    disk.mkdir()
    factory.ticket(1)
    factory.script("developer", 1, {"shell": "cat /dev/zero > $TMPDIR/ballast"}, {"write": {"more.txt": "x"}})
    script = f"""
        mount -t tmpfs -o size=40m tmpfs {disk} && export XDG_DATA_HOME={disk}
        {ALF} run {TARGET}; echo "first $?"
        find {disk} -name ballast -delete
        {ALF} run {TARGET}; echo "second $?"
    """
    done = subprocess.run(
        ["unshare", "-rm", "sh", "-c", script], cwd=factory.repo, capture_output=True, text=True
    )
    assert "first 1" in done.stdout and "second 0" in done.stdout, done.stdout + done.stderr
    assert "The disk is full" in done.stderr and "Traceback" not in done.stderr
    assert "t1.txt" in factory.files(*factory.branches())
