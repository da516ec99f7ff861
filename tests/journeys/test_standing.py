"""Standing tasks on a real Gitea, and through the real `gh`."""
# ruff: noqa: F811

import json

import pytest

from tests.support.factory import eventually, finding, found
from tests.support.hosts import only, site  # noqa: F401
from tests.support.planning import calls
from tests.support.tasks import Standing, verdict


@pytest.fixture
def line(factory, site, monkeypatch):
    site.adopt(factory, forge=site.name, poll="1s")
    return Standing(factory, monkeypatch)


def report(factory):
    given = ("--source", "monitor", "--title", "Slow header", "--fingerprint", "slow", "--json")
    return json.loads(factory.alf("intake", *given).stdout)


def drafted(factory):
    return next((row for row in factory.board().rows if row.flag == "DONE"), None)


@only("gitea")
def test_a_monitors_report_is_built_merged_reopened_and_built_again(line, factory, site):
    factory.configure(intake={"trusted": ["monitor"]})
    factory.script("explorer", "any", verdict())
    factory.script("developer", 1, {}, {"write": {"again.txt": "x"}})
    with line.up(explore={"approve": False}, implement="on", review="on"):
        assert report(factory)["action"] == "filed"
        first = eventually(lambda: drafted(factory)).card.pr
        assert report(factory)["action"] == "commented" and site.changes(first) == ["t1.txt"]
    site.merge(first)
    eventually(lambda: not site.is_open(1))
    factory.script("explorer", "any", verdict(criteria=["It is mended for good"]))
    assert report(factory)["action"] == "reopened"  # before the line has seen the merge
    with line.up():
        eventually(lambda: (row := drafted(factory)) and row.card.pr != first)
        second = eventually(lambda: drafted(factory)).card.pr
    assert second != first and site.changes(second) == ["again.txt"] and len(calls(factory, "reviewer")) == 2
    assert "mended for good" in factory.calls("developer", 1)[1]["prompt"] and not line.runs("review")


def test_a_new_pull_request_is_reviewed_and_reworked_and_waits_when_that_fails(line, factory, site):
    factory.script("reviewer", "any", found(finding()))
    factory.script("developer", "any", {"write": {"more.txt": "x"}})
    site.push("theirs", {"t1.txt": "1\n"}, start="main")
    with line.up(review="on", rework="on"):
        number = site.open_pull("theirs", "A change", "It adds a file.")
        eventually(lambda: "alf:waiting" in site.labels(number))
        factory.script("reviewer", "any", found())
        site.label(number, "alf:review")
        eventually(lambda: line.ends("review") == ["failed", "passed"])
    assert "alf:review" not in site.labels(number) and len(site.said(number)) == 2
    assert len(calls(factory, "developer")) == 2 and line.ends("rework") == ["waits for a person"]


@only("gitea")
def test_a_strangers_issue_is_built_once_a_person_has_labelled_it(line, factory, site):
    number = site.ticket("File 1", by="stranger")
    with line.up(implement="on"):
        site.label(number, "alf:ready")
        eventually(lambda: factory.flags().get("1") in ("DONE", "PARK"))
    assert factory.flags()["1"] == "DONE" and "alf:ready" not in site.labels(number)
