"""The pinned OpenCode and Kimi, with no more of a sign-in than a new machine or a runner has."""

import json
import subprocess

import pytest

from tests.seats.agents.calling import caller
from tests.seats.agents.envelopes import DONE
from tests.support.model_server import envelope, http_error
from tests.support.offline import NO_KEYS, SONNET, URL

pytestmark = pytest.mark.real


@pytest.fixture
def call(home, tmp_path, tmp_path_factory):
    subprocess.run(["git", "init", "-q", tmp_path / "seat"], check=True)
    return lambda cli, *script, **more: caller(cli, tmp_path / "seat", home, tmp_path_factory)(
        *script, **more
    )


def settle_opencode(home, **settings):
    (home / ".config/opencode").mkdir(parents=True)
    settings["$schema"] = "https://opencode.ai/config.json"
    (home / ".config/opencode/opencode.json").write_text(json.dumps(settings))


def test_opencode_with_no_provider_is_signed_out(call, home):
    settle_opencode(home)
    report = call("opencode", env=NO_KEYS).report
    assert (report.trouble, report.cost_usd) == ("signed_out", 0)


def test_a_slip_in_a_models_name_is_not_taken_for_that(call):
    report = call("opencode", model="anthropic/claude-sonet-4-6").report
    assert report.trouble == "error"
    assert "no model `anthropic/claude-sonet-4-6`" in report.detail and SONNET in report.detail


def test_opencode_sends_a_gemini_key(call, home):
    settle_opencode(home, provider={"google": {"options": {"baseURL": f"{URL}/opencode/v1"}}})
    model, env = "google/gemini-3.1-pro-preview", {"GEMINI_API_KEY": "dummy-gemini-key"}
    called = call("opencode", http_error(401), model=model, env=env)
    assert "dummy-gemini-key" in called.requests[0]["headers"].values()


def test_kimi_needs_only_its_key_and_address(call):
    env = {"KIMI_MODEL_NAME": None}
    called = call("kimi", envelope(DONE), model="kimi-code/kimi-for-coding", env=env)
    assert (called.report.envelope, called.requests[0]["body"]["model"]) == (DONE, "kimi-for-coding")
