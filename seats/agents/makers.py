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
MAKERS = tuple(_FAMILIES)
_ALSO = {"zhipu": "zai", "googledeepmind": "google", "deepmind": "google", "facebook": "meta"}


def company(name: str) -> str | None:
    """The maker that a person means by `Open AI`, `x-ai` or `moonshotai`."""
    word = re.sub(r"[\W_]", "", name.casefold())
    found = (_ALSO.get(each, each) for each in (word, word.removesuffix("ai")))
    return next((each for each in found if each in MAKERS), None)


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
