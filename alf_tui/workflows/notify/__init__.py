"""Notices to a phone or a chat, through apprise."""

import os
import subprocess
import sys
from pathlib import Path

from alf_tui.store import notices
from alf_tui.store.board import BoardReader
from alf_tui.store.database import Store
from alf_tui.store.facts import Facts

VARIABLE = "ALF_NOTIFY"  # an address holds its password, so it has no place in the configuration
_SENDER = Path(__file__).with_name("sender.py")


class Notifier:
    """A watcher. Any number of processes may have one, and each notice is sent by the first to see it."""

    def __init__(self, store: Store) -> None:
        self._store, self._sent, self._reader = store, Facts(store, "notice"), BoardReader(store)
        self._failed = store.project.state / "notice-failed"  # a sender may outlive whoever started it
        self._board: object = None
        self._senders: list[subprocess.Popen[bytes]] = []

    def __call__(self) -> list[str]:
        if not os.environ.get(VARIABLE):
            return []
        self._senders = [each for each in self._senders if each.poll() is None]
        if self._board is not (board := self._reader.read()):
            self._board = board
            with self._store.transaction():
                new = {name: text for name, text in notices.due(board).items() if not self._sent.get(name)}
                for name in new:
                    self._sent.set(name, True)
            self._senders += map(self._send, notices.messages(new.values()))
        return [
            f"The last notice was not delivered. Check the addresses in ${VARIABLE}."
        ] * self._failed.exists()

    def close(self) -> None:
        """The last thing that happened may be the one to tell of."""
        self()

    def _send(self, text: str) -> subprocess.Popen[bytes]:
        """In a process of its own, which a slow receiver holds up in place of the line."""
        title, null = f"alf-tui: {self._store.project.checkout.name}", subprocess.DEVNULL
        command = [sys.executable, "-I", str(_SENDER), title, text, str(self._failed)]
        return subprocess.Popen(command, stdin=null, stdout=null, stderr=null, start_new_session=True)
