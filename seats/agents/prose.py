"""For a CLI with no flag for a schema and no codes for its errors: both have to go through words."""

import json
import re
import time
from typing import Any

from seats.agents.schema import Schema, resembles
from seats.jobs.spec import Trouble

_START = re.compile(r'\{\s*"')
_TRIES = 2000  # each failure costs a pass over the text
_STATUSES: dict[object, Trouble] = {401: "signed_out", 402: "billing", 429: "usage_limit"}
_BILLING = r"credit balance|insufficient[ _](quota|credits?|balance|funds)|out of credits?|payment required"
_WORDS: dict[Trouble, str] = {
    "signed_out": r"authentication[ _](required|failed|error)|unauthori[sz]ed|invalid_grant|no api key"
    r"|api key (is )?(not valid|expired|missing)|(invalid|incorrect) (x-)?api.key|token refresh failed",
    "usage_limit": r"(rate|usage)[ _]limit|too many requests|resource_exhausted|quota exceeded"
    r"|exhausted your (daily quota|capacity)",
}
_UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
_SPAN = r"(\d+(?:\.\d+)?) ?(d|h|m(?!s|illi)|s)[a-z]*,? ?"


def opening(schema: Schema) -> str:
    """What goes before the prompt. It also keeps a leading `/` from being taken for a command."""
    return (
        "End with the JSON report: your last message is one JSON object that fits this schema, and no more.\n"
        f"{json.dumps(schema, ensure_ascii=False, separators=(',', ':'))}\n\nYour task:\n\n"
    )


def envelope_in(message: str, schema: Schema) -> dict[str, Any] | None:
    """Models put fences and remarks around it, and those may hold other objects."""
    decoder, found, at = json.JSONDecoder(strict=False), [], 0
    for _ in range(_TRIES):
        if not (start := _START.search(message, at)):
            break
        try:
            value, at = decoder.raw_decode(message, start.start())
            found.append(value)
        except json.JSONDecodeError as error:
            at = max(error.pos, start.start() + 1)
        except ValueError, RecursionError:
            break
    fitting = [value for value in found if resembles(value, schema)] or found
    return fitting[-1] if fitting else None


def trouble_in(error: str, status: object = None) -> Trouble:
    """Only ever for a CLI's own error, and never for what a model or a tool says."""
    if re.search(_BILLING, error, re.IGNORECASE):  # which comes as a 400 or a 429 too
        return "billing"
    named = re.search(r"(?:^|: |HTTP |status |\()(4\d\d)\b", error, re.MULTILINE)
    worded = (trouble for trouble, words in _WORDS.items() if re.search(words, error, re.IGNORECASE))
    return _STATUSES.get(status) or _STATUSES.get(named and int(named[1])) or next(worded, "error")


def reset_in(error: str) -> float | None:
    """From `Your quota will reset after 2h3m4s` or `Try again in ~45 min`."""
    found = re.search(rf"(?:resets?|retry|try again) (?:in|after) ~?((?:{_SPAN})+)", error, re.IGNORECASE)
    if not found:
        return None
    return time.time() + sum(float(n) * _UNITS[unit] for n, unit in re.findall(_SPAN, found[1].lower()))
