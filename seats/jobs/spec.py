"""What a job is asked to do, and what comes of it."""

from dataclasses import dataclass, field
from typing import Any, Literal

# `stopped` is at the engine's wish; `lost` is a supervisor that went without writing an exit.
# `output` is the cap on what a job may print; `disk` is a log that could not be written.
Ending = Literal["exited", "timeout", "silent", "turns", "money", "stopped", "lost", "output", "disk"]

# Known from the CLI's own error events, never from what the model says.
Trouble = Literal["signed_out", "billing", "usage_limit", "conversation_lost", "turns", "money", "error"]

Kind = Literal["message", "tool", "result", "refusal", "cost", "notice"]


@dataclass(frozen=True)
class Caps:
    timeout: float | None = None  # seconds awake
    silence: float | None = None  # seconds awake without output
    max_turns: int | None = None
    max_usd: float | None = None
    max_output: int = 2 << 30  # bytes of stdout and stderr together


@dataclass(frozen=True)
class JobSpec:
    argv: list[str]
    cwd: str
    env: dict[str, str]  # the whole environment; it may hold keys, so it is never left on disk
    stdin: str = ""
    caps: Caps = field(default_factory=Caps)
    reader: dict[str, Any] | None = None  # from an adapter's `Launch`; None for plain output
    refusals: str | None = None  # a file to which the guard appends one line a refusal


@dataclass(frozen=True)
class Event:
    """One thing an agent did, short enough for the store."""

    at: float
    kind: Kind
    text: str
    cost_usd: float | None = None  # of a `cost` event: this job's so far


@dataclass(frozen=True)
class Report:
    """What an agent's output came to."""

    envelope: dict[str, Any] | None = None  # not yet validated
    conversation: dict[str, Any] | None = None  # hand it back in a `Request` to go on from here
    cost_usd: float | None = None  # of this job alone; None is unknown, not free
    trouble: Trouble | None = None
    detail: str = ""
    resets_at: float | None = None


@dataclass(frozen=True)
class Exit:
    ending: Ending
    code: int | None
    started: float
    ended: float
    report: Report | None = None  # for a job with a reader

    @property
    def ok(self) -> bool:
        return self.ending == "exited" and self.code == 0
