"""For a CLI that runs any provider's models, which it names `provider/model`."""

import os
import re
from collections.abc import Mapping
from typing import Any

from seats.agents.cli import by_key, by_subscription
from seats.agents.makers import maker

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


def provider_of(model: str | None) -> str:
    return (model or "").partition("/")[0]


def keys(provider: str) -> dict[str, str]:
    """That provider's alone, since the agent's shell sees them."""
    prefixes = _PREFIXES.get(provider) or (re.sub(r"\W", "_", provider).upper(),)
    names = (f"{prefix}_{end}" for prefix in prefixes for end in ("API_KEY", "AUTH_TOKEN", "OAUTH_TOKEN"))
    return {name: os.environ[name] for name in names if os.environ.get(name)}


def billing(provider: str, stored: Mapping[str, Any]) -> str | None:
    """`stored` is the CLI's auth.json, which comes before the environment."""
    match stored.get(provider):
        case {"type": "oauth"}:
            return by_subscription(provider)
        case {"type": _}:
            return by_key(f"stored for {provider}")
    for name in sorted(keys(provider), key=lambda name: "OAUTH" not in name):
        return by_subscription(name) if "OAUTH" in name else by_key(name)
    return None


def usual_model(theirs: object, stored: Mapping[str, Any]) -> str:
    """The person's own choice, if its maker can be told."""
    if isinstance(theirs, str) and "/" in theirs and maker(theirs):
        return theirs
    provider = next((provider for provider in _MODELS if billing(provider, stored)), "anthropic")
    return f"{provider}/{_MODELS[provider]}"
