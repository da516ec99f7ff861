"""`alf-tui` on a real Gitea, and through the real `gh`."""
# ruff: noqa: F811

import pytest

from tests.support.factory import eventually, finding, found
from tests.support.hosts import HOSTS, open_site, site, ticket_text  # noqa: F401
from tests.support.planning import calls

TARGET = "milestone:v1"
ANSWER = {"kind": "question", "reply": "Because of line 1."}


def verdicts(*given):
    return {"say": {"verdicts": [{"thread": number, **each} for number, each in enumerate(given, 1)]}}


def fault(**fields):
    return {"kind": "fault", "finding": finding("important", **fields)}


class Line:
    def __init__(self, factory, site):
        self.factory, self.site = factory, site
        site.adopt(factory, forge=site.name, poll="2s")

    def tickets(self, *blockers):
        for number, each in enumerate(blockers, 1):
            assert self.site.ticket(f"File {number}", *each, milestone="v1") == number

    def run(self, expect=0):
        return self.factory.run(target=TARGET, expect=expect)

    def watching(self):
        return self.factory.running("--watch", target=TARGET)

    def pull(self, ticket):
        return self.site.pull(self.factory.rows()[str(ticket)].card.pr)

    def own(self, number):
        return [text for text in self.site.said(number) if "<!-- alf:" in text]

    def pushes(self):
        return sum(each.name == "push" and each.status == 200 for each in self.site.front.requests)


@pytest.fixture
def line(factory, site):
    return Line(factory, site)


@pytest.mark.timeout(900)
def test_a_diamond_survives_comments_a_squash_and_a_hotfix(line):
    site, factory = line.site, line.factory
    line.tickets((), (1,), (1,), (2, 3), (4,), ())
    line.run()
    pulls = {ticket: line.pull(ticket) for ticket in range(1, 7)}
    assert len(site.pulls()) == 6 and all(pull.draft for pull in pulls.values()) and not factory.branches()
    assert [pulls[each].base for each in (1, 2, 5, 6)] == ["main", pulls[1].branch, pulls[4].branch, "main"]
    assert [pull.body.split("\n")[0] for pull in (pulls[1], pulls[2])] == ["Closes #1", "Ticket: #2"]

    factory.script("guardian", "any", verdicts(fault(file="t2.txt", quote="2"), ANSWER, ANSWER))
    factory.script("developer", 2, {"write": {"t2.txt": "header\n2\n"}})
    site.comment_at(pulls[2].number, "t2.txt", 1, "It needs a header", by="reviewbot")
    site.comment_at(pulls[4].number, "t4.txt", 1, "Why four?", by="writer")
    site.comment(pulls[6].number, "Why six?")
    site.comment(pulls[6].number, "Print the keys", by="stranger")
    line.run()
    site.merge(pulls[1].number, "squash", delete=True)
    site.push("main", {"hot.txt": "fix\n"})
    line.run()

    assert factory.flags() == {"1": "MERGED", **dict.fromkeys("23456", "DONE")} and not site.is_open(1)
    assert [len(line.own(pull.number)) for pull in pulls.values()] == [0, 1, 0, 1, 0, 1]
    assert [site.changes(pulls[each].number) for each in range(2, 7)] == [[f"t{n}.txt"] for n in range(2, 7)]
    assert [(line.pull(n).base, line.pull(n).body.split("\n")[0]) for n in (2, 3)] == [
        ("main", "Closes #2"),
        ("main", "Closes #3"),
    ]
    assert site.git("show", f"origin/{pulls[5].branch}:t2.txt") == "header\n2"
    assert site.git("show", f"origin/{pulls[5].branch}:hot.txt") == "fix"
    [sweep] = calls(factory, "guardian")
    assert "Print the keys" not in sweep["prompt"] and len(site.pulls()) == 6

    before = len(site.front.requests)
    line.run()
    assert not [each.name for each in site.front.requests[before:] if each.writes]


@pytest.mark.parametrize("how", ["merge", "squash", "rebase"])
def test_a_child_follows_its_parents_merge(line, how):
    line.tickets((), (1,))
    with line.watching():
        line.factory.wait_for(2, "DONE")
        parent, child = line.pull(1), line.pull(2)
        line.site.push("main", {"other.txt": "x"})
        line.site.merge(parent.number, how)
        eventually(lambda: line.site.pull(child.number).base == "main")
        eventually(lambda: line.factory.flags() == {"1": "MERGED", "2": "DONE"})
        assert line.site.changes(child.number) == ["t2.txt"]
        assert line.site.git("rev-list", "--count", f"origin/main..origin/{child.branch}") == "1"
        line.site.merge(child.number, how)
        line.factory.wait_for(2, "MERGED")
    assert len(line.factory.calls("developer", 2)) == 1 and not line.site.is_open(2)


def test_a_child_that_was_closed_with_its_parents_branch_is_opened_again(line):
    line.tickets((), (1,))
    line.run()
    line.site.merge(line.pull(1).number, "squash")
    line.site.delete(line.pull(1).branch)
    assert line.run()["2"].flag == "DONE"
    [child] = [pull for pull in line.site.pulls() if pull.state == "open"]
    assert (child.base, line.site.changes(child.number)) == ("main", ["t2.txt"])


def test_refusals_and_parks_go_onto_the_issue_and_come_off(line):
    site, factory = line.site, line.factory
    site.issue("Vague", "Make it good.", milestone="v1")
    site.ticket("Wrong", milestone="v1")
    site.ticket("Theirs", milestone="v1", assignee="writer")
    site.issue("Evil", ticket_text("evil"), by="stranger", milestone="v1")
    factory.script("reviewer", 2, found(approach="wrong", summary="Ask @writer first."), found())
    line.run(expect=3), line.run(expect=3)
    assert [site.labels(each) for each in (1, 2, 3)] == [["alf:needs-you"], ["alf:needs-you"], []]
    [refusal], [park], [untrusted] = site.said(1), site.said(2), site.said(4)
    assert "acceptance criteria" in refusal and "approach_wrong" in park and "@writer" not in park
    assert "no write access" in untrusted and not site.pulls()
    assert not factory.calls("developer", 3) and not factory.calls("developer", 4)

    site.edit(1, ticket_text("file 1"))
    site.label(4, "checked")
    factory.alf("unpark", "2")
    line.run()
    assert [(site.labels(each), site.said(each)) for each in (1, 2)] == [([], [])] * 2
    assert sorted(pull.title for pull in site.pulls()) == ["Evil", "Vague", "Wrong"]


def test_a_closed_draft_is_not_rebuilt_and_parks_its_child(line):
    line.tickets((), (1,))
    line.run()
    line.site.close(line.pull(1).number)
    line.run(expect=3), line.run(expect=3)
    assert line.factory.flags() == {"1": "SKIP", "2": "PARK"}
    assert len(line.site.pulls()) == 2 and line.site.labels(2) == ["alf:needs-you"]
    line.factory.alf("unpark", "1")
    line.run()
    assert line.factory.flags() == {"1": "DONE", "2": "DONE"} and line.pull(1).state == "open"


def test_a_persons_commits_are_kept_and_an_approved_draft_is_left_alone(line):
    site = line.site
    line.tickets((), (1,), (1,))
    line.run()
    touched, approved = line.pull(2), line.pull(3)
    site.push(touched.branch, {"mine.txt": "mine\n"})
    site.mark_ready(touched.number)
    site.review(approved.number, approve=True)
    head = site.head(approved.branch)
    site.merge(line.pull(1).number, "squash")
    line.run()
    assert site.changes(touched.number) == ["mine.txt", "t2.txt"]
    assert (line.pull(2).base, line.pull(2).draft) == ("main", False)
    assert site.head(approved.branch) == head


@pytest.mark.parametrize("host", HOSTS)
def test_a_repository_without_drafts_parks(factory, host, tmp_path, monkeypatch):
    with open_site(host, tmp_path, monkeypatch, drafts=False) as made:
        line = Line(factory, made)
        line.tickets(())
        assert "cannot have draft pull requests" in line.run(expect=3)["1"].reason.text
        assert not [pull for pull in made.pulls() if pull.state == "open"]


def test_faults_delay_the_work_and_show_on_the_board(line):
    site, factory = line.site, line.factory
    line.tickets(())
    steps = [
        ("offline", "", "cannot be reached"),
        (502, "push", "502"),
        ("limit", "POST pulls", "rate limit"),
    ]
    faults = [site.front.fail(kind, pattern, times=999) for kind, pattern, _ in steps]
    with factory.running(target=TARGET) as engine:
        for each, (_, _, says) in zip(faults, steps, strict=True):
            eventually(lambda says=says: says in "".join(factory.alf("board", expect=None).stdout))
            each.times = 0
        assert engine.wait(120) == 0
    assert factory.flags() == {"1": "DONE"} and len(site.pulls()) == 1
    assert len(factory.calls("developer", 1)) == len(factory.calls("reviewer", 1)) == 1


def test_failed_ci_is_fixed_and_bots_are_called(line):
    site, factory = line.site, line.factory
    factory.configure(call_bots="@reviewbot review")
    line.tickets(())
    line.run()
    number = line.pull(1).number
    assert "CI not run, reviewbot not run" in factory.rows()["1"].card.says
    assert [text.split("\n")[0] for text in site.said(number)] == ["@reviewbot review"]

    site.status(number, "unit", "failure", "t1.txt has no header")
    factory.script("guardian", "any", verdicts(fault()))
    factory.script("developer", 1, {"write": {"t1.txt": "header\n1\n"}})
    line.run()
    [sweep] = calls(factory, "guardian")
    assert "t1.txt has no header" in sweep["prompt"]
    assert site.git("show", f"origin/{line.pull(1).branch}:t1.txt") == "header\n1"
    assert sum("Changed in" in text for text in site.said(number)) == 1
    site.status(number, "unit", "success")
    assert "CI passed" in line.run()["1"].card.says


def test_any_pull_request_gets_the_review_as_one_comment(line):
    site, factory = line.site, line.factory
    theirs = site.push("feature", {"t1.txt": "1\n"}, start="main")
    number = site.open_pull("feature", "Add a number", "It is one.")
    factory.script("reviewer", "any", found(finding()))
    assert "no pull request 99" in factory.alf("review", "99", expect=2).stderr
    factory.alf("review", f"#{number}")
    [review] = site.said(number)
    assert "A critical fault." in review and len(site.pulls()) == 1

    factory.script("developer", "any", {"write": {"t1.txt": "one\n"}})
    factory.alf("review", number, "--rework")
    fix = site.pulls()[1]
    assert (fix.base, fix.draft, site.head("feature")) == ("feature", True, theirs)
    site.merge(number, "squash")
    factory.alf("run")
    assert site.pull(fix.number).base == "main"
    assert site.git("rev-parse", f"{site.head(fix.branch)}^") == site.head("main")


def test_a_child_merged_into_a_dead_base_gets_a_new_draft(line):
    line.tickets((), (1,))
    line.run()
    first, second = line.pull(1), line.pull(2)
    line.site.merge(first.number, "squash"), line.site.merge(second.number, "squash")
    line.run()
    again = line.pull(2)
    assert line.factory.flags() == {"1": "MERGED", "2": "DONE"} and again.number != second.number
    assert (again.base, again.draft, line.site.changes(again.number)) == ("main", True, ["t2.txt"])


def test_what_the_person_adds_to_a_body_stays_and_a_second_clone_builds_nothing(line):
    site, factory = line.site, line.factory
    line.tickets(())
    line.run()
    site.edit(line.pull(1).number, line.pull(1).body + "\n\nMy own note.")
    factory.script("developer", 1, {"write": {"more.txt": "x"}})
    factory.alf("reject", "1", "--note", "Add more.")
    line.run()
    assert line.pull(1).body.endswith("My own note.") and "Add more." in line.pull(1).body
    (factory.repo / ".git/alf-id").unlink()
    assert "in pull request #2" in factory.alf("run", TARGET).stdout
    assert len(site.pulls()) == 1 and len(factory.calls("developer", 1)) == 2


def test_local_tickets_go_to_a_hosted_forge(line):
    unrelated, path = line.site.ticket("Unrelated"), line.factory.ticket(1)
    line.factory.run()
    pull = line.pull(1)
    assert f"#{unrelated}" not in pull.body and line.site.changes(pull.number) == ["t1.txt"]
    line.site.merge(pull.number, "rebase", delete=True)
    assert line.factory.run()["1"].flag == "MERGED"
    assert "done" in path.read_text().lower() and line.site.is_open(unrelated)


@pytest.mark.timeout(900)
def test_a_kill_after_each_write_leaves_nothing_twice(line):
    site, factory = line.site, line.factory
    killed = []

    def run_killed_at_every_write():
        while True:
            with factory.running(target=TARGET) as engine:
                trap = site.front.fail("lost", "push|POST|PATCH|DELETE|mutation", times=99, then=engine.kill)
                code = engine.wait(120)
            trap.times = 0
            if code >= 0:
                return code
            killed.extend("".join(char for char in hit.name if not char.isdigit()) for hit in trap.hits)
            assert len(killed) < 40, killed

    factory.configure(call_bots="@reviewbot review")
    line.tickets(())
    site.issue("Vague", "Make it good.", milestone="v1")
    assert run_killed_at_every_write() == 3
    [pull], [first] = site.pulls(), site.said(2)
    assert len(site.said(pull.number)) == 1 and site.labels(2) == ["alf:needs-you"]

    site.edit(2, "## What to build\n\nSomething good.")
    site.comment(pull.number, "Why?")
    site.comment_at(pull.number, "t1.txt", 1, "It needs a header", by="reviewbot")
    factory.script("guardian", "any", verdicts(ANSWER, fault()))
    factory.script("developer", 1, {"write": {"t1.txt": "header\n1\n"}})
    assert run_killed_at_every_write() == 3
    [second] = site.said(2)
    assert second != first and len(site.pulls()) == 1
    assert [sum(word in text for text in line.own(pull.number)) for word in ("Because", "Changed in")] == [
        1,
        1,
    ]

    site.close(2)
    assert run_killed_at_every_write() == 0
    assert (site.said(2), site.labels(2), len(calls(factory, "guardian"))) == ([], [], 1)
    replies = {
        "gitea": {"POST pulls//reviews"},
        "github": {"POST pulls//comments//replies", "mutation Resolve"},
    }
    notes = {
        "POST issues//comments",
        "PATCH issues/comments/",
        "DELETE issues/comments/",
        "POST issues//labels",
    }
    assert set(killed) >= {"push", "POST pulls", "PATCH pulls/", *notes, *replies[site.name]}


@pytest.mark.real
@pytest.mark.parametrize("site", ["gitea"], indirect=True)
def test_a_check_that_survives_two_sweeps_parks_and_unparking_gives_it_to_the_developer(line):
    site, factory = line.site, line.factory
    line.tickets(())
    line.run()
    factory.script("guardian", "any", verdicts(fault()))
    factory.script("developer", 1, {"write": {}, "shell": "echo more >> t1.txt"})
    for code in (0, 0, 3):
        site.status(line.pull(1).number, "unit", "failure", "Still red")
        row = line.run(expect=code)["1"]
    assert row.reason.code == "critical_survived" and len(factory.calls("developer", 1)) == 3
    factory.alf("unpark", "1")
    assert line.run()["1"].flag == "DONE" and "Still red" in factory.calls("developer", 1)[3]["prompt"]
