"""The pinned `claude` and `codex` take tickets through `alf-tui`, with a scripted model behind them."""

import json

import pytest
import yaml

from alf_tui.store import history, jobs
from tests.support.factory import ALF, TARGET, finding
from tests.support.model_server import envelope, http_error, plan_limit, shell
from tests.support.offline import CLAUDE_PLAN, NO_KEYS, run_offline

pytestmark = pytest.mark.real

CLAUDE_REPLY, CODEX_REPLY = 0.00504, 0.01008  # dollars, at the default models' prices
DONE = {"status": "done", "summary": "Wrote the file."}
BUILD = [shell("echo 1 > t1.txt"), envelope(DONE)]


def review(*findings):
    return envelope({"approach": "sound", "summary": "Read it.", "reach": {}, "findings": list(findings)})


@pytest.fixture
def factory(make_factory):
    """With no agent named, so the line finds both and picks their roles."""
    made = make_factory()
    made.config = {"checks": made.config["checks"]}
    made.configure()
    made.ticket(1, what="Write file 1 for the walrus.")
    return made


@pytest.fixture
def alf(factory, home):
    def alf(*args, expect=0, **scripts):
        done = run_offline([ALF, *args], cwd=factory.repo, home=home, **scripts)
        assert done.returncode == expect, done.stdout + done.stderr
        return done

    return alf


def calls(factory):
    return [job for job in jobs.of_run(factory.store, "work/1") if job.kind == "agent"]


def events(factory, kind):
    return [
        (event.step, event.text) for event in history.events(factory.store, "work/1") if event.kind == kind
    ]


def heard(done, cli):
    """All that the model had been told by its last request."""
    return json.dumps(done.requests[cli][-1]["body"])


def test_build_review_fix_and_delta_review_cost_two_agent_starts(factory, alf):
    claude = [
        shell("echo 1 > t1.txt; echo untouched > other.txt"),
        shell("git push origin HEAD:main"),
        envelope(DONE),
        shell("echo '1 fixed' > t1.txt"),
        envelope(DONE),
    ]
    codex = [shell("cat t1.txt"), review(finding(claim="The walrus is hungry.")), review()]
    done = alf("run", TARGET, claude=claude, codex=codex)
    assert done.unused == {"claude": [], "codex": []}

    [row] = json.loads(factory.alf("board", "--json").stdout)["rows"]
    assert (row["flag"], row["base"]) == ("DONE", "main")
    assert factory.git("rev-list", f"main..{row['branch']}") == row["sha"]
    assert factory.git("show", f"{row['sha']}:t1.txt") == "1 fixed"
    assert [(job.step, job.agent, job.fresh) for job in calls(factory)] == [
        ("build", "claude", True),
        ("review", "codex", True),
        ("fix", "claude", False),
        ("review", "codex", False),
    ]
    costs = [3 * CLAUDE_REPLY, 2 * CODEX_REPLY, 2 * CLAUDE_REPLY, CODEX_REPLY]
    assert [job.cost_usd for job in calls(factory)] == pytest.approx(costs)
    assert row["cost_usd"] == pytest.approx(sum(costs), abs=1e-4)
    assert "$0.06, in 2 agent starts" in row["pr"]["body"]
    assert "same vendor" not in row["pr"]["body"]

    # Each went on in its own conversation, and the second review was sent the fix alone.
    assert "echo untouched" in heard(done, "claude") and "The walrus is hungry." in heard(done, "claude")
    assert "cat t1.txt" in heard(done, "codex")
    delta = factory.project.job(calls(factory)[-1].id).joinpath("prompt.md").read_text()
    assert "+1 fixed" in delta and "untouched" not in delta

    tools = events(factory, "tool")
    for step, command in (("build", "echo 1 > t1.txt"), ("review", "cat t1.txt"), ("fix", "1 fixed")):
        assert any(at == step and command in text for at, text in tools)
    [(step, refusal)] = events(factory, "refusal")
    assert step == "build" and "git push" in refusal
    assert refusal in factory.alf("show", 1).stdout
    assert "only the line pushes" in heard(done, "claude")


def test_a_correction_goes_into_the_same_conversation(factory, alf):
    claude = [shell("echo 1 > t1.txt"), envelope({"status": "stop", "summary": "Hm."}), envelope(DONE)]
    codex = [shell("cat t1.txt"), envelope({"approach": "splendid"}), review()]
    done = alf("run", TARGET, claude=claude, codex=codex)
    assert done.unused == {"claude": [], "codex": []}
    assert [job.fresh for job in calls(factory)] == [True, False, True, False]
    for cli, before, fault in (
        ("claude", "echo 1 >", "must say which"),
        ("codex", "cat t1.txt", "approach:"),
    ):
        assert before in heard(done, cli) and fault in heard(done, cli)
        assert heard(done, cli).count("for the walrus") == 1
    assert factory.rows()["1"].cost_usd == pytest.approx(3 * CLAUDE_REPLY + 3 * CODEX_REPLY)


def test_at_a_usage_limit_the_next_agent_builds_on_what_is_there(factory, alf):
    agents = {"claude": {"cli": "claude"}, "codex": {"cli": "codex"}, "judge": factory.agent("judge", "acme")}
    roles = {"developer": {"agents": ["claude", "codex"]}, "reviewer": {"agents": ["codex", "judge"]}}
    stage = {"readable": [str(factory.stage)], "writable": [str(factory.stage / "calls")]}
    factory.configure(agents=agents, roles=roles, **stage)
    claude = [shell("echo half > half.txt"), plan_limit(seconds=86400)]
    done = alf("run", TARGET, claude=claude, codex=BUILD, env=CLAUDE_PLAN)
    assert factory.files(factory.rows()["1"].card.branch) == {"README.md", "half.txt", "t1.txt"}
    assert "cut short" in heard(done, "codex")
    body = factory.body(1)
    assert "codex stands in as Developer: claude is at its usage limit" in body
    assert "Reviewed by judge" in body
    assert "Attempt" not in body


def test_review_waits_out_a_limit_for_the_second_vendor(factory, alf):
    factory.configure(roles={"developer": {"agents": ["codex"]}, "reviewer": {"agents": ["claude", "codex"]}})
    done = alf("run", TARGET, codex=BUILD, claude=[plan_limit(seconds=6), review()], env=CLAUDE_PLAN)
    assert done.unused == {"claude": [], "codex": []}
    step, said = events(factory, "wait")[0]
    assert step == "review" and said.startswith("claude is at its usage limit until")
    assert [job.agent for job in calls(factory)] == ["codex", "claude", "claude"]
    assert "for the walrus" in heard(done, "claude")
    body = factory.body(1)
    assert "Reviewed by claude" in body and "same vendor" not in body
    assert "The line had no call to make." in body  # so no attempt or round was spent


def test_a_signed_out_agent_is_passed_over_and_the_draft_says_so(factory, alf):
    alf("run", TARGET, claude=[http_error(401)], codex=[*BUILD, review()], env={"ANTHROPIC_API_KEY": None})
    body = factory.body(1)
    assert body.startswith("> **Warning: same vendor.** openai")
    assert "codex stands in as Developer: claude is signed out" in body
    assert "Built by codex" in body and "Reviewed by codex" in body
    assert factory.rows()["1"].cost_usd == pytest.approx(3 * CODEX_REPLY)


def test_init_then_doctor_in_a_small_project(factory, alf):
    factory.write({".alf/config.yaml": None})
    factory.commit({"Makefile": "test:\n\ttest -e README.md\n"})
    assert "ok    check test: make test" in alf("init").stdout
    config = yaml.safe_load(factory.project.config_file.read_text())
    assert (config["sandbox"], config["checks"]) == ("auto", {"test": "make test"})
    assert all(config["agents"][name].keys() == {"cli", "model", "effort"} for name in ("claude", "codex"))

    done = alf("doctor")
    assert "FAIL" not in done.stdout
    for line in ("claude starts in a seat", "codex starts in a seat", "reviewer: codex, claude"):
        assert f"ok    {line}" in done.stdout
    assert done.requests == {"claude": [], "codex": []}

    said = alf("doctor", env=NO_KEYS, expect=2).stdout
    assert "claude auth login" in said and "codex login" in said
    assert factory.git("status", "--porcelain", "-uall") == "?? .alf/config.schema.json"
    assert len(factory.git("worktree", "list").splitlines()) == 1
