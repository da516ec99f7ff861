"""For a CLI that runs any provider's models, which it names `provider/model`."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

from seats.agents.cli import by_key, by_subscription
from seats.agents.makers import maker

KEY = ("API_KEY",)
KEY_OR_TOKEN = (*KEY, "AUTH_TOKEN", "OAUTH_TOKEN")
# What `init` pins for the first provider that has a sign-in.
_MODELS = {
    "anthropic": "claude-opus-5-5",
    "openai": "gpt-6.1-sol",
    "openai-codex": "gpt-6.1-sol",
    "google": "gemini-3.1-pro-preview",
    "github-copilot": "gpt-6.1-sol",
    "opencode": "claude-opus-5-5",
    "openrouter": "moonshotai/kimi-k2.7-code",
}
_PREFIXES = {
    "google": ("GEMINI", "GOOGLE_GENERATIVE_AI"),
    "moonshotai": ("MOONSHOT",),
    "kimi-coding": ("KIMI",),
    "kimi-for-coding": ("KIMI",),
    "opencode-go": ("OPENCODE",),
    "azure": ("AZURE", "AZURE_OPENAI"),
}


def qualified(model: str) -> bool:
    return re.fullmatch(r"[^/\s]+/\S.*", model) is not None


def provider_of(model: str | None) -> str:
    return (model or "").partition("/")[0]


def key_names(provider: str, kinds: Sequence[str] = KEY) -> list[str]:
    prefixes = _PREFIXES.get(provider) or (re.sub(r"[^A-Za-z0-9]", "_", provider).upper(),)
    return [f"{prefix}_{kind}" for prefix in prefixes for kind in kinds]


def _given(provider: str, kinds: Sequence[str]) -> dict[str, str]:
    return {name: os.environ[name] for name in key_names(provider, kinds) if os.environ.get(name)}


def keys(provider: str) -> dict[str, str]:
    """That provider's alone, since the agent's shell sees them.

    A key goes under each of its names, since the CLIs differ on which they read.
    """
    key = next(iter(_given(provider, KEY).values()), None)
    return (dict.fromkeys(key_names(provider), key) if key else {}) | _given(provider, KEY_OR_TOKEN)


def billing(provider: str, stored: Mapping[str, Any], kinds: Sequence[str]) -> str | None:
    """`stored` is the CLI's auth.json, which comes before the `kinds` of variable that it reads."""
    match stored.get(provider):
        case {"type": "oauth"}:
            return by_subscription(provider)
        case {"type": _}:
            return by_key(f"stored for {provider}")
    for name in sorted(_given(provider, kinds), key=lambda name: "OAUTH" not in name):
        return by_subscription(name) if "OAUTH" in name else by_key(name)
    return None


def usual_model(theirs: object, stored: Mapping[str, Any], kinds: Sequence[str]) -> str:
    """The person's own choice, if its maker can be told."""
    if isinstance(theirs, str) and qualified(theirs) and maker(theirs):
        return theirs
    provider = next((provider for provider in _MODELS if billing(provider, stored, kinds)), "anthropic")
    return f"{provider}/{_MODELS[provider]}"
