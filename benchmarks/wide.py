"""Every command and screen, on a small input, a large one, and a tenth of the large one. Linux only.

What shows one screenful is given as large over small, and should be 1. What has to go through all of its
input is given as large over the tenth, and should be at most about 10.
"""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import product
from statistics import median
from typing import NamedTuple

import psutil

from alf_tui.codemap.atlas import CACHE, Atlas
from alf_tui.gates import diff
from benchmarks import inputs
from benchmarks.figures import Figure
from seats.repository import Repository
from tests.screens.terminal import Terminal
from tests.support import past, planning
from tests.support.factory import ALF, PYTHON, TARGET, Factory

TICKETS, EVENTS, LINES = (10, 500, 5000), (100, 100_000, 1_000_000), (20, 200, 2000)
DRAFTS, FILES = (2, 20, 200), (30, 3000, 30_000)
# Linux counts a parent's memory in its child's peak, so a command is started by a parent that has none.
MEASURE = """
import os, sys, time
began, quiet = time.perf_counter(), [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
_, status, used = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(time.perf_counter() - began, used.ru_maxrss * 1024 / 1e6)
sys.exit(os.waitstatus_to_exitcode(status))
"""
OWN = """
from alf_tui.workflows.kit import Data, End, Step, Wait, Workflow
WORKFLOW = Workflow("own", Data, [Step("ask", Wait("Well?"), {"approve": End()})])
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def growth(
    what: str, turns: Sequence[Sequence[Cost]], *, flat: bool, more: str = "", own: bool = True
) -> Figure:
    """Each turn has a cost for each size. The figure is the time's, or the memory's if that is its `own` and
    grows more."""
    times, memory = ([turn[2][part] / turn[0 if flat else 1][part] for turn in turns] for part in (0, 1))
    ms, mb = (
        " / ".join(f"{median(cost[part] for cost in size) * scale:,.0f}" for size in zip(*turns, strict=True))
        for part, scale in ((0, 1000), (1, 1))
    )
    goals = (2, 1.2) if flat else (12, 10)
    return Figure(
        what, max(times, memory if own else times, key=median), "×", *goals, f"{ms} ms; {mb} MB{more}"
    )


def alf(made: Factory, *words: str) -> Cost:
    argv = [sys.executable, "-I", "-S", "-c", MEASURE, ALF, *words]
    done = subprocess.run(argv, cwd=made.repo, capture_output=True, text=True)
    assert done.returncode in (0, 3), (words, done.stderr)
    return Cost(*map(float, done.stdout.split()))


def shown(made: Factory, text: str, *words: str) -> Cost:
    """Of a command that stays, until it has said that."""
    with Terminal([ALF, *words], made.repo) as terminal:
        return Cost(terminal.until(text) - terminal.started, terminal.peak_megabytes())


def command(
    sizes: Sequence[Factory],
    of: str,
    *typed: str,
    flat: bool = False,
    turns: int = 3,
    before: Callable[[Factory], object] = lambda made: None,
) -> Figure:
    """Several commands make one row: that of the one that grows most."""

    def cost(made: Factory, words: str) -> Cost:
        before(made)
        return alf(made, *words.split())

    names = ", ".join(f"`{words.replace(TARGET, 'FOLDER').partition(' --source')[0]}`" for words in typed)
    costs = ([[cost(made, words) for made in sizes] for _ in range(turns)] for words in typed)
    figures = [growth(f"{names}: {of}", each, flat=flat) for each in costs]
    return max(figures, key=lambda figure: median(figure.samples))


@contextmanager
def projects(fill: Callable[..., object], *amounts: Sequence[int]) -> Iterator[list[Factory]]:
    with inputs.home() as folder, ExitStack() as stack:
        sizes = [stack.enter_context(inputs.project(folder)) for _ in range(3)]
        for made, *amount in zip(sizes, *amounts, strict=True):
            fill(made, *amount)
        yield sizes


def write_tickets(made: Factory, tickets: int) -> None:
    for number in range(1, tickets + 1):
        made.ticket(number, *inputs.blockers(number))


def backlog(made: Factory, tickets: int, events: int, lines: int) -> None:
    """The first row has every event, as many lines of log, and the diff. The second has plan and matrix."""
    write_tickets(made, tickets)
    made.write({"plan.md": inputs.plan(tickets)})
    made.configure(intake={"tickets": TARGET})
    inputs.board(made, tickets)
    inputs.agent_call(made, "many/0", events=events, lines=events)
    written = {"draft.md": "The body.", "draft.diff": inputs.diff(lines), "ticket.md": inputs.plan(40)}
    inputs.artefacts(made, "many/0", written)
    inputs.artefacts(made, "many/1", {"plan.json": inputs.proposal(tickets)})
    cells = [
        {"journey": n + 1, "state": 0, "result": "PASS", "saw": f"Saw {n}.", "evidence": []}
        | {"stage": None, "ticket": None}
        for n in range(tickets // 2)
    ]
    walked = {"verdict": "verified", "why": "all passed", "commit": "3bf66cd", "drafts": [], "cells": cells}
    walked |= {"journeys": [f"Journey {n}" for n in range(len(cells))], "states": ["on"], "logs": ["log"]}
    inputs.artefacts(made, "many/1", {"matrix.json": json.dumps(walked)})


def commands() -> Iterator[Figure]:
    with projects(backlog, TICKETS, EVENTS, LINES) as sizes:
        rows, run = "5,000 tickets", "1,000,000 events in that run"
        for typed in ("board", "board --json", f"ready {TARGET}", "ready plan.md"):
            yield command(sizes, rows, typed)
        yield command(sizes, rows, "intake --source feedback --title Slow")
        yield command(sizes, f"{rows}, {run}", "show many/0", flat=True)
        yield command(sizes, run, "log many/0")
        yield command(sizes, rows, "approve 1", "answer 1 yes", "unpark 1", "cancel 1", flat=True)
        for made in sizes:
            drafted = "card = json_set(card, '$.pr', '1'), accepts = json_array('reject', 'restack')"
            made.store.query(f"UPDATE runs SET {drafted} WHERE key = 'many/1'")
        yield command(sizes, rows, "reject 1 --note no", "restack 1", "note 1 why", flat=True)


class Visit(NamedTuple):
    """To a screen, from the board's first row."""

    what: str
    opens: str  # the keys
    shows: str
    flat: bool = True
    before: str = ""  # keys that are not timed
    moves: Sequence[str] = "jk"  # two keys that undo each other there


def visits(sizes: Sequence[Factory], *visited: Visit) -> Iterator[Figure]:
    """Each is its process's first visit to that screen. The memory is the whole app's, at its peak so far."""
    costs = {visit: [[], [], []] for visit in visited}
    keys = {visit: [] for visit in visited}
    for turn, made in product(range(3), sizes):
        with Terminal([ALF], made.repo) as terminal:
            terminal.until("running")
            for visit in visited:
                terminal.settle()
                terminal.press(f"1g{visit.before}", "")
                terminal.settle()
                costs[visit][turn].append(
                    Cost(terminal.press(visit.opens, visit.shows), terminal.peak_megabytes())
                )
                terminal.settle()
                for key in [*visit.moves] * 3 if made is sizes[-1] else ():
                    keys[visit].append(terminal.press(key, "│"))
                    terminal.rest(0.03)
                terminal.press("\x1b", "")
                terminal.rest(0.15)  # until the terminal's escape is known to be a key
    for visit in visited:
        more = f"; a key in it {median(keys[visit]) * 1000:.1f} ms"
        yield growth(visit.what, costs[visit], flat=visit.flat, more=more, own=False)


def screens() -> Iterator[Figure]:
    with projects(backlog, TICKETS, EVENTS, LINES) as sizes:
        yield from visits(
            sizes,
            Visit("help: 5,000 rows", "?", "This screen"),
            Visit("the palette: 5,000 rows", ":", "type to search", moves=("\x0e", "\x10")),
            Visit("the filter: 5,000 rows", "/9", " of ", flat=False, moves="9\x7f"),
            Visit("the ticket: 5,000 rows", "i", "Write file 1."),
            Visit("the log: 1,000,000 lines", "l", "the very end", moves="kj"),
            Visit("the trace: 1,000,000 events", "t", "of work"),
            Visit("the draft and its diff: 2,000 lines", "d]", "total_0"),
            Visit("the plan and its graph: 5,000 tasks", "jP", "Write file 1.", flat=False),
            Visit("the matrix: 2,500 journeys", "M", "Saw 0.", flat=False, before="j"),
            Visit("a target: 5,000 tickets", f"{TARGET}\r", "tickets ready", flat=False, before="s"),
        )


def history() -> Iterator[Figure]:
    def fill(made: Factory, tickets: int) -> None:
        past.month(made.store, tickets, time.time(), tool_calls=32)

    with projects(fill, (1, 500, 5000)) as sizes:
        month = "5,000 ended tickets, 1,000,000 events"
        yield command(sizes, month, "stats", "stats --json")
        yield command(sizes, month, "retro", "retro --json")
        yield command(sizes, month, "task", flat=True)
        yield command(sizes, month, "clean")
        yield from visits(
            sizes,
            Visit(f"seats: {month}", "2", "free", moves="\t\t"),
            Visit(f"stats: {month}", "3", "a merged ticket", flat=False),
            Visit(f"tasks: {month}", "4", "never"),
        )


def drafts() -> Iterator[Figure]:
    def fill(made: Factory, tickets: int) -> None:
        write_tickets(made, tickets)
        assert {row.flag for row in made.run("--budget", tickets).values()} == {"DONE"}

    with projects(fill, DRAFTS) as sizes:
        many = "200 drafts in stacks of 20"
        yield command(sizes, f"{many}, nothing to do", f"run {TARGET}", "sweep")
        yield from errands(sizes, many)


def errands(sizes: Sequence[Factory], many: str) -> Iterator[Figure]:
    """The commands that begin a run of their own, with instant agents, and those that need an engine."""
    for made, count in zip(sizes, DRAFTS, strict=True):
        cells = [
            {"journey": n + 1, "result": "PASS", "saw": "It.", "evidence": ["out"]} for n in range(count)
        ]
        made.configure(verify={}, preview={"start": f"{PYTHON} -m http.server -b 127.0.0.1 $PORT"})
        made.script("planner", "any", planning.triage(), planning.question())
        made.script("verifier", "any", {"shell": "echo it >$ALF_EVIDENCE/out", "say": {"cells": cells}})
        made.write({".scratch/vague/issues/1-vague.md": "# Vague\n"})
        made.git("branch", "mine", "alf/work/1-file-1")
    for typed in ("plan Export", "review mine", f"verify {TARGET}"):
        yield command(sizes, many, typed, turns=1)
    for made in sizes:
        made.run(target=".scratch/vague/issues", expect=3)
    yield command(sizes, many, "repair", turns=1)
    for text, *words in (("http://", "preview", "work/1"), ("The app is at", "serve", "--port", "0")):
        turns = [[shown(made, text, *words) for made in sizes]]
        yield growth(f"`{words[0]}`, to its address: {many}", turns, flat=False)
    with ExitStack() as stack:
        for made in sizes:
            stack.enter_context(Terminal([ALF], made.repo)).until("running")
            made.write({".alf/workflows/own.py": OWN})
        yield command(sizes, many, "pause", "resume", "adopt vague/1 mine", "trust --yes", turns=1)


def code() -> Iterator[Figure]:
    def merge(made: Factory) -> None:
        paths = [f"d0/f{number}.py" for number in range(10)]
        made.commit(
            {path: (made.repo / path).read_text().replace("  return ", "  return  ", 1) for path in paths}
        )

    def callers(made: Factory) -> Cost:
        repository = Repository(made.repo, made.project.git_dir)
        atlas, base = Atlas(repository, made.project.state / CACHE), repository.resolve("HEAD~")
        changes, began = diff.parse(repository.patch(base, "HEAD", 1 << 20)), time.perf_counter()
        assert atlas.callers(base, changes)
        return Cost(time.perf_counter() - began, psutil.Process().memory_info().rss / 1e6)

    def forget(made: Factory) -> None:
        (made.project.state / CACHE).unlink(missing_ok=True)

    with projects(lambda made, files: made.commit(inputs.code(files)), FILES) as sizes:
        files = "30,000 files"
        yield command(sizes, f"{files}, not yet mapped", "map entry1", turns=1, before=forget)
        yield command(sizes, files, "map entry1", flat=True)
        yield command(sizes, files, "map get_user", "map", "map --about renew_loan")
        yield command(sizes, f"{files}, after a change to ten", "map entry1", flat=True, before=merge)
        turns = [[callers(made) for made in sizes] for _ in range(5)]
        yield growth(f"that change's callers, for a review: {files}", turns, flat=False, own=False)
        yield command(sizes, files, "doctor", "init", turns=1)
        for made in sizes:
            made.project.config_file.unlink()
        turns = [[shown(made, "what was found") for made in sizes] for _ in range(3)]
        yield growth(f"the first start's screen: {files}", turns, flat=False)


def demo() -> Iterator[Figure]:
    with inputs.home() as folder, inputs.project(folder) as made:
        cost = alf(made, "demo", "--headless")
    yield Figure(
        "`demo --headless`, which has one size", [cost.seconds], " s", note=f"{cost.megabytes:.0f} MB"
    )


CASES = {case.__name__: case for case in (commands, screens, history, drafts, code, demo)}
