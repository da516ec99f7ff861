"""Planning with the real agent CLIs, and on the hosted forges."""
# ruff: noqa: F811

import pytest

from alf_tui.store import jobs
from tests.support import planning
from tests.support.factory import ALF
from tests.support.hosts import site, ticket_text  # noqa: F401
from tests.support.model_server import envelope, shell
from tests.support.offline import run_offline
from tests.support.planning import OPINION, SETTLED, plan, question, spec, triage


def asked(factory):
    [key] = [row.key for row in factory.board().rows if row.flag == "ASK"]
    return key


@pytest.mark.real
def test_the_real_clis_take_a_request_to_a_draft(factory, home):
    factory.config = {"checks": factory.config["checks"]}
    factory.configure()

    def alf(*args, expect=3, claude=(), codex=()):
        scripts = {
            cli: [envelope(take["say"]) if "say" in take else shell(take["shell"]) for take in takes]
            for cli, takes in (("claude", claude), ("codex", codex))
        }
        done = run_offline([ALF, *args], cwd=factory.repo, home=home, **scripts)
        assert (done.returncode, done.unused) == (expect, {"claude": [], "codex": []}), (
            done.stdout + done.stderr
        )
        return done

    alf("plan", "Export the walrus", claude=[triage(), question()])
    key = asked(factory)
    factory.alf("answer", key, "Tab-separated.")
    heard = str(alf("run", claude=[SETTLED, spec()]).requests["claude"][-1]["body"])
    assert "Export the walrus" in heard and "Tab-separated." in heard
    factory.alf("approve", key)
    whole = planning.ticket(1, covers=[1, 2])
    alf("run", claude=[plan(planning.ticket(1)), plan(whole)], codex=[OPINION])
    factory.alf("reject", key, "--note", "Name it better.")
    alf("run", claude=[plan({**whole, "title": "Walrus"})], codex=[OPINION])
    factory.alf("approve", key)
    built = [{"shell": "echo 1 > t1.txt"}, {"say": {"status": "done", "summary": "Built."}}]
    review = {"say": {"approach": "sound", "summary": "Fine.", "reach": {}, "findings": []}}
    alf("run", expect=0, claude=built, codex=[review])
    assert factory.files("alf/export/1-walrus") == {"README.md", "t1.txt"}
    starts = [(job.role, job.agent) for job in jobs.of_run(factory.store, key) if job.fresh]
    assert starts == [("planner", "claude"), ("critic", "codex")]


def test_a_plan_becomes_sub_issues_once_though_every_write_is_followed_by_a_kill(factory, site):
    site.adopt(factory, forge=site.name, poll="2s")
    factory.script("planner", "any", triage(), SETTLED, spec(), plan())
    factory.script("critic", "any", OPINION)
    factory.alf("plan", "Export", expect=3)
    (
        factory.alf("approve", asked(factory)),
        factory.alf("run", expect=3),
        factory.alf("approve", asked(factory)),
    )
    kills = 0
    while True:
        with factory.running(target="--budget=0") as engine:
            trap = site.front.fail("lost", "(POST|PATCH) issues", times=99, then=engine.kill)
            code = engine.wait(120)
        trap.times = 0
        if code >= 0:
            break
        kills += 1
    assert (code, kills) == (0, 5)  # three issues and two links
    rows = factory.run(target="#1")
    assert factory.flags() == {"2": "DONE", "3": "DONE"} and rows["3"].card.base == rows["2"].card.branch
    assert "It has a total" in factory.calls("developer", 3)[0]["prompt"]
    assert sorted(pull.number for pull in site.pulls()) == [4, 5]


def test_a_spec_issue_becomes_the_parent_and_a_refused_issue_is_repaired(factory, site):
    site.adopt(factory, forge=site.name, poll="2s")
    site.issue("Big", "Members export loans.", labels=["alf:spec"], milestone="v1")
    factory.script("planner", "any", triage("small"), plan(planning.ticket(1)))
    factory.run(target="milestone:v1", expect=3)
    factory.alf("approve", asked(factory)), factory.alf("run")
    assert factory.flags() == {"1": "SKIP", "2": "DONE"}
    number = site.issue("Vague", "Make it good.", milestone="v1")
    factory.run(target="milestone:v1", expect=3)
    mended = {"id": str(number), "text": "# Vague\n\n" + ticket_text("Something good")}
    factory.script("planner", "any", {"say": {"tickets": [mended]}})
    factory.alf("repair", expect=3)
    factory.alf("approve", asked(factory))
    assert factory.run(target="milestone:v1")[str(number)].flag == "DONE" and site.labels(number) == []
