"""Any agent that speaks the Agent Client Protocol takes a seat."""

import json
import sys

import pytest

from alf_tui.store import jobs
from tests.support.machine import ROOT


@pytest.fixture
def hire(factory):
    factory.ticket(1, what="Write file 1 for the walrus.")

    def hire(role, *temper, then=()):
        command = [
            sys.executable,
            "-I",
            str(ROOT / "tests/support/acp_agent.py"),
            str(factory.stage / "calls"),
        ]
        own = {"cli": "acp", "model": "acme/grok-4.6", "command": [*command, *temper]}
        factory.configure(agents={**factory.config["agents"], "own": own})
        factory.role(role, agents=["own", *then])

    return hire


def talks(factory):
    return [json.loads(path.read_text()) for path in sorted((factory.stage / "calls").glob("talk-*"))]


def calls(factory):
    return [job for job in jobs.of_run(factory.store, "work/1") if job.agent == "own"]


def test_it_builds_and_is_corrected_in_the_same_conversation(factory, hire):
    factory.commit({"seats/__init__.py": "raise SystemExit(9)\n", "acp.py": "raise SystemExit(9)\n"})
    hire("developer")
    assert "t1.txt" in factory.files(factory.run()["1"].card.branch)
    [(task, correction)] = talks(factory)
    assert "for the walrus" in task and '"out_of_scope"' in task and "for the walrus" not in correction
    assert [job.cost_usd for job in calls(factory)] == [0.25, 0.25]
    assert "Built by own (xai, " in factory.body(1)
    log = factory.alf("log", 1).stdout
    assert "Write t1.txt" in log and "A replay" not in log


def test_one_that_keeps_no_conversation_gets_the_whole_prompt_again(factory, hire):
    hire("developer", "forgetful")
    assert factory.run()["1"].flag == "DONE"
    assert ["for the walrus" in prompt for [prompt] in talks(factory)] == [True, True]


def test_a_judge_is_refused_an_edit_and_told_why(factory, hire):
    hire("reviewer")
    assert factory.run()["1"].flag == "DONE"
    [(task, reason)] = talks(factory)
    assert "You start in an empty folder" in task and "this role only reads" in reason
    assert [job.cost_usd for job in calls(factory)] == [0.5]


def test_what_it_asks_leave_for_is_put_to_the_guard(factory):
    command = [sys.executable, "-I", "-S", str(ROOT / "tests/journeys/acp_merger.py")]
    own = {"cli": "acp", "model": "acme/grok-4.6", "command": command}
    factory.configure(agents={**factory.config["agents"], "builder": own})
    factory.ticket(1)
    assert factory.git("show", f"{factory.run()['1'].card.branch}:t1.txt") == "reject_once"
    assert "refused `gh pr merge 1`" in factory.alf("log", 1).stdout


def test_signed_out_it_is_passed_over(factory, hire):
    hire("developer", "signed-out", then=["builder"])
    factory.run()
    assert "builder stands in as Developer: own is signed out" in factory.body(1)


def test_one_that_does_not_speak_the_protocol_parks_with_its_own_words(factory, hire):
    hire("developer", "broken")
    reason = factory.run(expect=3)["1"].reason
    assert reason.code == "died" and "no such flag" in reason.text and "Traceback" not in reason.text
