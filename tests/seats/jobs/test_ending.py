"""However a job ends, all that it started ends, and nothing else."""

import json
import os
import signal
import subprocess
import time

import pytest

from seats.agents.command import CommandReader
from seats.jobs.job import Job
from tests.seats.jobs.running import finish, spec, start, until, working_in
from tests.support.machine import system

# A plain child, one in a new session, and an orphan with an empty environment.
BROOD = "sleep 60 & setsid sleep 60 & (setsid env -i sleep 60 &); "
ENVELOPE = {"properties": {"status": {"type": "string"}}, "required": ["status"]}


def supervisor(job):
    return json.loads((job.folder / "claim.json").read_text())[0]


def sleepers(folder):
    return [process for process in working_in(folder) if process.name() == "sleep"]


@pytest.fixture
def bystanders(tmp_path_factory):
    """Another job and a stranger, which must both outlive the test."""
    folder = tmp_path_factory.mktemp("bystander")
    job = start(folder, "sleep 60")
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as stranger:
        yield
    assert stranger.returncode == 0
    job.stop()
    assert finish(job)[0].ending == "stopped"


@pytest.mark.parametrize(
    ("then", "caps", "ending"),
    [
        ("true", {}, "exited"),
        ("while :; do echo on; sleep 0.05; done", {"timeout": 0.5, "silence": 30}, "timeout"),
        ("sleep 60", {"silence": 0.5}, "silent"),
        ("yes", {"max_output": 100_000}, "output"),
        ("exec >&- 2>&-; sleep 60", {"timeout": 0.5}, "timeout"),
        ("kill -STOP $$", {"timeout": 0.5}, "timeout"),
        ("trap '' TERM; while :; do (setsid sleep 60 &); sleep 0.05; done", {"timeout": 0.5}, "timeout"),
    ],
)
def test_nothing_is_left(tmp_path, bystanders, then, caps, ending):
    assert finish(start(tmp_path, BROOD + then, **caps))[0].ending == ending
    assert working_in(tmp_path) == []


@pytest.mark.parametrize("sandboxed", [False, True])
def test_a_stopped_job_has_its_last_words(tmp_path, bystanders, sandboxed):
    argv = ["sh", "-c", BROOD + "trap 'echo goodbye; exit' TERM; echo ready; while :; do sleep 0.02; done"]
    if sandboxed:
        argv = [system("bwrap"), "--dev-bind", "/", "/", "--unshare-pid", "--die-with-parent", *argv]
    job = start(tmp_path, argv)
    until(job.last_output)
    Job(job.folder).stop()
    assert finish(job)[0].ending == "stopped"
    assert "goodbye" in job.output(1000)
    assert working_in(tmp_path) == []


def test_a_job_stopped_before_its_start_never_runs(tmp_path):
    job = Job(tmp_path / "job")
    job.stop()
    job.start(spec("touch ran", tmp_path))
    assert finish(job)[0].ending == "stopped"
    assert not (tmp_path / "ran").exists()


def test_output_holds_off_the_cap_on_silence(tmp_path):
    assert finish(start(tmp_path, "for i in $(seq 25); do printf .; sleep 0.1; done", silence=2))[0].ok


def test_a_machines_sleep_is_neither_silence_nor_time(tmp_path):
    job = start(tmp_path, "echo ready; while [ ! -e go ]; do sleep 0.02; done", silence=3, timeout=3)
    until(job.last_output)
    os.kill(supervisor(job), signal.SIGSTOP)  # as a guest sees it: the clock jumps, and nothing ran
    time.sleep(3.2)
    os.kill(supervisor(job), signal.SIGCONT)
    time.sleep(0.4)
    (tmp_path / "go").touch()
    assert finish(job)[0].ok


@pytest.mark.parametrize("caps", [{}, {"silence": 1.5}, {"timeout": 1.5}])
def test_an_agent_that_hangs_after_its_result_is_ended_and_the_result_kept(tmp_path, caps):
    command = BROOD + """echo '{"status": "done"}'; sleep 60"""
    exit, _ = finish(start(tmp_path, command, reader=CommandReader.described(schema=ENVELOPE), **caps))
    assert (exit.ok, exit.report.envelope) == (True, {"status": "done"})
    assert exit.ended - exit.started < 50
    assert working_in(tmp_path) == []


def test_a_line_of_progress_is_no_result(tmp_path):
    command = """echo '{"step": 1}'; sleep 60"""
    job = start(tmp_path, command, reader=CommandReader.described(schema=ENVELOPE), silence=0.5)
    exit, _ = finish(job)
    assert (exit.ending, exit.report.envelope) == ("silent", None)


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
@pytest.mark.parametrize("ask", [finish, Job.stop])
def test_a_killed_supervisor_is_lost_and_leaves_no_process(tmp_path, bystanders, number, ask):
    job = start(tmp_path, "sleep 60 & (setsid sleep 60 &); env -i sleep 60")
    until(lambda: len(sleepers(tmp_path)) == 3)
    os.kill(supervisor(job), number)
    until(lambda: not job.alive())
    ask(job)
    assert job.exit().ending == "lost"
    assert working_in(tmp_path) == []


def test_a_killed_supervisor_leaves_what_it_knew(tmp_path):
    command = BROOD + """echo '{"cost_usd": 2}'; sleep 60"""
    job = start(tmp_path, command, reader=CommandReader.described(schema=ENVELOPE))
    until((job.folder / "report.json").exists)
    until(lambda: len(json.loads((job.folder / "members.json").read_text())) >= 4)
    os.kill(supervisor(job), signal.SIGKILL)
    exit, _ = finish(job)
    assert (exit.ending, exit.report.cost_usd) == ("lost", 2)
    assert working_in(tmp_path) == []
