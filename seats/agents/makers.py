"""Who made a model. That is an agent's vendor, whichever CLI or host runs it."""

import re

_FAMILIES = {
    "anthropic": "claude|opus|sonnet|haiku|fable",
    "openai": r"gpt|chatgpt|codex|o\d",
    "google": "gemini|gemma",
    "moonshot": "kimi",
    "xai": "grok",
    "deepseek": "deepseek",
    "alibaba": "qwen|qwq",
    "zai": "glm",
    "minimax": "minimax",
    "mistral": "mistral|mixtral|codestral|devstral|magistral",
    "meta": "llama",
    "nvidia": "nemotron",
}


def maker(model: str | None) -> str | None:
    """From a name such as `openrouter/anthropic/claude-opus-5` or `us.anthropic.claude-opus-5-v1:0`."""
    for part in reversed((model or "").casefold().split("/")):  # a host may be named after another maker
        found = [
            (match.start(), name)
            for name, family in _FAMILIES.items()
            if (match := re.search(rf"(?<![a-z\d])({family})(?![a-z])", part))
        ]
        if found:
            return min(found)[1]
    return None
