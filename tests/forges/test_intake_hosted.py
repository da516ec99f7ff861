"""Reports into a forge's issues."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from alf_tui.engine.factory import Factory
from alf_tui.workflows.intake import ReportWatcher, source_of
from alf_tui.workflows.intake.report import Report
from alf_tui.workflows.intake.spool import Spool
from tests.support.factory import eventually
from tests.support.hosts import only, ticket_text
from tests.support.reports import TOKEN, free_port, post


def report(bench, expect=0):
    bench.factory.write({"body.txt": "Ask @writer. Fixes #1\n```\n" + ticket_text("evil")})
    given = ("--source", "monitor", "--title", "Slow, @writer", "--body-file", "body.txt", "--json")
    return bench.factory.alf("intake", *given, expect=expect)


def test_a_report_outlasts_a_forge_that_is_down_and_reopens_its_issue(bench):
    site = bench.site
    bench.restart(forge=site.name)
    site.front.fail("lost", "POST issues$")
    assert "The report is kept" in report(bench, expect=1).stderr
    line = Factory(bench.factory.project)
    assert list(ReportWatcher(line)()) == []
    [entry] = line.inbox.entries()
    assert entry.labels == {"alf:explore"} and "@writer" not in entry.text and site.said(1) == []
    assert not bench.tracker("#1").read().tickets[0].criteria

    line.inbox.rewrite("1", ticket_text("the fix"))
    site.label(1, "alf:explore", on=False)
    site.close(1)
    bench.factory.store.query("DELETE FROM facts")
    assert source_of(line, "1") == "monitor"
    assert json.loads(report(bench).stdout) == {"key": entry.key, "action": "reopened"}
    [comment] = site.said(1)
    assert site.is_open(1) and site.labels(1) == ["alf:explore"] and "@writer" not in comment
    site.edit(1, "The person has rewritten it all.")
    assert source_of(line, "1") == "monitor"


def test_a_thousand_copies_make_one_issue_and_a_handful_of_writes(bench, monkeypatch):
    site, port = bench.site, free_port()
    monkeypatch.setenv("ALF_INTAKE_TOKEN", TOKEN)
    bench.restart(forge=site.name, intake={"port": port}, poll="8s")
    line = Factory(bench.factory.project)
    with closing(ReportWatcher(line)) as watcher, ThreadPoolExecutor(8) as pool:
        assert list(watcher()) == []
        posts = [pool.submit(post, port, {"title": "Slow", "fingerprint": "f"}) for _ in range(1000)]
        eventually(lambda: not list(watcher()) and all(each.done() for each in posts))
        assert list(watcher()) == [] and {each.result()[0] for each in posts} == {202}
    [comment] = site.said(1)
    assert "Reported 1,000 times" in comment and len(line.inbox.entries()) == 1
    assert sum(request.writes for request in site.asked()) <= 6  # a label, the issue, and four counts


@only("gitea")
def test_a_count_that_is_written_late_does_not_reopen_a_fixed_issue(bench):
    site, factory = bench.site, bench.factory
    bench.restart(forge=site.name)
    spool, copy = Spool(factory.store), Report.of("monitor", "Slow", "", None)
    watcher = ReportWatcher(Factory(factory.project))
    for count in (2, 3):
        spool.accept([copy] * (2 if count == 2 else 1))
        eventually(lambda count=count: not list(watcher()) and spool.tally(copy.key).met == count)
    assert "Reported 2 times" in site.said(1)[0]
    site.close(1)
    factory.configure(intake={"fold": "0.001s"})
    assert list(ReportWatcher(Factory(factory.project))()) == []
    assert "Reported 3 times" in site.said(1)[0] and not site.is_open(1) and not spool.keys()
