"""Keeping the endpoint up while the engine is, and filing what has come in."""

import threading
from collections.abc import Iterator

from alf_tui.errors import UsageError
from alf_tui.workflows.intake.filing import Clerk
from alf_tui.workflows.intake.spool import Spool
lazy from alf_tui.engine.factory import Factory
lazy from alf_tui.workflows.intake.endpoint import Endpoint


class ReportWatcher:
    def __init__(self, factory: Factory) -> None:
        self._factory, self._spool = factory, Spool(factory.store)
        self._clerk: Clerk | None = None
        self._lock, self._closed = threading.RLock(), False
        self._listening: tuple[tuple[str, int], Endpoint] | None = None

    def __call__(self) -> Iterator[str | Exception]:
        factory = self._factory
        try:
            self._listen(factory.config.intake.host, factory.config.intake.port)
        except UsageError as error:
            yield f"The intake endpoint is down. {error}"
        if self._spool.keys():
            if not self._clerk or self._clerk.inbox is not factory.inbox:  # a new configuration has a new one
                self._clerk = Clerk(factory.store, factory.config, factory.inbox)
            yield from self._clerk.catch_up()

    def close(self) -> None:
        with self._lock:
            self._listen("", None)
            self._closed = True

    def _listen(self, host: str, port: int | None) -> None:
        with self._lock:
            if self._listening and self._listening[0] != (host, port):
                self._listening[1].close()
                self._listening = None
            if port and not (self._listening or self._closed):
                self._listening = (host, port), Endpoint(host, port, self._spool)
