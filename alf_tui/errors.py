"""Exit codes, and the one error that is the person's to mend."""

from collections.abc import Iterable
from enum import IntEnum
lazy from difflib import get_close_matches


class Exit(IntEnum):
    DONE = 0
    FAILED = 1
    USAGE = 2
    NEEDS_PERSON = 3
    INTERRUPTED = 130


class UsageError(Exception):
    """Bad usage, configuration or repository. The message names the cause and the remedy."""


class EngineRunning(UsageError):
    """Another process holds this repository's engine. A terminal can attach to it through the store."""


class LineStopped(Exception):
    """The machine, not the person, has stopped the line. The message says why."""


class Delayed(Exception):
    """A forge cannot answer now: a rate limit, a 5xx, no network or a lapsed sign-in. Ask at `until`."""

    def __init__(self, text: str, until: float) -> None:
        super().__init__(text)
        self.until = until


class SignedOut(Delayed):
    """Work under way waits for the person to sign in again. A target that they have just named does not."""


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence to add to a message, or nothing if no known word is near."""
    return "".join(f" Did you mean {each}?" for each in get_close_matches(word, list(known), 1))
