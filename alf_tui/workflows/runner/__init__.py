"""The line on a runner. See docs/actions.md. A laptop imports no more of it than this."""

from functools import partial

from alf_tui.engine import claims
from alf_tui.engine.factory import Factory
from alf_tui.engine.watching import Watcher
lazy from alf_tui.workflows.runner.shift import ShiftWatcher


def _shift(factory: Factory) -> Watcher:
    if not claims.on_runner(factory):
        return tuple
    return ShiftWatcher(factory)


def _claims(factory: Factory) -> Watcher:
    return partial(claims.release_ended, factory)


WATCHERS = (_shift, _claims)
