"""Times the stats of a long history, as a command and on the screen. Linux only. See stats.md.

python -m benchmarks.stats [TICKETS]
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from alf_tui.store import leaks, stats
from tests.screens.terminal import Terminal
from tests.support import past
from tests.support.factory import ALF, Factory
from tests.support.machine import bare_environment

TIMES = 9
TOOL_CALLS = 25  # for each agent call


def report(name: str, seconds: list[float]) -> None:
    print(f"{name}: median {median(seconds) * 1000:.1f} ms, worst {max(seconds) * 1000:.1f} ms", flush=True)


def timed(name: str, work: Callable[[], object]) -> None:
    seconds = []
    for _ in range(TIMES):
        began = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - began)
    report(name, seconds)


def screen(factory: Factory) -> None:
    opened, shown, meanwhile, after = [], [], [], []
    with Terminal([ALF], factory.repo) as terminal:
        terminal.until("running")
        terminal.rest(5)
        for _ in range(TIMES):
            opened.append(terminal.press("3", "Counting"))
            meanwhile.append(terminal.press("?", "This screen"))
            terminal.press("\x1b", "a merged ticket")
            terminal.press("1", "Export step")
            terminal.rest(0.5)
            shown.append(terminal.press("3", "a merged ticket"))
            after.append(terminal.press("?", "This screen"))
            terminal.press("\x1b", "a merged ticket")
            terminal.press("1", "Export step")
            terminal.rest(0.5)
        terminal.quit()
    report("key to the screen", opened)
    report("key to its figures", shown)
    report("the help key, while it counts", meanwhile)
    report("the help key, once it has counted", after)


def main(tickets: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ.clear()
        os.environ |= bare_environment(Path(folder))
        factory = Factory(Path(folder))
        store = factory.store
        past.month(store, tickets, time.time(), tool_calls=TOOL_CALLS)
        for table in ("tickets", "jobs", "events"):
            print(f"{store.query(f'SELECT count(*) FROM {table}')[0][0]:,} {table}")
        print(f"{factory.project.database.stat().st_size / 1e6:.0f} MB")
        for words in ("--version", "stats --json", "stats", "retro --json"):
            timed(f"alf-tui {words}", lambda words=words: factory.alf(*words.split()))
        timed("reading the figures", lambda: stats.read(factory.project, time.time()))
        timed("polling for a retro", lambda: leaks.suggestion(store))
        screen(factory)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10_000)
