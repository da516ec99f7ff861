"""The Textual app: it hosts the screens, and runs the engine in a worker thread.

The engine and all else that is slow to import is imported in a thread, after the first paint.
"""

import asyncio
import gc
import os
import signal
import sqlite3
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from textual import events
from textual.app import App, SuspendNotSupported

from alf_tui.engine.options import Options
from alf_tui.errors import Delayed, EngineRunning, Exit, LineStopped, UsageError
from alf_tui.parts import Engine, Parts
from alf_tui.project import Project
from alf_tui.store import commands, notices
from alf_tui.store.board import Board
from alf_tui.store.database import Store
from screens import catalogue, preferences
from screens.actions import actions_of
from screens.board import BoardScreen
from screens.client import Client, Factory
from screens.dialog import Overlay
from screens.triage import RunView
from screens.view import TOP, View
from seats.text import printable
from widgets.canvas import Canvas

# The store is polled: often while something is happening, and seldom while nothing is.
_EXPECTING_SECONDS, _BUSY_SECONDS, _IDLE_SECONDS = 0.02, 0.1, 0.5
_STAYS_BUSY_SECONDS = 2
_TAKE_OVER_SECONDS = 1
_PLAIN = (UsageError, LineStopped, Delayed)  # no fault of the program's: their message says it all


class AlfApp(App[None], inherit_bindings=False):
    TITLE = "alf-tui"
    ENABLE_COMMAND_PALETTE = False  # the screens have their own, made from their actions
    in_browser = False

    def __init__(self, project: Project, options: Options, parts: Parts | None = None) -> None:
        # Textual's other way to obey NO_COLOR turns the terminal's own colours into black on black.
        super().__init__(ansi_color="NO_COLOR" in os.environ or None)
        self._options = replace(options, stay=True)
        self._parts = parts or Parts(project)
        self.factory: Factory = self._parts
        self.trouble: str | None = None
        self.attached = False
        self._configured = project.configured
        self.client = Client(Store(project), self)
        self._engine: Engine | None = None
        self._engine_busy = False  # its thread has been started and has not reported back
        self._engine_tried = self._active = 0.0
        self._engine_lock = threading.Lock()
        self._leaving: bool | None = None  # once the person has quit: whether to stop the workers
        self._code = Exit.DONE
        self._targets: list[str] = []  # started from a screen: a new engine has to be told again
        self._holding = False
        self._notices = notices.Terminal()
        self._next_look: asyncio.TimerHandle | None = None
        self._read_preferences()
        self._board = BoardScreen(self.client)

    def _read_preferences(self) -> None:
        for theme in (preferences.DARK, preferences.LIGHT):
            self.register_theme(theme)
        light = os.environ.get("COLORFGBG", "").rpartition(";")[2] in ("7", "15")
        usual = (preferences.LIGHT if light else preferences.DARK).name
        chosen = preferences.chosen_theme() or usual
        if chosen not in self.available_themes:
            self.client.complaints.append(f"{preferences.theme_file()}: no theme is named {chosen}")
        self.theme = "ansi-dark" if self.no_color else chosen if chosen in self.available_themes else usual
        if preferences.keys_file().exists():
            try:
                screens = [actions_of(catalogue.screen_class(name)) for name in catalogue.NAMES]
                self.client.keymap = preferences.read_keymap(screens)
            except UsageError as error:
                self.client.complaints.append(f"The usual keys hold, since {error}")

    def get_default_screen(self) -> View:
        return self._board

    def on_mount(self) -> None:
        if not self.is_headless:
            # A key or a frame should not wait 5 ms for each turn that a busy thread takes.
            sys.setswitchinterval(0.0005)
            self.app_resume_signal.subscribe(self, lambda _: self.refresh(layout=True))  # after `fg`
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, self.call_later, self._terminated)
        if not self._configured:
            self.go("welcome")
        self.view.look()
        self.call_after_refresh(self._begin)

    def _begin(self) -> None:
        """What the first paint need not wait for."""
        self.look()
        self._ring(self.client.board)
        if not self.is_headless:
            _painted()
        if self._configured:
            self.start_engine()

    def on_unmount(self) -> None:
        if self._next_look:
            self._next_look.cancel()
        self._stop_engine(workers=False)  # a thread that still runs would keep the process alive

    async def on_event(self, event: events.Event) -> None:
        """Keys go straight to the screen on top, in order, so typing ahead never reaches the wrong one."""
        if isinstance(event, events.Paste):
            self._input(lambda screen: screen.paste(event.text))
        elif not isinstance(event, events.Key):
            await super().on_event(event)
        elif self._leaving and event.key == "ctrl+c" and (engine := self._engine):
            engine.stop(False)  # the person will not wait for the workers to end
        else:
            self._input(
                lambda screen: screen.press(event.key, event.character if event.is_printable else None)
            )

    def on_canvas_clicked(self, event: Canvas.Clicked) -> None:
        if event.screen is self.screen:
            self._input(lambda screen: screen.click(event.name))

    def _input(self, give: Callable[[View | Overlay], None]) -> None:
        if self._leaving is None and not self._holding and isinstance(self.screen, View | Overlay):
            if not self.client.board.whole:  # the key was typed ahead
                self.look()
            self.client.message = None
            with self._reporting():
                give(self.screen)
            self._active = time.monotonic()
            self.view.look()
            self._look_in(_EXPECTING_SECONDS if self.client.expecting else _BUSY_SECONDS)

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        """A full disk or a read-only folder fails one command, not the app."""
        try:
            yield
        except (UsageError, OSError, sqlite3.OperationalError) as error:
            self.client.say(str(error), "error")

    @property
    def state(self) -> str:
        board = self.client.board
        if self._leaving is not None:
            return "stopping"
        if self.trouble:
            return "stopped"
        if not board.running:
            return "starting" if self._configured else "not started"
        return "paused" if board.line.paused else "attached" if self.attached else "running"

    @property
    def view(self) -> View:
        """The full screen that is showing, under any dialog."""
        return next(screen for screen in reversed(self.screen_stack) if isinstance(screen, View))

    def look(self) -> None:
        if not self.screen_stack:
            return  # the app is closing
        client, before, now = self.client, self.client.board, time.monotonic()
        client.look()
        if self.attached and not client.board.running and now - self._engine_tried > _TAKE_OVER_SECONDS:
            self.start_engine()
        self.view.look()
        self.view.tick()  # not after a key, whose repaint should not wait for a log's
        if client.board is not before:
            self._active = now
            self.call_after_refresh(self._ring, client.board)
        busy = now - self._active < _STAYS_BUSY_SECONDS or (client.board.live and self.view.FOLLOWS)
        self._look_in(_EXPECTING_SECONDS if client.expecting else _BUSY_SECONDS if busy else _IDLE_SECONDS)

    def _ring(self, board: Board) -> None:
        if escapes := self._notices.escapes(board):
            self.emit(escapes)

    def emit(self, escapes: str) -> None:
        """Write to the terminal, between two frames."""
        if self._driver:
            self._driver.write(escapes)

    def _look_in(self, seconds: float) -> None:
        loop = asyncio.get_running_loop()
        if self._next_look and loop.time() < self._next_look.when() <= loop.time() + seconds:
            return
        if self._next_look:
            self._next_look.cancel()
        self._next_look = loop.call_later(seconds, self._wake, seconds)

    def _wake(self, seconds: float) -> None:
        """A board at rest stays out of Textual's message queue, which costs more than asking the store."""
        self._next_look = None
        with suppress(sqlite3.Error):  # `look` will meet it too
            at_rest = seconds == _IDLE_SECONDS and self._engine and len(self.screen_stack) == 1
            if at_rest and self.client.unchanged:
                self._look_in(seconds)
                return
        self.call_later(self.look)

    def go(self, screen: str, key: str = "", *place: int) -> None:
        """A run's screens replace one another, so that `back` leaves the run. A `place` opens on top."""
        leaving = self.view
        if screen in TOP:
            while len(self.screen_stack) > 1:
                self.pop_screen()
        elif screen == "back":
            if leaving is not self._board:
                self.pop_screen()
        elif not place:
            while isinstance(self.view, RunView):
                self.pop_screen()
        if screen not in ("board", "back"):
            make: Callable[..., View] = catalogue.screen_class(screen)
            opened = make(self.client, *(given for given in (key, *place) if given))
            opened.look()
            opened.tick()
            self.push_screen(opened)
        if isinstance(leaving, RunView):
            self._board.follow_on(leaving)
        self._board.look()
        if isinstance(leaving, RunView) and leaving.run_key in self._board.table.keys:
            self._board.table.select(leaving.run_key)

    def background[T](self, work: Callable[[], T], then: Callable[[T], None], holding: str = "") -> None:
        def attempt() -> None:
            try:
                report = partial(then, work())
            except Exception as error:
                report = partial(self.client.say, self._explain(error), "error")
            self.call_later(finish, report)

        def finish(report: Callable[[], None]) -> None:
            if holding:
                self._holding, self.client.message = False, None
            self._finish(report)

        if holding:
            self._holding = True
            self.client.say(holding, "")
        self.run_worker(attempt, thread=True)

    def _finish(self, report: Callable[[], None]) -> None:
        with self._reporting():
            report()
        self.look()

    def _explain(self, error: BaseException) -> str:
        if isinstance(error, _PLAIN):
            return str(error)
        path, what = self.client.project.state / "failure.log", f"{type(error).__name__}: {error}"
        try:
            path.write_text("".join(traceback.format_exception(error)), "utf-8", "replace")
        except OSError:
            return what
        return f"{what[:300]} (the traceback is in {path})"

    def in_terminal(self, argv: Sequence[str], folder: Path, greeting: str = "") -> bool:
        failure = self.client.message = None
        try:
            with nullcontext() if self.is_headless else self.suspend(), _deaf_to_interrupts():
                try:
                    if greeting:
                        print(printable(greeting), flush=True)
                    if subprocess.run(argv, cwd=folder).returncode == 127 and not greeting:
                        failure = "The editor was not found. Set $EDITOR."
                except OSError as error:  # caught in here, or the app would not be resumed
                    failure = f"{argv[0]} could not be run: {error}"
        except SuspendNotSupported:
            failure = "This needs a terminal, and the app is not running in one."
        if failure:
            self.client.say(failure, "error")
        return not failure

    def start_target(self, target: str, said: str) -> None:
        if self.trouble:  # which may have been the target before this one
            self._options = replace(self._options, target=target)
            self.start_engine()
        else:
            self._targets.append(target)
            self.client.tell_engine("start", said, target=target)

    def start_engine(self) -> None:
        if self._engine_busy or self._leaving is not None:
            return
        self._engine_busy, self._engine_tried = True, time.monotonic()
        self._active = self._engine_tried
        self.trouble, self._code, self._configured = None, Exit.DONE, True
        self.run_worker(self._run_engine, "engine", thread=True)
        self._look_in(_BUSY_SECONDS)

    def _run_engine(self) -> None:
        try:
            report = self._host_engine()
        except BaseException as error:
            said = "The engine failed. " * (not isinstance(error, _PLAIN)) + self._explain(error)
            code = Exit.USAGE if isinstance(error, UsageError) else Exit.FAILED
            report = partial(self._engine_failed, said, code)
        self._engine = None
        self.call_later(self._engine_ended, report)

    def _host_engine(self) -> Callable[[], None]:
        try:
            engine = self._parts.engine(self._options)
        except EngineRunning:
            target = None if self.attached else self._options.target
            return partial(self._join, target and self._parts.absolute(target))
        with self._engine_lock:
            self._engine, self.attached = engine, False
            if self._leaving is not None:
                engine.stop(self._leaving)
        for target in self._targets:
            commands.tell_engine(self.client.store, "start", target=target)
        engine.run()
        return partial(self._engine_failed, "The engine has stopped.", Exit.FAILED)

    def _join(self, target: str | None) -> None:
        self.attached = True
        if target:
            self.client.tell_engine(
                "start", "The target went to the alf-tui that is already running.", target=target
            )

    def _engine_failed(self, why: str, code: Exit) -> None:
        self.trouble, self._code, self.attached = why, code, False

    def _engine_ended(self, report: Callable[[], None]) -> None:
        self._engine_busy = False
        if self._leaving is None:
            self._finish(report)
        else:
            self.exit(return_code=self._code)

    def _stop_engine(self, *, workers: bool) -> None:
        with self._engine_lock:
            if self._leaving is None:
                self._leaving = workers
                if engine := self._engine:
                    engine.stop(workers)

    def leave(self, *, stop_workers: bool) -> None:
        self._stop_engine(workers=stop_workers)
        if self._engine_busy:
            self.client.say("Stopping the workers…" if stop_workers else "Leaving…", "")
        else:
            self.exit(return_code=self._code)

    def _terminated(self) -> None:
        self._code = Exit.INTERRUPTED
        self.leave(stop_workers=False)

    def run(self, **how: Any) -> None:
        super().run(**how)
        if self.trouble:  # the screen that showed it has gone
            print(f"alf-tui: {printable(self.trouble)}", file=sys.stderr)


def _painted() -> None:
    # What exists by now lasts as long as the app, and a collection that walks it is a dropped frame.
    gc.freeze()
    gc.enable()  # the command line turns it off for the imports


@contextmanager
def _deaf_to_interrupts() -> Iterator[None]:
    """Ctrl-C in an editor or a shell is meant for it. A handler, since a child would inherit an ignore."""
    before = signal.signal(signal.SIGINT, lambda number, frame: None)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
