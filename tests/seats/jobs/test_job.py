"""Claiming, adopting and reading a job."""

import json
import pickle
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from seats.agents.command import CommandReader
from seats.jobs.job import Job
from seats.jobs.launcher import resident
from tests.seats.jobs.running import finish, python, spec, start, until, working_in
from tests.support.machine import missing, system

WAIT_FOR_GO = "while [ ! -e go ]; do sleep 0.02; done"
STARTER = """
import os, pickle, sys, threading
from pathlib import Path
from seats.jobs.job import Job
job = Job(Path(sys.argv[1]))
job.start(pickle.load(sys.stdin.buffer))
"""


def elsewhere(folder, order, then, wrapper=()):
    """Start a job from another process, which goes on with `then`."""
    argv = [*wrapper, sys.executable, "-c", STARTER + then, folder]
    return subprocess.run(argv, input=pickle.dumps(order), capture_output=True, start_new_session=True)


def test_it_gives_the_exit_code_and_the_output_in_order(tmp_path):
    job = start(tmp_path, "echo one; echo two >&2; printf three; exit 3")
    exit, _ = finish(job)
    assert (exit.ending, exit.code, exit.ok, exit.report) == ("exited", 3, False, None)
    assert (job.output(100), job.output(5)) == ("one\ntwo\nthree", "three")
    assert job.transcript.read_text() == "output\tone\noutput\ttwo\noutput\tthree\n"
    assert (job.exit(), job.alive(), job.usage()) == (exit, False, (0.0, 0))


def test_a_job_that_never_began(tmp_path):
    job = Job(tmp_path / "job")
    assert (job.claimed(), job.alive(), job.exit(), job.last_output()) == (False, False, None, None)
    assert job.output(10) == ""


def test_it_gets_only_its_own_environment_which_is_never_on_disk(tmp_path):
    job = start(tmp_path, python("import os; print(*os.environ)"), env={"KEY": "dummy-secret"})
    finish(job)
    assert set(job.output(1000).split()) - {"LC_CTYPE"} == {"PATH", "KEY", "ALF_JOB"}
    assert not [
        path for path in job.folder.iterdir() if path.is_file() and "dummy-secret" in path.read_text()
    ]


def test_it_inherits_no_descriptor_and_no_ignored_signal(tmp_path):
    job = start(tmp_path, "ls /proc/$$/fd; yes | head -1; kill -TERM $$; echo survived")
    assert finish(job)[0].code == -signal.SIGTERM
    assert job.output(1000).split() == ["0", "1", "2", "y"]


@pytest.mark.parametrize(("argv", "cwd"), [(["no-such-program"], "."), (["true"], "no-such-folder")])
def test_what_cannot_start_says_why(tmp_path, argv, cwd):
    job = Job(tmp_path / "job")
    job.start(spec(argv, tmp_path / cwd))
    assert finish(job)[0].code == 127
    assert "no-such-" in job.output(1000)


def test_started_many_times_at_once_it_runs_once(tmp_path):
    order = spec("echo ran >> count", tmp_path)
    with ThreadPoolExecutor(8) as pool:
        for number in range(10):
            list(pool.map(lambda job: job.start(order), [Job(tmp_path / str(number))] * 8))
    for number in range(10):
        job = Job(tmp_path / str(number))
        assert finish(job)[0].ok
        job.start(order)
    assert (tmp_path / "count").read_text() == "ran\n" * 10


def test_another_process_adopts_it_after_its_starter_is_killed(tmp_path):
    reader = CommandReader.described(schema={})
    order = spec(f"echo ran >> count; {WAIT_FOR_GO}; cat", tmp_path, '{"a": 1, "cost_usd": 2}', reader)
    assert elsewhere(tmp_path / "job", order, "os.killpg(0, 9)").returncode == -9
    job = Job(tmp_path / "job")
    job.start(order)
    assert job.alive()
    assert job.usage()[1] > 0
    (tmp_path / "go").touch()
    exit, events = finish(job)
    assert (exit.ok, exit.report.envelope) == (True, {"a": 1})
    assert [event.cost_usd for event in events] == [2]
    assert (tmp_path / "count").read_text() == "ran\n"


def test_the_resident_goes_with_a_killed_starter(tmp_path):
    then = """
import psutil
job.wait(print, threading.Event())
print(*(child.pid for child in psutil.Process().children(recursive=True)), flush=True)
os.kill(os.getpid(), 9)
"""
    pids = {int(pid) for pid in elsewhere(tmp_path / "job", spec("true", tmp_path), then).stdout.split()}
    assert pids
    living = lambda: {p.pid for p in psutil.process_iter(["status"]) if p.info["status"] != "zombie"}  # noqa: E731
    until(lambda: not pids & living())


def test_a_killed_resident_is_replaced_and_its_jobs_go_on(tmp_path):
    first = start(tmp_path, WAIT_FOR_GO)
    resident().process.kill()
    for name in "abc":
        job = Job(tmp_path / name)
        job.start(spec("touch go", tmp_path))
        assert finish(job)[0].ok
    assert finish(first)[0].ok


def test_a_waiter_can_leave_and_another_goes_on_from_its_offset(tmp_path):
    job = start(tmp_path, f"echo one >> no; {WAIT_FOR_GO}; echo two >> no", refusals=str(tmp_path / "no"))
    leave, seen = threading.Event(), []
    assert job.wait(lambda *batch: (seen.append(batch), leave.set()), leave) is None
    [(first, offset)] = seen
    (tmp_path / "go").touch()
    exit, rest = finish(Job(job.folder), offset)
    assert exit.ok
    assert [(event.kind, event.text) for event in first + rest] == [("refusal", "one"), ("refusal", "two")]


@pytest.mark.parametrize("swap", ["ln -s private no", "ln private no", "mkfifo no"])
def test_only_a_plain_file_gives_refusals(tmp_path, swap):
    (tmp_path / "private").write_text("private\n")
    exit, events = finish(start(tmp_path, swap, refusals=str(tmp_path / "no")))
    assert (exit.ok, events) == (True, [])


@pytest.mark.parametrize("command", ["cat", "head -c 1000000 /dev/zero; cat", "exec <&-; sleep 0.1"])
def test_a_300_kb_prompt_blocks_nobody(tmp_path, command):
    prompt = "añ 漢\n" * 40_000
    job = start(tmp_path, command, stdin=prompt)
    assert finish(job)[0].ok
    assert job.raw.read_bytes().lstrip(b"\0") == (prompt.encode() if "cat" in command else b"")


def test_an_envelope_of_several_megabytes_after_a_line_of_forty(tmp_path):
    code = """print("x" * 40_000_000); print('{"text": "' + "é" * 3_000_000 + '"}')"""
    job = start(tmp_path, python(code), reader=CommandReader.described(schema={}))
    assert finish(job)[0].report.envelope == {"text": "é" * 3_000_000}
    assert job.raw.stat().st_size > 46_000_000
    assert job.transcript.stat().st_size < 10_000


@pytest.mark.parametrize("reader", [None, CommandReader.described(schema={})])
def test_binary_output_and_escapes_are_kept_raw_and_shown_as_text(tmp_path, reader):
    data = bytes(range(256)) * 50 + "\x1b]0;title\x07\x1b[2J\x9b\u202e\rend\n".encode()
    (tmp_path / "data").write_bytes(data)
    job = start(tmp_path, "cat data; cp data no", reader=reader, refusals=str(tmp_path / "no"))
    exit, events = finish(job)
    assert (exit.ok, job.raw.read_bytes()) == (True, data)
    shown = job.transcript.read_bytes().decode()
    assert r"\x1b]0;title\x07\x1b[2J\x9b\u202e\rend" in shown
    assert events
    assert all(c.isprintable() or c in "\t\n" for c in shown + "".join(event.text for event in events))


@pytest.mark.parametrize("kilobytes", [4, 8, 12, 24, 32, 256])
def test_a_full_disk_ends_it(tmp_path, kilobytes):
    disk = tmp_path / "disk"
    disk.mkdir()
    mount = f'mount -t tmpfs -o size={kilobytes}k none "$0" && exec "$@"'
    wrapper = [system("unshare"), "--mount", "--map-root-user", "sh", "-c", mount, disk]
    if subprocess.run([*wrapper, "true"], capture_output=True).returncode:
        missing("this machine allows no mount namespace")
    order = spec("setsid sleep 60 & yes", tmp_path, "A prompt")
    done = elsewhere(disk / "job", order, "print(job.wait(print, threading.Event()).ending)", wrapper)
    assert done.stdout.endswith(b"disk\n"), done.stderr
    assert working_in(tmp_path) == []


def test_a_folder_that_cannot_be_claimed_is_an_error(tmp_path):
    (tmp_path / "job").touch()
    with pytest.raises(FileExistsError):
        start(tmp_path, "touch ran")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("torn", [False, True])
def test_a_claim_from_before_a_power_cut_is_lost_and_spares_whoever_has_the_pid(tmp_path, torn):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as stranger:
        (tmp_path / "claim.json").write_text("" if torn else json.dumps([stranger.pid, "earlier"]))
        (tmp_path / "members.json").write_text(json.dumps([[stranger.pid, "earlier"]]))
        job = Job(tmp_path)
        assert not job.alive()
        job.stop()
        assert finish(job)[0].ending == "lost"
    assert stranger.returncode == 0
