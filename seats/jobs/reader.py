"""The seam between the supervisor and an adapter's knowledge of one CLI's output."""

import json
from collections.abc import Iterable
from importlib import import_module
from typing import Any, Literal

from seats.jobs.spec import Kind, Report

Note = tuple[Kind | Literal["output"], str]  # for the transcript; all but `output` is an Event too


class Reader:
    """Reads one call's output, inside its supervisor, which holds the attributes against the caps."""

    opening = ""  # goes before the prompt
    turns = 0
    cost_usd: float | None = None  # of this call so far
    result_at: float | None = None  # when, by `time.monotonic`, the agent seemed to have finished
    hopeless = False  # the CLI is retrying what cannot succeed

    @classmethod
    def described(cls, **options: Any) -> dict[str, Any]:
        """The JSON from which `make_reader` makes `cls(**options)` in another process."""
        return {"module": cls.__module__, "class": cls.__name__, "options": options}

    def stdout(self, line: str) -> Iterable[Note]:
        raise NotImplementedError

    def stderr(self, line: str) -> Iterable[Note]:
        return [("output", line)]

    def poll(self) -> None:
        """Look at what the CLI keeps elsewhere. Called a few times a second, and before `report`."""

    def report(self) -> Report:
        raise NotImplementedError


def make_reader(description: dict[str, Any]) -> Reader:
    kind: type[Reader] = getattr(import_module(description["module"]), description["class"])
    return kind(**description["options"])


def json_object(text: str) -> dict[str, Any] | None:
    text = text.lstrip("\ufeff \t\r\n")
    if not text.startswith("{"):
        return None
    try:
        found: dict[str, Any] = json.loads(text)
    except ValueError, RecursionError:
        return None
    return found


def amount(value: object) -> float | None:
    """`value` if it is a finite number that is not negative."""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return float(value) if 0 <= value < 2**53 else None
