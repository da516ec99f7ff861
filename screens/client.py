"""What every screen shares: the board as last read, the commands on their way, and the app around it."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from alf_tui.store import commands, history, previews, signals
from alf_tui.store.board import BoardReader, Row
from alf_tui.store.database import Store
from screens.actions import Keymap
lazy from alf_tui.store.tasks import TaskRow

Tasks = tuple[Sequence["TaskRow"], Sequence[str]]  # and what keeps any of them from running
_READING_SPEED = 15  # characters a second


class Node(NamedTuple):
    """A ticket of a plan or a target, as the readiness gate sees it."""

    id: str
    title: str
    blocked_by: Sequence[str]
    done: bool
    problems: Sequence[str]


class Preview(NamedTuple):
    target: str
    name: str
    tickets: Sequence[Node]
    is_plan: bool


class Survey(Protocol):
    @property
    def lines(self) -> Sequence[tuple[str, str]]: ...

    @property
    def problems(self) -> Sequence[str]: ...

    def write(self) -> None: ...


class Desk(Protocol):
    def open(self) -> Path: ...

    def hand_back(self) -> str: ...


class Factory(Protocol):
    """The parts that screens may not import. Each call is slow, and belongs in `Host.background`."""

    def survey(self) -> Survey: ...

    def targets(self) -> Sequence[str]: ...

    def preview(self, target: str) -> Preview: ...

    def desk(self, row: Row) -> Desk: ...

    def saved_work(self, key: str) -> str:
        """As a diff."""

    def tasks(self) -> Tasks: ...

    def find_pull(self, name: str) -> None:
        """Raises if the forge says that there is none."""

    def find_branch(self, name: str) -> None:
        """Raises if it cannot be adopted."""

    def find_preview(self) -> None:
        """Raises if none is configured."""

    def verify(self, key: str) -> str:
        """Ask for the Verifier on this row's target, and return its key. Raises if that cannot be."""


class Host(Protocol):
    """The app."""

    factory: Factory
    trouble: str | None  # why this terminal's engine is not running
    attached: bool  # another process holds the engine
    in_browser: bool  # so there is no terminal to lend to a shell or an editor

    @property
    def state(self) -> str:
        """Of the line, in a word for the header."""

    def go(self, screen: str, key: str = "", *place: int) -> None: ...

    def start_engine(self) -> None: ...

    def start_target(self, target: str, said: str) -> None: ...

    def leave(self, *, stop_workers: bool) -> None: ...

    def background[T](self, work: Callable[[], T], then: Callable[[T], None], holding: str = "") -> None:
        """Do the work in a thread. If it fails, the person is told and `then` is not called.

        With `holding`, that is said meanwhile and keys are dropped: they are meant for what comes next.
        """

    def in_terminal(self, argv: Sequence[str], folder: Path, greeting: str = "") -> bool:
        """Lend the terminal to a program. False, with the person told, if it could not be run."""


class Client:
    def __init__(self, store: Store, host: Host) -> None:
        self.store, self.host, self.project = store, host, store.project
        self.keymap: Keymap = {}
        self.complaints: list[str] = []  # about the person's preferences
        self.message: tuple[str, str] | None = None  # and its tone
        self._message_ends = 0.0
        self._reader = BoardReader(store)
        self.typed: dict[str, str] = {}  # by run: what was written for it, until the line has taken it
        self._sent: dict[int, str | None] = {}  # each unanswered signal's run
        self._begun: dict[str, str] = {}  # by run: what to add when telling of its end
        self._previewing: tuple[str, Row | None] | None = None  # a preview's key, and its row when asked for
        self.board = self._reader.glimpse()

    @property
    def expecting(self) -> bool:
        return bool(self._sent) and self.board.running

    @property
    def unchanged(self) -> bool:
        """Whether a look would find nothing new, given that the engine lives."""
        return not (self.message or self.board.live or self._reader.behind())

    def look(self) -> None:
        if time.monotonic() > self._message_ends:
            self.message = None
        for signal in list(self._sent):
            if receipt := signals.receipt(self.store, signal):
                key = self._sent.pop(signal)
                if receipt.refusal:
                    self.say(f"Refused: {receipt.refusal}", "error")
                else:
                    self.typed.pop(key or "", None)
        for key in list(self._begun):  # an ended one leaves the board, perhaps before it was ever seen
            for end in history.latest(self.store, key, "end", 1):
                self.say(f"{key}: {end.text}. {self._begun.pop(key)}")
        self.board = self._reader.read()
        if self._previewing and (row := self.board.by_key.get(self._previewing[0])):
            if address := previews.address(row):
                self.say(f"The preview of {row.card.base} is at {address}")
            elif row.reason and row != self._previewing[1]:
                self.say(f"{row.key}: {row.says}", "error")
            else:
                return
            self._previewing = None

    def say(self, text: str, tone: str = "success") -> None:
        self.message = text, tone
        self._message_ends = time.monotonic() + 2 + len(text) / _READING_SPEED

    def command(self, row: Row, name: str, said: str, **payload: object) -> None:
        if row.key in self._sent.values():
            self.say(f"The line has yet to take your last command for {row.key}.", "warning")
        else:
            self._expect(commands.command(self.store, row, name, **payload), row.key, said)

    def tell_engine(self, name: str, said: str, **payload: object) -> None:
        self._expect(commands.tell_engine(self.store, name, **payload), None, said)

    def begin(self, workflow: str, name: str, said: str, after: str = "", **data: object) -> None:
        self.follow(commands.begin(self.store, workflow, name, **data), said, after)

    def follow(self, key: str, said: str, after: str = "") -> None:
        """A run that has just been asked for. The person is told when it ends."""
        self._begun[key] = after
        self.promise(said)

    def preview(self, row: Row) -> None:
        key = previews.ask(self.store, self.board, row)
        self._previewing, self._begun[key] = (key, self.board.by_key.get(key)), ""
        self.promise(f"The preview of {row.key} is starting.")

    def _expect(self, signal: int, key: str | None, said: str) -> None:
        self._sent[signal] = key
        self.promise(said)

    def promise(self, said: str) -> None:
        """Tell of something that only an engine can do."""
        self.say(said if self.board.running else f"{said} It takes effect when the line runs.")
