"""Notices to a phone or a chat, through apprise."""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from alf_tui.engine.factory import Factory
from alf_tui.store import notices
from alf_tui.store.board import BoardReader

VARIABLE = "ALF_NOTIFY"  # an address holds its password, so it has no place in the configuration
_SENDER = Path(__file__).with_name("sender.py")


class NoticeWatcher:
    def __init__(self, factory: Factory) -> None:
        self._factory, self._sent = factory, factory.facts("notice")
        self._reader = BoardReader(factory.store)
        self._board: object = None
        self._senders: list[subprocess.Popen[bytes]] = []
        self._failed = False

    def __call__(self) -> Iterator[str]:
        if os.environ.get(VARIABLE):
            self._tell()
        for sender in [each for each in self._senders if each.poll() is not None]:
            self._senders.remove(sender)
            self._failed = sender.returncode != 0
        if self._failed:
            yield f"The last notice was not delivered. Check the addresses in ${VARIABLE}."

    def close(self) -> None:
        """The last thing that happened may be the one to tell of."""
        list(self())

    def _tell(self) -> None:
        if self._board is (board := self._reader.read()):
            return
        self._board = board
        new = {name: text for name, text in notices.due(board).items() if not self._sent.get(name)}
        with self._factory.store.transaction():
            for name in new:
                self._sent.set(name, True)
        # In a process of its own, which a slow receiver holds up in place of the line, and which outlives it.
        for text in notices.messages(new.values()):
            command = [
                sys.executable,
                "-I",
                str(_SENDER),
                f"alf-tui: {self._factory.project.checkout.name}",
                text,
            ]
            null = subprocess.DEVNULL
            self._senders.append(
                subprocess.Popen(command, stdin=null, stdout=null, stderr=null, start_new_session=True)
            )
