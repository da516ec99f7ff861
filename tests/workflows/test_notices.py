"""Notices, to a receiver on loopback and to the terminal."""

import json
import os
import pty
import socket
import subprocess
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psutil
import pytest

from tests.support.factory import ALF, TARGET, eventually, finding, found


@pytest.fixture
def received(monkeypatch):
    bodies = []

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            bodies.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
            self.send_response(200)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("ALF_NOTIFY", f"json://127.0.0.1:{server.server_port}/hook")
        yield bodies
        server.shutdown()


def senders():
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            own = process.environ().get("HOME") == os.environ["HOME"]
            found += [process] * (own and any(word.endswith("sender.py") for word in process.cmdline()))
    return found


def test_each_event_is_told_once_and_with_nothing_of_the_work(factory, received):
    factory.ticket(1, title="Rotate hunter2")
    factory.script("developer", 1, {"shell": 'echo "[$ALF_NOTIFY]" > seen.txt'})
    factory.script("reviewer", 1, found(finding()), found(finding()), found())
    factory.run(expect=3), factory.run(expect=3)
    eventually(lambda: not senders())
    factory.alf("unpark", "1")
    factory.run()
    factory.commit({"moved.txt": "x"})
    factory.alf("restack", "1")
    branch = factory.run()["1"].card.branch
    eventually(lambda: not senders())
    assert [each["message"] for each in received] == [
        "work/1 is parked: critical_survived",
        "work is finished: 1 draft to read",
    ]
    assert "hunter2" not in json.dumps(received) and factory.git("show", f"{branch}:seen.txt") == "[]"


def test_a_receiver_that_never_answers_holds_nothing_up(factory, monkeypatch):
    factory.ticket(1)
    with socket.create_server(("127.0.0.1", 0)) as deaf:
        monkeypatch.setenv("ALF_NOTIFY", f"json://127.0.0.1:{deaf.getsockname()[1]}/?rto=600")
        assert factory.run()["1"].flag == "DONE"
        deaf.settimeout(60)
        with deaf.accept()[0]:
            assert senders()  # it still waits, and the line has finished
    eventually(lambda: not senders())


def test_an_address_that_is_wrong_is_said_on_the_board(factory, monkeypatch):
    monkeypatch.setenv("ALF_NOTIFY", "no-such-service://x")
    factory.ticket(1)
    with factory.running("--watch"):
        eventually(lambda: any("not delivered" in each for each in factory.board().warnings()))


def test_the_terminal_is_told(factory):
    factory.ticket(1)
    ours, theirs = pty.openpty()
    subprocess.run(
        [ALF, "run", TARGET], cwd=factory.repo, stdout=subprocess.DEVNULL, stderr=theirs, check=True
    )
    os.close(theirs)
    with open(ours, "rb", buffering=0) as terminal:
        said = b""
        with suppress(OSError):
            while chunk := terminal.read(4096):
                said += chunk
    assert said.count(b"\x1b]9;alf-tui: work is finished: 1 draft to read\x1b\\\a") == 1


def test_a_spent_budget_is_told_by_a_service_that_waits_for_another_engine(factory, received, monkeypatch):
    address = os.environ["ALF_NOTIFY"]
    factory.ticket(1), factory.ticket(2)
    monkeypatch.delenv("ALF_NOTIFY")
    with factory.running("--watch", "--budget", "1"):
        factory.wait_for(1, "DONE")
        monkeypatch.setenv("ALF_NOTIFY", address)
        with factory.running("--watch"):
            eventually(lambda: received)
    assert received[0]["message"] == "the line has stopped: the budget of 1 is spent"
