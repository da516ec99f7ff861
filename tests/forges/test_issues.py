"""A host's issues as tickets."""

import json
import time

import pytest

from alf_tui.errors import Delayed, UsageError
from tests.support.factory import eventually
from tests.support.hosts import only, ticket_text


def read(bench, target):
    listing = bench.tracker(target).read()
    return {t.id: t for t in listing.tickets}, {t.id: t for t in listing.others}


def codes(ticket):
    return [problem.code for problem in ticket.problems]


def test_each_kind_of_target(bench):
    site = bench.site
    site.ticket("One", milestone="Spring, early", labels=["to do"])
    site.ticket("Two", 1, milestone="Spring, early")
    site.ticket("Three", "#1 and #2", labels=["to do"])
    site.parent("Inner", "More of the spec.", [3])
    site.parent("Whole", "The spec.", [2, 4])
    site.close(1)
    assert list(read(bench, "milestone:spring, early")[0]) == ["1", "2"]
    tickets, others = read(bench, "label:to do")
    assert {id: (t.done, t.blocked_by, t.ready) for id, t in tickets.items()} == {
        "1": (True, (), True),
        "3": (False, ("1", "2"), True),
    }
    assert others["2"].title == "Two" and tickets["3"].source.endswith(f"/{site.repo}/issues/3")
    assert list(read(bench, "#02")[0]) == ["2"]

    whole, single = bench.tracker("#5"), bench.tracker("#1")
    assert [ticket.id for ticket in whole.read().tickets] == ["2", "3"]
    assert [text.split("\n")[2] for text in whole.documents().values()] == ["The spec.", "More of the spec."]
    assert (whole.name, whole.home) == (single.name, single.home) and whole.name == site.repo.split("/")[1]
    single.read()
    single.follow(["3"])
    assert {t.id: t.blocked_by for t in single.read().others}["3"] == ("1", "2")


def test_a_target_that_is_not_there_is_named_and_asked_for_once(bench):
    bench.site.ticket("One")
    bench.restart(poll="60s")
    for target in ("#9", "label:nothing", "milestone:never", f"#{bench.draft()}"):
        before = len(bench.site.front.requests)
        tracker = bench.tracker(target)
        assert not bench.site.asked(before)
        for again in (False, True):
            before = len(bench.site.front.requests)
            with pytest.raises(UsageError, match=r"has no|is a pull request"):
                tracker.read()
            assert bool(bench.site.asked(before)) != again


def test_blockers_are_looked_up_wherever_they_are(bench):
    site = bench.site
    far, near, dropped = site.elsewhere("Far"), site.ticket("Near"), site.ticket("Dropped")
    site.close(dropped, not_planned=True)
    address = site.url.replace(f"{site.repo}.git", far.replace("#", "/issues/"))
    silent = "## What to build\n\nIt.\n\n- [ ] It works\n"
    cases = {
        site.ticket("By name", far, f"{site.repo}#{near}", labels=["go"]): ({far, "1"}, []),
        site.ticket("By address", f"[#1]({address})", labels=["go"]): ({far}, []),
        site.ticket("Missing", 99, labels=["go"]): ({"99"}, ["unknown_blocker"]),
        site.ticket("Stranded", dropped, labels=["go"]): ({"2"}, ["dropped_blocker"]),
        site.ticket("Range", "#1-#3", labels=["go"]): ({"1", "2", "3"}, ["dropped_blocker"]),
        site.issue("Silent", silent, labels=["go"]): (set(), ["no_blocked_by"]),
        (linked := site.issue("Linked", silent, labels=["go"])): ({"1"}, []),
    }
    site.block(linked, near)
    tickets, others = read(bench, "label:go")
    assert {int(id): (set(t.blocked_by), codes(t)) for id, t in tickets.items()} == cases
    assert {id: ticket.done for id, ticket in others.items()} == {far: False, "1": False, "2": True}

    lost = site.ticket("Lost", "https://example.com/some/where/issues/1")
    (problem,) = read(bench, f"#{lost}")[0][str(lost)].problems
    assert "example.com/some/where#1" in problem.message


def test_changes_arrive_and_nothing_else_makes_a_new_listing(bench):
    site = bench.site
    first, second = site.ticket("One", milestone="v1"), site.ticket("Two", milestone="v1")
    tracker = bench.tracker("milestone:v1")
    listing = tracker.read()
    site.comment(first, "A remark")
    time.sleep(2.5)  # past which Gitea's dependencies are kept
    assert tracker.read() is listing
    site.block(second, first)
    eventually(lambda: tracker.read().tickets[1].blocked_by == ("1",), 20)
    site.edit(first, ticket_text("something else"))
    eventually(lambda: tracker.read().tickets[0].essence != listing.tickets[0].essence)
    for _ in range(2):
        tracker.close("1")
    assert tracker.read().tickets[0].done and not site.is_open(first)


def test_a_strangers_text_waits_for_a_label_and_must_not_change_after_it(bench):
    site = bench.site
    number = site.issue("Evil title", ticket_text("evil"), by="stranger", milestone="v1")

    def now():
        bench.restart()
        return read(bench, "milestone:v1")[0][str(number)]

    bench.tracker("milestone:v1").note(str(number), "Not ready.")  # its own label vouches for nothing
    assert codes(now()) == ["untrusted"] and "evil" not in repr(now()).lower()
    site.label(number, "checked")
    assert now().ready and now().what == "Write evil."
    time.sleep(2.1)
    site.comment(number, "Thanks", by="stranger")
    assert now().ready
    site.edit(number, ticket_text("worse"), by="stranger")
    assert codes(now()) == ["untrusted"] and "worse" not in repr(now())
    site.label(number, "checked", on=False)
    site.label(number, "checked")
    assert now().what == "Write worse."
    site.label(number, "checked", on=False)
    assert codes(now()) == ["untrusted"]


def test_a_ticket_is_taken_by_another_assignee_or_any_pull_request(bench):
    site = bench.site
    for assignee in ("writer", "owner", None, None):
        site.ticket("Work", milestone="v1", assignee=assignee)
    site.push("theirs", {"x.txt": "x"}, start="main")
    site.open_pull("theirs", "Mine", "Fixes #3\n\n<!-- alf:draft -->")
    bench.draft(issue=4)
    taken = [ticket.taken for ticket in read(bench, "milestone:v1")[0].values()]
    assert taken == ["assigned to writer", "", "in pull request #5 by writer", "in pull request #6 by owner"]


def test_a_note_is_a_label_and_one_comment(bench):
    site, number = bench.site, bench.site.ticket("One", labels=["go"])
    site.comment(number, "Theirs\n\n<!-- alf:note -->", by="writer")
    tracker = bench.tracker("label:go")
    tracker.note("1", "First.")
    tracker.note("1", "Second, @writer: \x1b[2J closes #1")
    before = len(site.front.requests)
    tracker.note("1", "Second, @writer: \x1b[2J closes #1")
    assert not [request for request in site.asked(before) if request.writes]
    theirs, note = site.said(number)
    assert "Second" in note and "@writer" not in note and "closes #1" not in note
    assert set(site.labels(number)) == {"go", "alf:needs-you"}
    tracker.note("1", None)
    assert (site.said(number), site.labels(number)) == ([theirs], ["go"])


def test_250_issues_are_read_whole_by_the_page(bench):
    site = bench.site
    for number in range(1, 251):
        site.ticket(f"Ticket {number}", *[1] * (number == 250), milestone="big")

    def requests():
        before = len(site.front.requests)
        tickets = bench.tracker("milestone:big").read().tickets
        assert [ticket.id for ticket in tickets] == [str(number) for number in range(1, 251)]
        assert tickets[-1].blocked_by == ("1",) and all(ticket.ready for ticket in tickets)
        return len(site.asked(before))

    if site.name == "gitea":  # it has no list of dependencies: each issue's are asked for once
        time.sleep(2)
        assert requests() <= 250 + 15
    assert requests() <= 15
    site.front.fail("offline", "query Listed|GET issues$", times=99, after=2)  # half a list is no list
    with pytest.raises(Delayed):
        requests()


@only("gitea")
def test_a_parent_on_gitea_may_have_dependencies_for_children(bench):
    site = bench.site
    child, ticket, parent = site.ticket("One"), site.ticket("Two"), site.issue("Whole", "The spec.")
    site.block(parent, child)
    site.block(ticket, child)
    assert (list(read(bench, f"#{parent}")[0]), list(read(bench, f"#{ticket}")[0])) == (["1"], ["2"])


def test_ready_needs_no_configuration_and_writes_nothing(bench):
    bench.site.ticket("One", milestone="v1")
    bench.site.issue("Two", "Vague.", milestone="v1")
    (bench.factory.repo / ".alf/config.yaml").unlink()
    tickets = json.loads(bench.factory.alf("ready", "milestone:v1", "--json", expect=3).stdout)["tickets"]
    assert [(ticket["id"], ticket["ready"]) for ticket in tickets] == [("1", True), ("2", False)]
    assert not [request for request in bench.site.asked() if request.writes]
    bench.site.front.fail(503, "query|GET (?!version)", times=99)
    assert "HTTP 503" in bench.factory.alf("ready", "#1", expect=1).stderr
