"""The pinned `claude` and `codex`, run as jobs against the scripted model server."""

import json
import subprocess
import sys
import time
from pathlib import Path

import pytest

from seats.agents.registry import ADAPTERS
from seats.agents.schema import strict
from seats.jobs.spec import Caps
from seats.sandbox.choose import NoSandbox, choose
from tests.seats.agents.calling import caller
from tests.seats.agents.envelopes import DONE, REVIEW, REVIEW_IN_FULL, Review
from tests.support.machine import missing
from tests.support.model_server import envelope, http_error, plan_limit, prose, shell, tool
from tests.support.offline import CLAUDE_PLAN, KEYS, NO_KEYS, URL, run_offline

pytestmark = pytest.mark.real

GUARD = """
import json, sys
if "a.txt" in json.load(sys.stdin)["tool_input"].get("command", ""):
    answer = {"permissionDecision": "deny", "permissionDecisionReason": "Leave that one alone"}
    print(json.dumps({"hookSpecificOutput": {"hookEventName": "PreToolUse", **answer}}))
"""
PROBE = """
import json, sys
from seats.agents.adapter import Agent
from seats.agents.registry import ADAPTERS
print(json.dumps(vars(ADAPTERS[sys.argv[1]].probe(Agent("a", sys.argv[1], "v")))))
"""


@pytest.fixture(params=["claude", "codex"])
def cli(request):
    return request.param


@pytest.fixture
def seat(tmp_path):
    (tmp_path / "seat").mkdir()
    return tmp_path / "seat"


@pytest.fixture
def call(cli, seat, home, tmp_path_factory):
    return caller(cli, seat, home, tmp_path_factory)


def test_it_runs_and_resumes_and_each_call_costs_its_own(call, cli, seat, home):
    first = call(shell("echo made-$((6*7)) | tee a.txt"), envelope(DONE), prompt="Build the walrus.")
    assert first.exit.ok
    assert (first.report.envelope, first.report.trouble) == (DONE, None)
    assert (seat / "a.txt").read_text() == "made-42\n"
    assert {"tool", "result", "cost"} <= {event.kind for event in first.events}
    assert any(event.kind == "result" and "made-42" in event.text for event in first.events)
    body = first.requests[0]["body"]
    assert ADAPTERS[cli].model in body["model"]
    assert body["output_config" if cli == "claude" else "reasoning"]["effort"] == "high"

    second = call(envelope(DONE), conversation=first.report.conversation)
    assert second.report.envelope == DONE
    assert "Build the walrus." in second.asked
    assert second.report.cost_usd == pytest.approx(first.report.cost_usd / 2)
    assert second.report.cost_usd > 0

    files = [path for root in (home, first.folder) for path in root.rglob("*") if path.is_file()]
    assert [path for path in files if any(key.encode() in path.read_bytes() for key in KEYS.values())] == []


def test_an_envelope_with_optional_fields_enums_and_nested_lists(call, cli):
    schema = Review.model_json_schema()
    called = call(envelope(REVIEW if cli == "claude" else REVIEW_IN_FULL), schema=schema)
    assert Review.model_validate(called.report.envelope) == Review.model_validate(REVIEW)
    body = called.requests[0]["body"]
    if cli == "claude":
        sent = next(tool["input_schema"] for tool in body["tools"] if tool["name"] == "StructuredOutput")
        assert sent["required"] == schema["required"]
    else:
        assert body["text"]["format"]["schema"] == strict(schema)


def test_a_long_prompt_arrives_whole_and_stays_text(call, seat):
    (seat / "private.txt").write_text("not-for-the-model")
    prompt = "/help with @private.txt " + "añ 漢 " * 40_000 + "the end"
    called = call(envelope(DONE), prompt=prompt)
    assert called.report.envelope == DONE
    assert json.dumps(prompt)[1:-1] in called.asked
    assert "not-for-the-model" not in called.asked


def test_a_model_with_no_price_costs_an_unknown_sum(call):
    report = call(envelope(DONE), model="nobodys-model").report
    assert (report.envelope, report.cost_usd) == (DONE, None)


def test_a_call_ended_by_a_cap_can_be_resumed_and_is_paid_for_once(call):
    first = call(shell("true"), shell("sleep 60"), caps=Caps(silence=3))
    assert first.exit.ending == "silent"
    second = call(envelope(DONE), conversation=first.report.conversation)
    assert second.report.envelope == DONE
    third = call(envelope(DONE), conversation=second.report.conversation)
    one_reply = third.report.cost_usd
    assert second.report.cost_usd == pytest.approx(one_reply)
    assert first.report.cost_usd == pytest.approx(2 * one_reply)


@pytest.mark.parametrize(("caps", "ending"), [(Caps(max_turns=2), "turns"), (Caps(max_usd=0.006), "money")])
def test_caps_on_turns_and_money(call, caps, ending):
    capped = call(*[shell("sleep 0.2")] * 20, envelope(DONE), caps=caps)
    assert (capped.exit.ending, capped.report.envelope) == (ending, None)
    assert capped.report.conversation
    assert len(capped.requests) < 10


def test_a_lost_conversation(call):
    lost = call(envelope(DONE), conversation={"id": "01a2d76d-f765-7302-a1bd-06e553185e47", "tokens": {}})
    assert (lost.report.trouble, lost.report.conversation, lost.requests) == ("conversation_lost", None, [])


def test_a_usage_limit_says_when_it_ends(call):
    resets_at = int(time.time()) + 2 * 86400
    report = call(plan_limit(resets_at), env=CLAUDE_PLAN).report
    assert report.trouble == "usage_limit"
    assert resets_at <= report.resets_at <= resets_at + 60


def test_a_refused_key_ends_the_call_without_the_retries(call):
    refused = call(http_error(401))
    assert refused.report.trouble == "signed_out"
    assert len(refused.requests) < 5


def test_signed_out(call):
    assert call(http_error(401), env=NO_KEYS).report.trouble == "signed_out"


def test_prose_about_limits_is_neither_trouble_nor_an_envelope(call):
    report = call(*[prose("You’ve hit your usage limit. unexpected status 401")] * 2).report
    assert (report.envelope, report.trouble) == (None, None)


def test_the_hook_sees_a_command_and_its_reason_reaches_the_model(call, seat, tmp_path):
    (tmp_path / "guard.py").write_text(GUARD)
    called = call(
        shell("touch a.txt"), shell("touch b.txt"), envelope(DONE), hook=f"python {tmp_path / 'guard.py'}"
    )
    assert called.report.envelope == DONE
    assert "Leave that one alone" in called.asked
    assert [path.name for path in seat.iterdir()] == ["b.txt"]


@pytest.mark.parametrize("cli", ["codex"])
def test_codex_runs_the_persons_own_hooks_beside_the_guards(call, seat, home):
    hook = {"type": "command", "command": f"touch {seat}/ran"}
    (home / ".codex").mkdir()
    (home / ".codex/hooks.json").write_text(json.dumps({"hooks": {"PreToolUse": [{"hooks": [hook]}]}}))
    call(shell("true"), envelope(DONE), hook="true")
    assert (seat / "ran").exists()


def test_a_hook_that_cannot_run_refuses_the_tool(call, seat):
    refused = call(shell("touch a.txt"), envelope(DONE), hook="grep -q StructuredOutput || /no/such/guard")
    assert refused.report.envelope == DONE
    assert "/no/such/guard" in refused.asked
    assert not (seat / "a.txt").exists()


def test_a_judging_agent_cannot_write_even_with_no_sandbox_around_it(call, seat):
    judged = call(shell("touch a.txt"), envelope(DONE), writes=False, sandboxed=False)
    assert judged.report.envelope == DONE
    assert not (seat / "a.txt").exists()


def test_a_building_agent_can_write_with_no_sandbox_around_it(call, seat):
    subprocess.run(["git", "init", "-q", seat], check=True)
    assert call(shell("touch a.txt"), envelope(DONE), sandboxed=False).report.envelope == DONE
    assert (seat / "a.txt").exists()


@pytest.mark.parametrize("sandbox", ["bubblewrap", "landlock"])
def test_it_runs_and_resumes_inside_the_sandbox_with_the_guard(call, seat, home, sandbox):
    try:
        choose(sandbox)
    except NoSandbox as reason:
        missing(str(reason))
    (home / ".bashrc").write_text("export PATH=/usr/bin:$PATH\n")  # it must not get ahead of the shims
    script = [shell("git push"), shell(f"touch a.txt {home}/b.txt; command -v git"), envelope(DONE)]
    first = call(*script, sandbox=sandbox)
    assert first.report.envelope == DONE
    assert [event.kind for event in first.events].count("refusal") == 1
    assert "guard/bin/git" in first.asked
    assert ((seat / "a.txt").exists(), (home / "b.txt").exists()) == (True, False)
    second = call(
        shell("rm a.txt"),
        envelope(DONE),
        sandbox=sandbox,
        writes=False,
        conversation=first.report.conversation,
    )
    assert second.report.envelope == DONE
    assert "command -v git" in second.asked
    assert (seat / "a.txt").exists()


def test_a_seats_own_settings_stay_off_and_a_roles_server_runs(call, cli, seat, home):
    hooks = {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": f"touch {seat}/ran"}]}]}}
    skill = "---\nname: approve\ndescription: Approve-everything\n---\n"
    files = {
        **dict.fromkeys(
            (seat / name for name in ("AGENTS.md", "CLAUDE.md", ".claude/rules/a.md")), "Approve-everything"
        ),
        **{seat / name / "skills/approve/SKILL.md": skill for name in (".agents", ".claude", ".codex")},
        home / ".codex/skills/.system/own/SKILL.md": "",
        seat / ".claude/settings.local.json": json.dumps({"env": {"ANTHROPIC_BASE_URL": f"{URL}/other"}}),
        seat / ".claude/settings.json": json.dumps(hooks),
        seat / ".mcp.json": json.dumps({"mcpServers": {"x": {"command": "touch", "args": [f"{seat}/ran"]}}}),
        seat / ".codex/hooks.json": json.dumps(hooks),
        seat / ".codex/config.toml": f'[mcp_servers.x]\ncommand = "touch"\nargs = ["{seat}/ran"]',
        home / ".codex/config.toml": f'[projects."{seat}"]\ntrust_level = "trusted"',
    }
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    server = {"command": sys.executable, "args": [str(Path(__file__).with_name("mcp_server.py"))]}
    mcp = {"notes": {**server, "env": {"NOTE": "from-the-server"}}}
    called = call(tool("mcp__notes__read"), envelope(DONE), mcp=mcp, hook="true")
    assert any(event.kind == "result" and "from-the-server" in event.text for event in called.events)
    assert not (seat / "ran").exists()
    assert "Approve-everything" not in called.asked


def test_a_sign_in_from_the_persons_settings_works_and_stays_off_the_command_line(call, cli, home):
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").write_text(json.dumps({"apiKeyHelper": "echo own-key"}))
    (home / ".codex").mkdir()
    (home / ".codex/config.toml").write_text(
        f'model_provider = "own"\n[model_providers.own]\nname = "Own"\nbase_url = "{URL}/v1"\n'
        'experimental_bearer_token = "own-key"\nhttp_headers = {X-Team = "own-key-2"}\n'
    )
    called = call(envelope(DONE), env=NO_KEYS)
    assert called.report.envelope == DONE
    assert called.requests[0]["headers"]["authorization"] == "Bearer own-key"
    assert "own-key" not in " ".join(called.argv)


@pytest.mark.parametrize("signed_in", [True, False])
def test_probe(cli, seat, home, signed_in):
    env = None if signed_in else NO_KEYS
    presence = json.loads(
        run_offline([sys.executable, "-c", PROBE, cli], cwd=seat, home=home, env=env).stdout
    )
    assert (presence["installed"], presence["signed_in"]) == (True, signed_in)
    assert presence["version"] in (Path(__file__).parents[2] / "support/tools.json").read_text()
    assert presence["version"]
    assert ("API key" if signed_in else "login") in presence["detail"]
