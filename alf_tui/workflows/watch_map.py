"""Keeping the code map up with the base branch, so that no ticket has to wait for it."""

from alf_tui.engine.factory import Factory
from seats.text import one_line


class MapWatcher:
    def __init__(self, factory: Factory) -> None:
        self._factory = factory
        self._stamp: object = None
        self._tip = ""

    def __call__(self) -> list[str]:
        factory = self._factory
        stamp = factory.trunk, factory.repository.refs_stamp()
        if stamp != self._stamp:
            tip, self._stamp = factory.trunk.tip(), stamp
            if tip != self._tip:
                self._tip = tip
                factory.atlas.refresh(tip, wait=False)
        fault = factory.atlas.fault
        return [f"Agents are going without the code map: {one_line(fault)}"] if fault else []
