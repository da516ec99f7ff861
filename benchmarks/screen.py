"""The real `alf-tui`, engine and all, in a pseudo-terminal, beside its peers. Linux only."""

import random
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import median, quantiles

from alf_tui.store import jobs
from benchmarks import inputs
from benchmarks.figures import Figure, against
from seats.jobs.job import Job
from tests.screens.terminal import Terminal
from tests.support.factory import ALF, PYTHON, TARGET, Factory
from tests.support.machine import ROOT

TOOLONG = ROOT / ".tools/peers/toolong/bin/tl"
BARE = """
from textual.app import App
from textual.widgets import Static

class Bare(App):
    presses = 0

    def compose(self):
        yield Static("painted")

    def on_key(self):
        self.presses += 1
        self.query_one(Static).update(f"pressed {self.presses}.", layout=False)

Bare().run()
"""
FLOOD = """
import json, sys, time

def line(number):
    text = f"line {number} of what a talkative agent prints as it works"
    call = {"type": "tool_use", "id": f"t{number}", "name": "Bash", "input": {"command": text}}
    reply = {"id": "m", "model": "m", "usage": {"input_tokens": 1, "output_tokens": 1}, "content": [call]}
    event = {"type": "assistant", "message": reply}
    return json.dumps(event) if sys.argv[1] == "claude" else text

began = time.monotonic()
for turn in range(9000):
    print(*map(line, range(turn * 50, turn * 50 + 50)), sep="\\n", flush=True)
    time.sleep(max(0, began + (turn + 1) / 100 - time.monotonic()))
"""
PAIRS, PRESSES, IDLE_SECONDS = 15, 200, 30


@contextmanager
def factory(rows: int) -> Iterator[Factory]:
    with inputs.home() as folder, inputs.project(folder) as made:
        inputs.board(made, rows)
        yield made


def bare(folder: Path) -> Terminal:
    return Terminal([sys.executable, "-c", BARE], folder)


def bare_paint(folder: Path) -> float:
    with bare(folder) as terminal:
        return terminal.until("painted") - terminal.started


def presses(what: str, seconds: Sequence[float], note: str, *goals: float) -> Figure:
    """The range is from the 5th percentile to the 95th."""
    return Figure(what, [each * 1000 for each in quantiles(seconds, n=20)], " ms", *goals, note=note)


def paint() -> Iterator[Figure]:
    for rows in (25, 5000):
        with factory(rows) as made:
            first, whole = [], []
            for _ in range(PAIRS):
                theirs = bare_paint(made.repo)
                with Terminal([ALF], made.repo) as terminal:
                    first.append((terminal.until("Export step 0") - terminal.started, theirs))
                    terminal.press("j", "Check 1 fails.")
                    whole.append((time.perf_counter() - terminal.started, theirs))
                    terminal.quit()
            yield against(f"first paint, {rows:,} rows, over a bare Textual app's", first, 1.3, 1.1)
    yield against("the same, until a key pressed at the first paint is answered", whole, None, None)


def commands() -> Iterator[Figure]:
    with factory(25) as made:
        for number in range(1, 11):
            made.ticket(number)
        made.write({f"{TARGET}/11-ticket.md": made.ticket(11).read_text() + "\n**Labels:** export\n"})
        for words in (["board"], ["ready", TARGET], ["--help"]):
            pairs = []
            for _ in range(PAIRS):
                with Terminal([ALF, *words], made.repo) as terminal:
                    assert terminal.exit_code() == 0
                    ours = time.perf_counter() - terminal.started
                pairs.append((ours, bare_paint(made.repo)))
            yield against(f"`{words[0]}` to its exit, over a bare Textual app's first paint", pairs, 1, 0.5)


def step_down(terminal: Terminal, row: int) -> float:
    """To the last thing that the repaint draws: the new row's evidence, in the pane under the board."""
    terminal.rest(random.uniform(0.025, 0.045))
    return terminal.press("j", f"Check {row} fails.")


def keys() -> Iterator[Figure]:
    with factory(5000) as made, Terminal([ALF], made.repo) as terminal, bare(made.repo) as other:
        terminal.until("running")
        terminal.rest(2)
        other.rest(0.1)
        ours, theirs = [], []
        for row in range(1, PRESSES + 1):
            ours.append(step_down(terminal, row))
            terminal.rest(0.02)
            theirs.append(other.press("j", f"pressed {row}."))
    note = f"{median(ours[:20]) * 1000:.1f} ms before it scrolls; bare {median(theirs) * 1000:.1f} ms"
    yield presses("key to repaint, 5,000 rows, scrolling", ours[40:], note, 6, 3)


def idle() -> Iterator[Figure]:
    for rows in (25, 5000):
        with factory(rows) as made:
            for number in range(1, 6):
                made.ticket(number)
            with Terminal([ALF, TARGET], made.repo) as terminal, bare(made.repo) as other:
                terminal.until("drafted 5/25")
                terminal.rest(6)
                before = terminal.cpu(), other.cpu()
                terminal.rest(IDLE_SECONDS)
                ours, theirs = terminal.cpu() - before[0], other.cpu() - before[1]
        what = f"idle CPU with the engine and its children, {rows:,} rows and 5 watched drafts"
        yield Figure(what, [ours / IDLE_SECONDS * 100], "%", 0.5, 0.2, f"bare {theirs / IDLE_SECONDS:.2%}")


def log() -> Iterator[Figure]:
    with factory(25) as made:
        path = inputs.agent_call(made, "many/0", lines=(1 << 30) // len(inputs.LOG_LINE))
        pairs = []
        for _ in range(5):
            with Terminal([str(TOOLONG), str(path)], made.repo) as terminal:
                theirs = terminal.until("the very end", 300) - terminal.started
            with Terminal([ALF], made.repo) as terminal:
                terminal.until("Export step 0")
                terminal.press("l", "the very end")
                pairs.append((time.perf_counter() - terminal.started, theirs))
                searched = terminal.press("/needle\r", "in the first line")
                memory = terminal.peak_megabytes()
                terminal.quit()
    yield against("the end of a 1 GiB log, from the program's start, over toolong's", pairs, 0.2, 0.1)
    yield Figure("a search of all that log", [searched], " s", note=f"peak {memory:.0f} MB")


def flood() -> Iterator[Figure]:
    yield from flooded("command", "lines")
    yield from flooded("claude", "tool calls")


def flooded(cli: str, what: str) -> Iterator[Figure]:
    with factory(5000) as made:
        made.ticket(1)
        (made.stage / "flood.py").write_text(FLOOD)
        builder = {"cli": cli, "vendor": "anthropic", "command": [PYTHON, f"{made.stage}/flood.py", cli]}
        made.configure(agents={**made.config["agents"], "builder": builder})
        with Terminal([ALF, TARGET], made.repo) as terminal:
            terminal.until("1 advancing")
            terminal.rest(3)
            steps = [step_down(terminal, row) for row in range(1, PRESSES + 1)]
            assert made.flags()["1"] == "LANE", made.rows()["1"].reason
            terminal.press("/File 1\r\r", "following")
            typed, [record] = [], jobs.unended(made.store)
            raw, began = Job(made.project.job(record.id)).raw, time.perf_counter()
            lines = raw.read_bytes().count(b"\n")
            for _ in range(PRESSES // 2):
                for key, shows in (("/", "search this log"), ("\x03", " help")):
                    terminal.rest(random.uniform(0.025, 0.045))
                    typed.append(terminal.press(key, shows))
            rate = (raw.read_bytes().count(b"\n") - lines) / (time.perf_counter() - began)
    yield presses(
        f"key to repaint on the board, while an agent prints {what}", steps, f"{rate:,.0f} a second"
    )
    yield presses("the same, following its log", typed, "")


CASES = {case.__name__: case for case in (paint, commands, keys, idle, log, flood)}
