"""Sockets, signals and exits, under each Linux sandbox. Every socket here is the test's own."""

import os
import signal
import socket
import sys

import pytest

from seats.sandbox.landlock import Landlock
from tests.seats.sandbox.place import Place, listen, sandbox_called

CONNECT = """
import os, socket
def reaches(address):
    if address[0] == "/":
        try:
            os.chdir(os.path.dirname(address))
        except OSError:
            return False
        address = os.path.basename(address)
    return socket.socket(socket.AF_UNIX).connect_ex(address) == 0
"""


def python(place, code):
    done = place.run([sys.executable, "-"], CONNECT + code)
    assert done.returncode == 0, done.stdout
    return done.stdout.split()


def test_other_programs_sockets_are_out_of_reach(place, home):
    paths = [home / "s", place.root / "ssh-x/agent", place.checkout / "s", home / ".codex/s"]
    listeners = [listen(path) for path in paths]
    place.allow(writable=[home / ".codex"])
    (place.seat / "link").symlink_to(paths[0])
    tries = [*map(str, paths), "link"]
    assert python(place, f"print(*map(reaches, {tries[::-1]}))") == ["False"] * 5
    place.allow(writable=[paths[0], paths[1]])
    assert python(place, f"print(*map(reaches, {tries[:3]}))") == ["True", "True", "False"]
    for listener in listeners:
        listener.close()


def test_a_socket_opened_in_the_shared_temp_folder_after_the_start_is_out_of_reach(place):
    path = place.root / "tmux/default"
    code = f"{CONNECT}\nprint('up', flush=True); print(reaches(input()))"
    with place.start([sys.executable, "-c", code]) as job:
        assert job.stdout.readline() == "up\n"
        with listen(path):
            assert job.communicate(f"{path}\n")[0] == "False\n"


def test_an_abstract_socket_is_out_of_reach_or_the_gap_is_named(place):
    name = f"\0alf-test-{os.getpid()}"
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(name)
        listener.listen()
        reached = python(place, f"print(reaches({name!r}))") == ["True"]
        place.ok("mkdir b; ln a.txt b/")  # the extra layer takes nothing else away
    assert reached == any("abstract" in gap for gap in place.sandbox.gaps())


def test_a_datagram_socket_gets_nothing(place, home):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as receiver:
        receiver.bind(str(home / "d"))
        for make in ("socket.socket(1, 2)", "socket.socketpair(1, 2)[0]"):
            assert place.run([sys.executable, "-"], f"{CONNECT}{make}.sendto(b'x', '{home}/d')").returncode


def test_a_job_uses_tcp_its_own_sockets_and_terminals(place):
    with socket.create_server(("127.0.0.1", 0)) as service:
        port = service.getsockname()[1]
        code = f"""
import asyncio, ctypes, multiprocessing, pty
from concurrent.futures import ThreadPoolExecutor
ctypes.CDLL(None).prctl(4, 0, 0, 0, 0)  # no longer dumpable, as codex makes itself
socket.create_connection(("localhost", {port})).sendall(b"blocking")
asyncio.run(asyncio.open_connection("127.0.0.1", {port}))
os.chdir(os.environ["TMPDIR"])
for address in ("own", f"\\0alf-own-{os.getpid()}"):
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(address)
    listener.listen(100)
    print(all(ThreadPoolExecutor(8).map(reaches, [address] * 50)))
multiprocessing.Lock(), pty.openpty(), socket.socketpair()
"""
        assert python(place, code) == ["True", "True"]
        with service.accept()[0] as connection:
            assert connection.recv(100) == b"blocking"


def test_a_job_uses_a_pool_of_processes(place):
    """Its workers come from a fork server, through a Unix socket."""
    code = "import concurrent.futures as f; print(*f.ProcessPoolExecutor(2).map(abs, [-1, -2]))"
    assert place.run([sys.executable, "-c", code]).stdout == "1 2\n"


def test_without_the_broker_landlock_closes_every_unix_socket(tmp_path, home):
    sandbox_called("landlock")
    strict = Landlock()
    strict._mode = "no-sockets"
    place = Place(tmp_path, strict)
    with socket.create_server(("127.0.0.1", 0)) as service:
        python(place, f"socket.create_connection({service.getsockname()}); socket.socketpair()")
    assert "PermissionError" in place.run([sys.executable, "-"], f"{CONNECT}reaches('s')").stdout
    assert any("even its own" in gap for gap in strict.gaps())


@pytest.mark.parametrize(("script", "code"), [("exit 0", 0), ("exit 7", 7), ("kill -9 $$", 137)])
def test_the_exit_code_comes_through(place, script, code):
    assert place.sh(script).returncode == code


def test_a_missing_program_is_named(place):
    done = place.run(["no-such-program", "--", "x"])
    assert done.returncode
    assert "no-such-program: No such file" in done.stdout


def test_a_job_starts_with_no_privilege_and_ordinary_signals(place):
    status = dict(line.split(":\t") for line in place.run(["cat", "/proc/self/status"]).stdout.splitlines())
    assert (int(status["CapEff"], 16), int(status["SigBlk"], 16), status["NoNewPrivs"]) == (0, 0, "1")
    assert not int(status["SigIgn"], 16) & 1 << signal.SIGPIPE - 1


def test_a_job_does_not_outlive_its_sandbox(place):
    with place.start(["sh", "-c", "echo up; exec sleep 600"]) as job:
        assert job.stdout.readline() == "up\n"
        job.kill()
        assert job.stdout.read() == ""
