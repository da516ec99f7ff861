"""The built-in workflows. Each module is read as a file of the person's own is."""

from collections.abc import Callable, Sequence
from importlib import import_module
from types import ModuleType

from alf_tui.engine.factory import Factory
from alf_tui.engine.watching import Watcher
from alf_tui.engine.workflow import Workflow

_NAMES = (
    "ticket",
    "approval",
    "request",
    "repair",
    "review",
    "guardian",
    "guardian.question",
    "tasks.explore",
    "tasks.implement",
    "tasks.rework",
    "tasks.ratchet",
    "tasks.fix",
    "tasks.architecture",
    "verify",
    "verify.faults",
    "preview",
    "retro",
    "intake",
    "runner",
)


def defined_in(module: ModuleType, others: Sequence[Workflow]) -> list[Workflow]:
    """Each once, and none of the `others`, which it may have imported."""
    found = {id(each): each for each in vars(module).values() if isinstance(each, Workflow)}
    return [each for each in found.values() if not any(each is other for other in others)]


WORKFLOWS: list[Workflow] = []
WATCHERS: list[Callable[[Factory], Watcher]] = []  # from each module that has its own `WATCHERS`
for _module in (import_module(f"alf_tui.workflows.{name}") for name in _NAMES):
    WORKFLOWS += defined_in(_module, WORKFLOWS)
    WATCHERS += getattr(_module, "WATCHERS", ())
