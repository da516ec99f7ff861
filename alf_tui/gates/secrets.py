"""Private keys and well-known tokens: keeping them out of a draft, and out of what the line writes."""

import re
from collections.abc import Collection, Iterator, Sequence

from alf_tui.gates.diff import FileChange
from seats.text import one_line

# Each starts with a literal, which keeps a search through megabytes quick.
_SHAPES = {
    "an AWS access key": r"A[KS]IA[A-Z2-7]{16}(?![\w+/])",
    "an AWS secret key": r"(?:secret_access_key|SECRET_ACCESS_KEY)[\"' ]{0,3}[:=]"
    r"[\"' ]{0,3}[\w/+]{40}(?![\w/+])",
    "a GitHub token": r"g(?:h[pousr]_[A-Za-z0-9]{36,}|ithub_pat_\w{60,})",
    "a GitLab token": r"glpat-[\w-]{20,}",
    "an Anthropic key": r"sk-ant-[a-z]{2,8}\d\d-[\w-]{40,}",
    "an OpenAI key": r"sk-(?:(?:proj|svcacct|admin)-[\w-]{40,}|[A-Za-z0-9]{48}\b)",
    "a Slack token": r"xox[abeprs]-\d{8,}-[A-Za-z0-9-]{20,}",
    "a Slack webhook": r"hooks\.slack\.com/services/T\w{8,12}/B\w{8,12}/\w{24}",
    "a Stripe live key": r"[sr]k_live_[A-Za-z0-9]{24,}",
    "a Google API key": r"AIza[\w-]{35}(?![\w+/-])",
    "a Google OAuth secret": r"GOCSPX-[\w-]{28}",
    "an npm token": r"npm_[A-Za-z0-9]{36}\b",
    "a PyPI token": r"pypi-AgE[\w-]{50,}",
    "a Hugging Face token": r"hf_[A-Za-z0-9]{34}\b",
    "a SendGrid key": r"SG\.[\w-]{22}\.[\w-]{43}",
}
_TOKENS = {kind: re.compile(shape, re.ASCII) for kind, shape in _SHAPES.items()}
_PLACEHOLDER = re.compile(
    r"example|placeholder|redacted|dummy|sample|changeme|your[_-]|fake[_-]|[_-]fake|1234567|abcdefg|(\w)\1{7}",
    re.I,
)
_KEY_START = re.compile(r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----")
_KEY_BODY = re.compile(r"(?:(?!-----).){0,200}?[A-Za-z0-9+/]{40}", re.S)
# Up to its last line, or for a key that was cut short, as far as its rows go.
_KEY_REST = re.compile(
    r"(?:(?!-----).){0,20000}+-----END [A-Z0-9 ]{0,40}-----|(?:.{0,200}?[A-Za-z0-9+/=]{40,}+)++", re.S
)


def secrets(changes: Sequence[FileChange]) -> str | None:
    """A message for the Developer that says where each added secret is, and never what it is."""
    before = "\n".join(line.text for change in changes for line in change.removed)
    places: list[str] = []
    for change in changes:
        text = "\n".join(line.text for line in change.added)
        for start, end, kind in sorted(_find(text)):
            # One that only moved, or shares a line with an edit, is in the history already.
            if len(places) < 10 and text[start:end] not in before:
                number = change.added[text.count("\n", 0, start)].number
                places.append(f"{one_line(redact(change.path))}:{number} ({kind})")
    if not places:
        return None
    return (
        f"The change adds what looks like a secret: {', '.join(places)}. Remove it and read the value from "
        "the environment. In a test, generate it at run time or use a placeholder with EXAMPLE in it."
    )


def values_in(settings: str) -> set[str]:
    """The secret values of a file such as `.env`, by their names or their place in an address."""
    named = re.findall(
        r"(?im)^[^=:\n]{0,80}(?:key|secret|token|passw|credential)[\w\"' ]{0,40}[=:][ \t\"']*([^\s\"']{8,})",
        settings,
    )
    return {
        value
        for value in (*named, *re.findall(r"://[^\s:/@]{0,80}:([^\s@]{8,200})@", settings))
        if not _is_placeholder(value)
    }


def leaked(changes: Sequence[FileChange], values: Collection[str]) -> list[tuple[str, str]]:
    """Each of the person's own secrets that the change adds, and where."""
    lines = ((change.path, line) for change in changes for line in change.added) if values else ()
    return [
        (value, f"{one_line(path)}:{line.number}")
        for path, line in lines
        for value in values
        if value in line.text
    ]


def redact(text: str) -> str:
    parts, at = [], 0
    for start, end, _ in sorted(_find(text)):
        if start >= at:
            parts += [text[at:start], "[redacted]"]
        at = max(at, end)
    return "".join(parts) + text[at:]


def _find(text: str) -> Iterator[tuple[int, int, str]]:
    for kind, shape in _TOKENS.items():
        for found in shape.finditer(text):
            if _starts_a_word(text, found.start()) and not _is_placeholder(found[0]):
                yield found.start(), found.end(), kind
    for found in _KEY_START.finditer(text):
        body = _KEY_BODY.match(text, found.end())
        if body and len(set(body[0][-40:])) > 5 and (rest := _KEY_REST.match(text, found.end())):
            yield found.start(), rest.end(), "a private key"


def _starts_a_word(text: str, at: int) -> bool:
    """Not in the middle of a hash or of base64. An escape such as `\\n`, `%3D` or a colour is no word."""
    before = text[max(0, at - 12) : at]
    return not re.search(r"[A-Za-z0-9]\Z", before) or bool(re.search(r"(?:\\\w|%\w\w|\[[\d;]*m)\Z", before))


def _is_placeholder(token: str) -> bool:
    return bool(_PLACEHOLDER.search(token)) or len(set(token[-16:])) < 6
