"""The gates that judge a ticket's commit by its diff alone."""

from collections.abc import Callable, Sequence
from pkgutil import resolve_name

from alf_tui.gates.diff import FileChange

DiffGate = Callable[[Sequence[FileChange]], str | None]  # a complaint for the Developer, or None

_PLACES = (
    "secrets:secrets",
    "limits:conflict_markers",
    "limits:copy_paste",
)
GATES: list[DiffGate] = [resolve_name(f"alf_tui.gates.{place}") for place in _PLACES]
