"""An agent's model, vendor, key and price, from what people type and keep in their own settings."""

import json

import pytest

from alf_tui.config.agents import AgentConfig
from seats.agents.adapter import Request
from seats.agents.registry import ADAPTERS

CLAUDE = "anthropic/claude-sonnet-4-6"


def pinned(**entry):
    return AgentConfig(**entry).pinned("a")


@pytest.mark.parametrize(
    ("typed", "model", "vendor"),
    [
        ("claude", CLAUDE, "anthropic"),
        ("Claude Code", CLAUDE, "anthropic"),
        ("gpt", "openai/o3", "openai"),
        ("gemini", "own/best", "google"),
        ("Open AI", "own/best", "openai"),
        ("Z.ai", CLAUDE, "zai"),
        ("moonshotai", "own/best", "moonshot"),
    ],
)
def test_a_vendor_is_one_vendor_under_any_name(typed, model, vendor):
    assert pinned(cli="pi", model=model, vendor=typed).vendor == vendor


@pytest.mark.parametrize("typed", ["gpt", "gemini", "openrouter", "antropic"])
def test_only_a_makers_name_overrules_the_model(typed):
    with pytest.raises(ValueError, match="is made by anthropic"):
        pinned(cli="pi", model=CLAUDE, vendor=typed)


@pytest.mark.parametrize(
    ("cli", "model", "file", "settings"),
    [
        ("claude", "opus", ".claude/settings.json", {"env": {"ANTHROPIC_DEFAULT_OPUS_MODEL": "glm-4.6"}}),
        (
            "droid",
            "custom:opus",
            ".factory/settings.json",
            {"customModels": [{"id": "custom:opus", "model": "glm-4.6"}]},
        ),
        ("kimi", "b", ".kimi-code/config.toml", '[models.b]\nmodel = "glm-4.6"\n'),
        (
            "opencode",
            "own/opus",
            ".config/opencode/opencode.json",
            {"provider": {"own": {"models": {"opus": {"id": "glm-4.6"}}}}},
        ),
    ],
)
def test_the_vendor_follows_an_alias_in_the_persons_settings(cli, model, file, settings, home):
    (home / file).parent.mkdir(parents=True, exist_ok=True)
    (home / file).write_text(settings if isinstance(settings, str) else json.dumps(settings))
    assert pinned(cli=cli, model=model).vendor == "zai"


def test_the_vendor_follows_an_alias_in_the_environment(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_DEFAULT_OPUS_MODEL", "glm-4.6")
    vendors = [pinned(cli="claude", model=model).vendor for model in (None, "opus[1m]", "sonnet")]
    assert vendors == ["zai", "zai", "anthropic"]


@pytest.mark.parametrize("cli", ["opencode", "pi"])
@pytest.mark.parametrize("model", ["claude-sonnet-4-6", "sonnet", "best", "anthropic/", "/opus"])
def test_a_model_without_its_provider_is_refused(cli, model):
    with pytest.raises(ValueError, match="write `provider/model`"):
        pinned(cli=cli, model=model)


@pytest.mark.parametrize(
    ("cli", "given", "read"),
    [
        ("opencode", "GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY"),
        ("pi", "GOOGLE_GENERATIVE_AI_API_KEY", "GEMINI_API_KEY"),
    ],
)
def test_a_key_arrives_under_the_name_that_the_cli_reads(cli, given, read, monkeypatch, tmp_path):
    monkeypatch.setenv(given, "dummy")
    assert ADAPTERS[cli].launch(pinned(cli=cli), Request({}, tmp_path, True, True)).env[read] == "dummy"


def test_a_token_does_not_sign_opencode_in(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_OAUTH_TOKEN", "dummy")
    signed_in = [ADAPTERS[cli].sign_in(pinned(cli=cli, model=CLAUDE))[0] for cli in ("opencode", "pi")]
    assert signed_in == [False, True]


@pytest.mark.parametrize("cli", ["claude", "codex", "gemini", "opencode", "pi", "droid", "copilot"])
def test_the_default_model_has_a_price(cli):
    assert ADAPTERS[cli].priced(ADAPTERS[cli].model)


def test_doctor_says_where_max_usd_does_nothing(factory, monkeypatch):
    monkeypatch.setenv("KIMI_MODEL_API_KEY", "dummy")
    kimi = {"cli": "kimi", "command": ["true"]}
    factory.configure(agents={"builder": kimi, "judge": {**kimi, "model": "claude-sonnet-4-6"}})
    said = factory.alf("doctor").stdout
    assert "note  kimi-for-coding has no known price, so `max_usd` does not cap builder\n" in said
    assert "does not cap judge" not in said
