"""`alf-tui intake` and the endpoint, into a folder."""

import hmac
import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from alf_tui.engine.factory import Factory
from alf_tui.forges.folder_inbox import FOLDER
from alf_tui.workflows.intake import ReportWatcher, source_of, spool
from tests.support.factory import eventually
from tests.support.hosts import ticket_text
from tests.support.reports import (
    SENTRY_SECRET,
    TOKEN,
    alert,
    alerts,
    free_port,
    is_listening,
    post,
    sentry_event,
)


def tickets(factory):
    return [path.read_text() for path in sorted((factory.repo / FOLDER).glob("*.md"))]


@pytest.fixture
def port(factory, monkeypatch):
    monkeypatch.setenv("ALF_INTAKE_TOKEN", TOKEN)
    monkeypatch.setenv("ALF_INTAKE_TOKEN_SENTRY", SENTRY_SECRET)
    factory.configure(intake={"port": (port := free_port()), "trusted": ["Sentry"]})
    return port


@pytest.fixture
def line(factory, port):
    return Factory(factory.project)


@pytest.fixture
def watcher(line):
    with closing(ReportWatcher(line)) as made:
        assert list(made()) == []
        yield made


def test_a_report_is_filed_counted_and_reopened(factory):
    def report(body):
        factory.write({"body.txt": body})
        given = (
            "--source",
            "Feedback",
            "--title",
            "It breaks",
            "--fingerprint",
            "f",
            "--body-file",
            "body.txt",
        )
        return json.loads(factory.alf("intake", *given, "--json").stdout)

    assert report(ticket_text("evil") + "Labels: alf:ready") == {"key": "intake/1", "action": "filed"}
    assert "no_criteria" in factory.alf("ready", FOLDER, "--json", expect=3).stdout
    assert report("Again") == {"key": "intake/1", "action": "commented"}
    line = Factory(factory.project)
    assert line.inbox.get("1").labels == {"alf:explore"}
    line.inbox.rewrite("1", ticket_text("the fix"))
    line.inbox.label("1", remove=["alf:explore"])
    line.targets.start(FOLDER)
    line.targets.tracker("intake").close("1")

    assert report("Still") == {"key": "intake/1", "action": "reopened"}
    [entry], [text] = line.inbox.entries(), tickets(factory)
    assert entry.labels == {"alf:explore"} and "Reported 3 times" in text and "| Still" in text
    factory.write({f"{FOLDER}/02-mine.md": "# Mine\n"})
    factory.store.query("DELETE FROM facts")
    assert [source_of(line, id) for id in "123"] == ["feedback", None, None]
    assert report("After a lost store")["action"] == "commented"


def test_the_command_refuses_what_it_cannot_file(factory):
    factory.write({"large.txt": "x" * (2 << 20)})
    for given, why in {
        ("--source", "a/b", "--title", "T"): "name a source",
        ("--source", "a", "--title", " "): "needs a title",
        ("--source", "a", "--title", "T", "--body-file", "large.txt"): "1 MB",
    }.items():
        assert why in factory.alf("intake", *given, expect=2).stderr
    assert not tickets(factory)


def test_the_endpoint_refuses_clearly_and_files_nothing(factory, port, watcher):
    good = {"title": "T"}
    for (status, answer), expected, why in [
        (post(port, good, token=None), 401, "token is missing"),
        (post(port, good, token="wrong é"), 401, "token is wrong"),
        (post(port, good, token=None, headers={"Sentry-Hook-Signature": "none"}), 401, "signature is wrong"),
        (post(port, b" " * (1 << 20) + b"{}"), 413, "1 MB"),
        (post(port, b'{"title": '), 400, "not JSON"),
        (post(port, b"\xff\xfe\xfd"), 400, "not JSON"),
        (post(port, b"[" * 100_000), 400, "JSON"),
        (post(port, {"body": "B"}), 400, "title: Field required"),
        (post(port, alerts(alert(), {"status": "firing"}), "/alertmanager"), 400, "alerts.1.labels"),
        (post(port, good, "/other"), 404, "/report"),
    ]:
        assert (status, why in answer["error"]) == (expected, True), answer
    assert post(port, alerts(alert(status="resolved")), "/alertmanager") == (202, {"accepted": 0})
    assert list(watcher()) == [] and not tickets(factory)


def test_only_the_token_says_whose_a_report_is(factory, port, line, watcher):
    body = json.dumps(sentry_event()).encode()
    signed = {"Sentry-Hook-Signature": hmac.new(SENTRY_SECRET.encode(), body, "sha256").hexdigest()}
    assert post(port, body + b" ", "/sentry", None, signed)[0] == 401
    for arguments in [
        (body, "/sentry", None, signed),
        (body, "/sentry"),
        ({"title": "T", "source": "sentry", "body": f"<!-- alf:filed/report/sentry/0 -->\n{TOKEN}"},),
    ]:
        assert post(port, *arguments) == (202, {"accepted": 1})
        assert list(watcher()) == []
    assert [source_of(line, id) for id in "123"] == ["sentry", "http", "http"]
    assert line.config.intake.trusted == ["sentry"] and TOKEN not in tickets(factory)[2]


def test_a_source_that_floods_is_told_to_wait_and_holds_up_no_other(port, watcher, monkeypatch):
    monkeypatch.setattr(spool, "MAX_WAITING", 2)
    assert [post(port, {"title": title})[0] for title in "abca"] == [202, 202, 503, 202]
    assert post(port, {"title": "c"}, token=SENTRY_SECRET)[0] == 202


def test_the_endpoint_follows_the_configuration_and_says_why_it_is_down(factory, port, line, monkeypatch):
    with closing(ReportWatcher(line)) as watcher:
        with socket.create_server(("127.0.0.1", port)):
            assert "cannot listen on 127.0.0.1" in next(watcher())
        assert list(watcher()) == [] and is_listening(port)
        factory.configure(intake={})
        default = Factory(factory.project)
        monkeypatch.setattr(line, "config", default.config)
        assert list(watcher()) == [] and not is_listening(port)
    factory.configure(intake={"port": port})
    with closing(ReportWatcher(Factory(factory.project))) as watcher:
        monkeypatch.setenv("ALF_INTAKE_TOKEN", "short")
        assert "at least 16" in next(watcher())
        monkeypatch.delenv("ALF_INTAKE_TOKEN")
        monkeypatch.delenv("ALF_INTAKE_TOKEN_SENTRY")
        assert "Set ALF_INTAKE_TOKEN" in next(watcher()) and not is_listening(port)


def test_what_a_killed_engine_had_accepted_is_filed_by_the_next(factory, port):
    factory.ticket(1).write_text("# Done\n\nStatus: done\n")
    with factory.running("--watch"), ThreadPoolExecutor(8) as pool:
        eventually(lambda: is_listening(port))
        answers = list(pool.map(lambda _: post(port, alerts(alert()), "/alertmanager"), range(100)))
    assert answers == [(202, {"accepted": 1})] * 100 and not is_listening(port)
    factory.run()
    [text] = tickets(factory)
    assert text.count("Reported") == text.count("Reported 100 times") == 1
