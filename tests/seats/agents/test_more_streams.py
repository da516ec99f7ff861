"""The protocol's reader, and what can be told without starting a CLI."""

import json
import subprocess
import sys
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from alf_tui.config.agents import AgentConfig
from seats.agents.acp.reader import AcpReader
from seats.agents.adapter import Request
from seats.agents.cli import settings_in
from seats.agents.prose import envelope_in, reset_in, trouble_in
from seats.agents.registry import ADAPTERS
from seats.sandbox.layout import layout
from seats.sandbox.policy import Policy
from tests.seats.agents.envelopes import DONE, Outcome
from tests.support.machine import FIXTURES

SCHEMA = Outcome.model_json_schema()
WROTE = {"status": "done", "summary": "Wrote hello.txt"}


def acp_reader(retries=""):
    return AcpReader(None, SCHEMA, "gemini-2.5-pro", retries)


def read(reader, lines):
    notes = [note for line in lines for note in reader.stdout(line) if note[1]]
    return reader.report(), notes


def captured(name):
    return (FIXTURES / "streams" / f"{name}.jsonl").read_text().splitlines()


def pinned(**entry):
    return AgentConfig(**entry).pinned("a")


@pytest.mark.parametrize(("name", "cost"), [("gemini-acp", 0.00375), ("opencode-acp", 0.00762)])
def test_a_captured_conversation(name, cost):
    report, notes = read(acp_reader(), captured(name))
    assert (report.envelope, report.cost_usd) == (WROTE, pytest.approx(cost))
    assert [(kind, text.strip()) for kind, text in notes] == [
        ("tool", "echo hi > hello.txt; cat hello.txt"),
        ("result", "hi"),
        ("message", json.dumps(WROTE)),
    ]


@pytest.mark.parametrize(
    "events",
    [
        [
            {
                "error": {
                    "code": -32603,
                    "message": "Internal error: Agent error",
                    "data": '429 {"type":"error"}',
                }
            }
        ],
        [{"failed": "Sorry.", "status": 429}, {"result": {"stopReason": "end_turn"}}],
    ],
    ids=["droid", "copilot"],
)
def test_a_usage_limit(events):
    assert read(acp_reader(), map(json.dumps, events))[0].trouble == "usage_limit"


def test_a_limit_that_passes_by_itself_does_not_end_the_call():
    reader = acp_reader(retries="error=(.*)")
    progress = json.dumps({"params": {"update": {"sessionUpdate": "agent_thought_chunk"}}})
    for _ in range(5):
        reader.stderr("error=Rate limit reached")
        reader.poll()
        read(reader, [progress])
    assert not reader.hopeless


@given(st.text(), st.text(), st.sampled_from([None, 2]))
def test_the_envelope_is_found_whatever_is_said_around_it(summary, remark, indent):
    report = {**DONE, "summary": summary}
    text = f'Like {{"a": 1}} or {{b\n```json\n{json.dumps(report, indent=indent)}\n```\n{remark} {{"c": 2}}'
    assert envelope_in(text, SCHEMA) == report


@pytest.mark.parametrize(
    "text", ["", "Done.", '{"status": "done", "summ', '{"a":' * 100_000, '{"' * 500_000], ids=len
)
def test_text_with_no_envelope(text):
    assert envelope_in(text, SCHEMA) is None


@pytest.mark.parametrize(
    ("error", "status", "trouble"),
    [
        ("API key not valid. Please pass a valid API key.", 400, "signed_out"),
        ("You have exhausted your daily quota on this model.", None, "usage_limit"),
        ("400 Your credit balance is too low", None, "billing"),
        ('429 {"code": "insufficient_quota"}', None, "billing"),
        ("400 The prompt has 401 images, in 429 messages", None, "error"),
    ],
)
def test_errors(error, status, trouble):
    assert trouble_in(error, status) == trouble


@pytest.mark.parametrize(
    ("error", "seconds"), [("Your quota will reset after 2h3m4s.", 7384), ("Try again in ~45 min.", 2700)]
)
def test_reset_times(error, seconds):
    before = time.time()
    assert before <= reset_in(error) - seconds <= time.time()


@pytest.mark.parametrize(
    ("cli", "model", "vendor"),
    [
        ("opencode", "anthropic/claude-opus-5", "anthropic"),
        ("opencode", "amazon-bedrock/us.anthropic.claude-opus-5-v1:0", "anthropic"),
        ("opencode", "ollama/qwen3-coder", "alibaba"),
        ("pi", "google-vertex/Claude-Sonnet-5", "anthropic"),
        ("pi", "openrouter/deepseek/deepseek-r1-distill-llama-70b", "deepseek"),
        ("pi", "openai-codex/o3", "openai"),
        ("copilot", "gemini-3.1-pro-preview", "google"),
        ("droid", "kimi-k3", "moonshot"),
        ("claude", "glm-5.3", "zai"),
        ("gemini", "pro", "google"),
    ],
)
def test_the_vendor_is_the_models_maker(cli, model, vendor):
    assert pinned(cli=cli, model=model).vendor == vendor


@pytest.mark.parametrize(("cli", "model"), [("copilot", "auto"), ("opencode", "opencode/big-pickle")])
def test_a_model_whose_maker_cannot_be_told_needs_a_vendor(cli, model):
    with pytest.raises(ValueError, match="name its `vendor`"):
        pinned(cli=cli, model=model)
    assert pinned(cli=cli, model=model, vendor="Acme").vendor == "acme"


def test_settings_as_people_write_them(tmp_path):
    (tmp_path / "a.jsonc").write_text(
        '\ufeff// mine\r\n{"url": "http://a/*b*/,}", /* c */ "d": [1,], // e\n}'
    )
    assert settings_in(tmp_path / "a.jsonc") == {"url": "http://a/*b*/,}", "d": [1]}


def launch(cli, tmp_path, **entry):
    return ADAPTERS[cli].launch(pinned(cli=cli, **entry), Request(SCHEMA, tmp_path / "in", True, True))


@pytest.mark.parametrize("cli", ["gemini", "opencode", "pi", "droid", "copilot", "kimi"])
def test_a_job_gets_no_other_key_and_no_other_job_sees_its_folder(cli, tmp_path, monkeypatch):
    for name in ("GH_TOKEN", "GITHUB_TOKEN", "COPILOT_GITHUB_TOKEN", "AWS_SECRET_ACCESS_KEY", "XAI_API_KEY"):
        monkeypatch.setenv(name, "gho_not-for-a-job")
    launched = launch(cli, tmp_path)
    assert "gho_not-for-a-job" not in launched.env.values()
    [folder] = launched.writable
    places = (
        str(tmp_path / "seat"),
        True,
        str(tmp_path / "own"),
        str(tmp_path / "c/.git"),
        str(tmp_path / "c"),
    )
    assert layout(Policy(*places)).access(folder) == "hidden"
    table = layout(Policy(*places, writable=launched.writable, protected=launched.protected))
    assert table.access(folder) == "write" and table.protected[1:]


def test_a_seats_dotenv_cannot_give_gemini_its_key(tmp_path, home):
    (home / ".gemini").mkdir()
    (home / ".gemini/.env").write_text('export GEMINI_API_KEY="own"\r\n# GEMINI_API_KEY=old\n')
    env = launch("gemini", tmp_path).env
    assert (env["GEMINI_API_KEY"], env["GOOGLE_API_KEY"]) == ("own", "")


def test_only_the_bridge_loads_the_sdk():
    script = """
import sys, alf_tui.config.schema
assert not [name for name in sys.modules if name.startswith(("seats.agents.acp", "seats.agents.pi"))]
from seats.agents.registry import ADAPTERS
assert all(ADAPTERS.values()) and "acp" not in sys.modules
"""
    subprocess.run([sys.executable, "-I", "-c", script], check=True)
