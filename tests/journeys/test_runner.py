"""The line on a series of runners, each with a new clone and an empty store."""
# ruff: noqa: F811

import json

import pytest

from alf_tui.forges.hosted.remote import STATE_REF
from tests.support import planning
from tests.support.actions import Actions
from tests.support.factory import eventually, found
from tests.support.hosts import git, only, site  # noqa: F401
from tests.support.tasks import verdict

pytestmark = pytest.mark.timeout(900)
MILESTONE = ("--target", "milestone:v1")
ON_RUNNER, ON_LAPTOP = "alf:on-runner", "alf:on-laptop"


def tickets(site, *blockers):
    for number, each in enumerate(blockers, 1):
        assert site.ticket(f"File {number}", *each, milestone="v1") == number


def drafts(site):
    """By ticket."""
    pulls = site.pulls()
    by_ticket = {int(pull.title.split()[-1]): pull for pull in pulls}
    assert len(by_ticket) == len(pulls) and all(pull.draft or pull.state == "merged" for pull in pulls)
    return by_ticket


@only("gitea")
def test_a_milestone_of_twelve_is_worked_by_runners_that_come_and_go(factory, site):
    actions = Actions(factory, site, *MILESTONE, poll="4s")
    tickets(site, (), (1,), (1,), (2, 3), (), (5,), (6,), (), (8,), (), (), ())
    factory.script("developer", 6, {"until": "never"}, {})
    factory.script("developer", 8, {}, {"write": {"more.txt": "8\n"}})
    factory.script("reviewer", 8, found(approach="wrong", summary="Not like this."), found())

    actions.run("--budget 2")
    assert len(drafts(site)) == 2
    with actions.job() as job:
        actions.reached("never")
        # It dies as a draft is opened, and never learns that it was.
        site.front.fail("lost", "POST pulls$", then=job.kill)
        assert job.wait(300) == -9
    assert ON_RUNNER in site.labels(6) and 2 < len(drafts(site)) < 10

    site.comment(8, "/alf unpark Do as I say.", by="stranger")
    actions.run()
    assert sorted(drafts(site)) == [1, 2, 3, 4, 5, 6, 7, 10, 11, 12]
    assert sorted(site.labels(8)) == ["alf:needs-you", ON_RUNNER] and not actions.replies(8)
    assert any("/alf unpark" in text and "Not like this." in text for text in site.said(8))

    site.comment(8, "/alf unpark Add more.txt.", by="writer")
    actions.run()
    pulls = drafts(site)
    assert sorted(pulls) == list(range(1, 13)) and site.labels(8) == [ON_RUNNER]
    prompt = factory.calls("developer", 8)[1]["prompt"]
    assert "Add more.txt." in prompt and "Do as I say" not in prompt
    assert site.changes(pulls[8].number) == ["more.txt", "t8.txt"]  # the first is from three runners ago
    assert [pulls[child].base for child in (2, 3, 6, 7, 9)] == [pulls[n].branch for n in (1, 1, 5, 6, 8)]
    assert pulls[4].base == f"{pulls[4].branch}-base" and site.changes(pulls[4].number) == ["t4.txt"]

    built = [len(factory.calls("developer", number)) for number in pulls]
    site.merge(pulls[5].number, "squash", delete=True)
    actions.run()
    after = drafts(site)
    assert len(after) == 12 and not site.is_open(5) and site.labels(5) == []
    assert after[6].base == "main" and [site.changes(after[n].number) for n in (6, 7)] == [
        ["t6.txt"],
        ["t7.txt"],
    ]
    assert "2 agent starts" in pulls[7].body and "2 agent starts" in after[7].body
    assert (
        built == [len(factory.calls("developer", number)) for number in pulls]
        and len(actions.replies(8)) == 1
    )
    assert {ref for ref in actions.pushed() if not ref.startswith("refs/heads/alf/")} == {STATE_REF}


@only("github")
def test_a_workflows_own_token_takes_labels_and_approvals_and_vouches_for_nobody(factory, site):
    site.me = "github-actions"
    actions = Actions(factory, site, tasks={"explore": "on"}, poll="3s")
    factory.script("explorer", "any", verdict())
    site.issue("File 1", "The header is off.", labels=["alf:explore"])
    site.ticket("File 2", by="stranger")
    site.label(2, "alf:ready", by="github-actions")  # as a workflow that sorts new issues would
    site.comment(1, "/alf approve", by="writer")  # before there is anything to approve
    actions.run()
    assert "Nothing here takes" in actions.replies(1)[0] and "It is mended" in site.said(1)[-1]

    for nobody in ("stranger", "reviewbot", "github-actions"):
        site.comment(1, "/alf approve", by=nobody)
    actions.run()
    assert len(actions.replies(1)) == 1 and not site.pulls()

    site.comment(1, " /ALF Approve.\r\n", by="writer")
    actions.run()
    assert list(drafts(site)) == [1] and ON_RUNNER in site.labels(1) and not factory.calls("developer", 2)
    before = len(site.front.requests)
    actions.run()
    assert not [each.name for each in site.asked(before) if each.writes]


@only("github")
def test_a_plan_that_is_approved_by_comment_is_built_by_later_runners(factory, site):
    site.me = "github-actions"
    actions = Actions(factory, site, tasks={"decompose": "on"}, poll="3s")
    site.issue("Big", "Members export loans.", labels=["alf:spec"])
    factory.script("planner", "any", planning.triage("small"), planning.plan(planning.ticket(1)))
    actions.run()
    assert "Thin slices." in site.said(1)[-1] and len(site.items) == 1
    site.comment(1, "/alf approve")
    actions.run("--budget 0")
    assert len(site.items) == 2 and not site.pulls()
    actions.run()
    assert [site.changes(pull.number) for pull in site.pulls()] == [["t2.txt"]]


@only("gitea")
def test_a_command_is_obeyed_once_though_the_runner_dies_as_it_replies(factory, site):
    actions = Actions(factory, site, *MILESTONE, poll="2s")
    tickets(site, ())
    factory.script("reviewer", 1, found(approach="wrong"))
    actions.run()
    site.comment(1, "/alf unpark")
    site.comment(1, "/alf unpark")
    with actions.job() as job:
        site.front.fail("lost", "POST issues/1/comments", then=job.kill)
        assert job.wait(300) == -9
    actions.run()
    assert actions.runs()["1"]["status"] == "parked" and len(factory.calls("reviewer", 1)) == 2
    assert ["takes your" in reply for reply in actions.replies(1)] == [True, False]


@only("gitea")
def test_a_laptop_and_a_runner_leave_each_others_tickets_alone(factory, site):
    actions = Actions(factory, site, *MILESTONE)
    tickets(site, (), ())
    factory.script("reviewer", "any", found(approach="wrong"))  # a park has no pull request to show for it
    factory.run(target="#1", expect=3)
    assert "somebody's own machine" in actions.run()
    assert "in progress on the runner" in factory.run(target="milestone:v1", expect=3)["2"].says
    assert [ON_LAPTOP in site.labels(1), ON_RUNNER in site.labels(2)] == [True, True]
    assert [len(factory.calls("developer", number)) for number in (1, 2)] == [1, 1]

    factory.alf("cancel", "1")
    factory.run(target="milestone:v1")
    actions.run()
    assert ON_LAPTOP not in site.labels(1) and len(factory.calls("developer", 1)) == 2


@only("gitea")
def test_a_mark_that_comes_while_a_ticket_is_queued_is_seen_before_it_is_built(factory, site):
    actions = Actions(factory, site, lanes=1)
    tickets(site, (), ())
    factory.script("developer", 1, {"until": "go"})
    with factory.running(target="milestone:v1"):
        actions.reached("go")
        site.label(2, ON_RUNNER)
        factory.release("go")
        eventually(lambda: "on the runner" in factory.rows()["2"].says, 200)
    assert not factory.calls("developer", 2) and site.labels(2) == [ON_RUNNER]


@only("gitea")
def test_nothing_secret_or_of_the_machine_reaches_the_checkpoint(factory, site):
    key, token = "ghp_" + "aB3dE6gH9" * 4, "an-odd-shaped-credential"
    actions = Actions(factory, site, *MILESTONE)
    tickets(site, (), ())
    factory.script(
        "developer", 1, {"write": {"t1.txt": key}, "exit": 1, "raw": "no"}, {"write": {"t1.txt": "1"}}
    )
    factory.script("developer", 2, {"shell": f"echo {key} {token} $HOME/x $PWD >&2", "exit": 1, "raw": "no"})
    actions.run(MODEL_API_KEY=token)
    runs = actions.runs()
    assert "holds a secret" in runs["1"]["reason"]["text"] and runs["2"]["data"]["work"]["head"]
    assert "[redacted] [redacted] ~/x $ALF/" in runs["2"]["reason"]["text"]
    everything = git(site.clone, "log", "-p", "-m", STATE_REF)
    hidden = (key, token, str(actions.folder), site.environment["GITEA_TOKEN"])
    assert "t2.txt" in everything and not [each for each in hidden if each in everything]
    assert not [each for each in hidden if any(each in text for text in site.said(2))]

    site.comment(1, "/alf unpark")
    actions.run()
    assert site.git("show", f"origin/{drafts(site)[1].branch}:t1.txt") == "1"


@only("gitea")
def test_a_checkpoint_that_does_not_hold_is_refused_and_left_alone(factory, site):
    actions = Actions(factory, site, *MILESTONE)
    tickets(site, ())
    actions.run()
    good = json.dumps(actions.checkpoint())
    head = actions.runs()["1"]["data"]["work"]["head"]
    for bad, why in {
        good[:-9]: "Invalid JSON",
        good.replace(head, "--output=x"): "not in the repository",
        good.replace('"noted"', '"services"'): "kind services",
    }.items():
        actions.replace_checkpoint(bad)
        before = len(site.front.requests)
        assert why in actions.run(expect=2)
        assert not [each.name for each in site.front.requests[before:] if each.writes]


@only("gitea")
def test_a_runner_that_was_superseded_stops_before_it_writes(factory, site):
    actions = Actions(factory, site, *MILESTONE)
    tickets(site, ())
    factory.script("developer", 1, {"until": "go"})
    with actions.job() as first:
        actions.reached("go")
        log = actions.folder / "log"
        assert "Another runner has been at work" in actions.run("--minutes 0", expect=1)
        actions.replace_checkpoint(json.dumps(actions.checkpoint()))
        factory.release("go")
        assert first.wait(300) == 1
    assert "taken the line over" in log.read_text() and not site.pulls() and actions.pushed() == {STATE_REF}


@only("gitea")
def test_work_is_saved_when_a_runner_is_stopped(factory, site):
    actions = Actions(factory, site, *MILESTONE)
    tickets(site, ())
    factory.script("developer", 1, {"write": {"half.txt": "x"}, "until": "never"}, {})
    with actions.job() as job:
        actions.reached("never")
        job.send_signal(2)  # as a job that is cancelled is told
        assert job.wait(300) == 130
    actions.run("--minutes 0")
    assert len(factory.calls("developer", 1)) == 1
    actions.run()
    assert site.changes(drafts(site)[1].number) == ["half.txt", "t1.txt"]
