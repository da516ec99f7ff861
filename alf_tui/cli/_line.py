"""What the commands that run the line have in common."""

import gc
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any
lazy from concurrent.futures import ThreadPoolExecutor, wait
lazy from pathlib import Path

import click

from alf_tui.cli import _rows
from alf_tui.errors import EngineRunning, Exit, UsageError
from seats.text import one_line
lazy from alf_tui.app import AlfApp
lazy from alf_tui.engine.engine import Engine
lazy from alf_tui.engine.options import Options
lazy from alf_tui.forges.targets import open_target
lazy from alf_tui.project import Project
lazy from alf_tui.store import commands, line, runs
lazy from alf_tui.store.board import Board, BoardReader
lazy from alf_tui.store.database import Store
lazy from alf_tui.store.notices import Terminal
lazy from alf_tui.workflows.line import open_engine
lazy from alf_tui.workflows.notify import Notifier

_TAKE_OVER_SECONDS = 0.25  # sooner than an attached terminal, as a rule


def _dollars(text: str) -> float:
    with suppress(ValueError):
        if 0 <= float(text) < 1e9:
            return float(text)
    raise ValueError("give an amount such as 20")


_OPTIONS = (
    click.option("--lanes", type=click.IntRange(1, 2), help="How many tickets to build at once."),
    click.option(
        "--budget", type=click.IntRange(0), default=25, help="The most drafts to make. Default: 25."
    ),
    click.option("--max-usd", type=_dollars, metavar="X", help="Stop the agents once they have cost this."),
)


def allowances[F: Callable[..., Any]](command: F) -> F:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def on_screen(project: Project, options: Options, instead: str = "run TARGET") -> int:
    gc.disable()  # until the first paint, which it would delay by a tenth
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise UsageError(f"The board needs a terminal. `alf-tui {instead}` works without one.")
    app = AlfApp(project, options)
    app.run()
    return app.return_code or 0


def headless(project: Project, options: Options) -> Board:
    """Run the engine, and tell of each row that moves on stderr."""
    return _follow(project, _engine(project, options), kept=not options.scripted)


def _follow(project: Project, engine: Engine, *, kept: bool = True) -> Board:
    caught = threading.Event()

    def stop(number: int, _: object) -> None:
        # Ctrl-C ends the workers, with their work saved. Anything else leaves them to the next engine.
        engine.stop(workers=number == signal.SIGINT and not caught.is_set())
        caught.set()

    numbers = [
        number
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
        if signal.getsignal(number) != signal.SIG_IGN
    ]
    handlers = {number: signal.signal(number, stop) for number in numbers}
    reader = BoardReader(Store(project))
    board = reader.read()
    told = {f"{row.key} {row.flag}": row.says for row in board.rows}
    terminal = Terminal()

    def ring(board: Board) -> None:
        if sys.stderr.isatty():
            with suppress(OSError):
                click.echo(terminal.escapes(board), err=True, nl=False, color=True)

    ring(board)
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(engine.run)
        try:
            while not wait([running], 0.5).done:
                if board is not (board := reader.read()):
                    told = _tell(board, told)
                    ring(board)
        finally:
            engine.stop(workers=False)
    for number, handler in handlers.items():
        signal.signal(number, handler)
    running.result()
    if caught.is_set():
        click.echo("Stopped." + " The same command goes on from here." * kept, err=True)
        sys.exit(Exit.INTERRUPTED)
    ring(board := reader.read())
    return board


def _engine(project: Project, options: Options) -> Engine:
    """One that is to stay waits its turn. Else an attached terminal would end a service that restarts."""
    try:
        return open_engine(project, options)
    except EngineRunning:
        if not options.stay:
            raise
    store = Store(project)
    if options.target:
        commands.tell_engine(store, "start", target=open_target(options.target, Path.cwd()).target)
    before = signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(Exit.INTERRUPTED))
    click.echo("Another alf-tui runs the line. This one takes over when that ends.", err=True)
    notify = Notifier(store)  # the other may be a terminal that was not given the addresses
    try:
        while True:
            time.sleep(_TAKE_OVER_SECONDS)
            notify()
            if not line.read(store).running():
                with suppress(EngineRunning):
                    return open_engine(project, options)
    finally:
        signal.signal(signal.SIGTERM, before)


def errand(workflow: str, name: str, **data: object) -> tuple[Store, str, Board]:
    """Begin one run and see it through, on the engine that is running or else on one of its own."""
    return see_through(lambda store: commands.begin(store, workflow, name, **data))


def see_through(begin: Callable[[Store], str]) -> tuple[Store, str, Board]:
    store, board = _rows.read()
    # The engine first. If it cannot start, no run is left asked for, to be paid for twice on the next try.
    engine = None if board.running else _engine(store.project, Options())
    key = begin(store)
    while board.running:
        if runs.status(store, key) not in (None, runs.Status.ACTIVE):
            return store, key, _rows.read()[1]
        time.sleep(0.2)
        board = replace(board, running=board.line.running())
    return store, key, _follow(store.project, engine or _engine(store.project, Options()))


def _tell(board: Board, told: dict[str, str]) -> dict[str, str]:
    now = dict.fromkeys(board.warnings(), "")
    now |= {f"{row.key} {row.flag}": row.says for row in board.rows if row.flag != "READY"}
    for subject, says in now.items():
        if told.get(subject) != says and not says.startswith("blocked by"):
            with suppress(OSError):  # a closed terminal is no reason to stop
                click.echo(one_line(f"{subject}  {says}"), err=True)
    return now
