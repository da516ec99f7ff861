"""Times the real `alf-tui`, engine and all, in a pseudo-terminal. Linux only. See screen.md.

python -m benchmarks.screen [paint] [keys] [idle] [log] [flood]
"""

import os
import random
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import median, quantiles

from alf_tui.store import jobs, runs
from alf_tui.store.runs import Card, Reason, Run, Status
from seats.jobs.job import Job
from tests.screens.terminal import Terminal
from tests.support.factory import ALF, PYTHON, TARGET, Factory
from tests.support.machine import bare_environment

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
PRESSES = 200


@contextmanager
def factory(rows: int) -> Iterator[Factory]:
    """A repository whose board has that many rows: a tenth parked, the rest drafts in stacks of three."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ.clear()
        os.environ |= bare_environment(Path(folder)) | {"COLORTERM": "truecolor"}
        made = Factory(Path(folder))
        saved = []
        for number in range(rows):
            parked = number < rows // 10
            reason = Reason(
                "gate", f"Check {number} fails.\n" + "tests/test_export.py:41: AssertionError\n" * 30
            )
            card = Card(
                f"Export step {number}", "PARK" if parked else "DONE", "draft", "you read it", sha="3bf66cd"
            )
            run = Run(
                *(
                    f"many/{number}",
                    "stored",
                    "many",
                    "wait",
                    {},
                    Status.PARKED if parked else Status.WAITING,
                ),
                reason=reason if parked else None,
                accepts=["unpark" if parked else "reject", "cancel"],
                blockers=[f"many/{number - 1}"] if number % 3 else [],
                card=card,
            )
            saved.append(run)
        runs.save(
            made.store,
            saved,
            [
                runs.Note(run.key, "gate", "check", f"test {n} of {run.key}")
                for run in saved
                for n in range(12)
            ],
        )
        try:
            yield made
        finally:
            made.end_jobs()


def bare(folder: Path) -> Terminal:
    return Terminal([sys.executable, "-c", BARE], folder)


def ms(seconds: Sequence[float]) -> str:
    return f"{median(seconds) * 1000:.1f} ms"


def spread(seconds: Sequence[float]) -> str:
    return f"median {ms(seconds)}, 95th percentile {quantiles(seconds, n=20)[-1] * 1000:.1f} ms"


def paint() -> None:
    for rows in (25, 5000):
        with factory(rows) as made:
            ours, theirs = [], []
            for _ in range(15):
                with bare(made.repo) as terminal:
                    theirs.append(terminal.until("painted") - terminal.started)
                with Terminal([ALF], made.repo) as terminal:
                    ours.append(terminal.until("Export step 0") - terminal.started)
                    terminal.quit()
            ratio = median(a / b for a, b in zip(ours, theirs, strict=True))
            print(f"first paint, {rows} rows: {ms(ours)}; bare {ms(theirs)}; {ratio:.2f}×")


def step_down(terminal: Terminal, row: int) -> float:
    """To the last thing that the repaint draws: the new row's evidence, in the pane under the board."""
    terminal.rest(random.uniform(0.025, 0.045))
    return terminal.press("j", f"Check {row} fails.")


def keys() -> None:
    with factory(5000) as made, Terminal([ALF], made.repo) as terminal, bare(made.repo) as other:
        terminal.until("running")
        terminal.rest(2)
        other.rest(0.1)
        ours, theirs, cpu = [], [], terminal.cpu()
        for row in range(1, PRESSES + 1):
            ours.append(step_down(terminal, row))
            terminal.rest(0.02)
            theirs.append(other.press("j", f"pressed {row}."))
        print(f"key to repaint, 5000 rows, before it scrolls: {spread(ours[:20])}")
        print(f"key to repaint, 5000 rows, scrolling: {spread(ours[40:])}")
        print(f"  CPU a key {(terminal.cpu() - cpu) / PRESSES * 1000:.1f} ms; bare {spread(theirs)}")


def idle() -> None:
    for rows in (25, 5000):
        with factory(rows) as made:
            for number in range(1, 6):
                made.ticket(number)
            with Terminal([ALF, TARGET], made.repo) as terminal, bare(made.repo) as other:
                terminal.until("drafted 5/25")
                terminal.rest(6)
                before = terminal.cpu(), other.cpu()
                terminal.rest(30)
                ours, theirs = (terminal.cpu() - before[0]) / 30, (other.cpu() - before[1]) / 30
                print(
                    f"idle, {rows} rows and 5 drafts being watched: {ours:.2%} of a core; bare {theirs:.2%}"
                )


def log() -> None:
    with factory(25) as made:
        named = {
            "step": "build",
            "visit": 1,
            "name": "build",
            "kind": "agent",
            "seat": "Developer",
            "fresh": 1,
        }
        record = jobs.record(made.store, run="many/0", ended=1, outcome="ok", **named)
        job = Job(made.project.job(record.id))
        job.folder.mkdir(parents=True)
        with job.transcript.open("wb") as file:
            block = (b"output\t" + b"a line of an agent's output ".ljust(120, b".") + b"\n") * 8192
            file.writelines(
                [b"output\ta needle in the first line\n", *[block] * 1024, b"output\tthe very end\n"]
            )
        opened, whole, memory = [], [], []
        for _ in range(5):
            with Terminal([ALF], made.repo) as terminal:
                terminal.until("Export step 0")
                terminal.press("l", "the very end")
                whole.append(time.perf_counter() - terminal.started)
                terminal.quit()
            with Terminal([ALF], made.repo) as terminal:
                terminal.until("running")
                terminal.rest(1)
                opened.append(terminal.press("l", "the very end"))
                searched = terminal.press("/needle\r", "in the first line")
                memory.append(terminal.peak_megabytes())
                terminal.quit()
        print(f"the end of a 1 GiB log: {ms(opened)} from the key, {ms(whole)} from the program's start")
        print(f"  peak {max(memory):.0f} MB; searched from end to end in {searched:.1f} s")


def flood() -> None:
    for cli, what in (("command", "plain lines"), ("claude", "tool calls, each stored as an event")):
        print(f"an agent that prints {what}:")
        flooded(cli)


def flooded(cli: str) -> None:
    with factory(5000) as made:
        made.ticket(1)
        (made.stage / "flood.py").write_text(FLOOD)
        builder = {"cli": cli, "vendor": "acme", "command": [PYTHON, f"{made.stage}/flood.py", cli]}
        made.configure(agents={**made.config["agents"], "builder": builder})
        with Terminal([ALF, TARGET], made.repo) as terminal:
            terminal.until("1 advancing")
            terminal.rest(3)
            steps = [step_down(terminal, row) for row in range(1, PRESSES + 1)]
            print(f"  on the board: {spread(steps)}")
            assert made.flags()["1"] == "LANE", made.rows()["1"].reason
            terminal.press("/File 1\r\r", "following")
            typed, [record] = [], jobs.unended(made.store)
            raw, began, cpu = Job(made.project.job(record.id)).raw, time.perf_counter(), terminal.cpu()
            lines = raw.read_bytes().count(b"\n")
            for _ in range(PRESSES // 2):
                for key, shows in (("/", "search this log"), ("\x03", " help")):
                    terminal.rest(random.uniform(0.025, 0.045))
                    typed.append(terminal.press(key, shows))
            took = time.perf_counter() - began
            rate = (raw.read_bytes().count(b"\n") - lines) / took
            print(f"  following its log: {spread(typed)}")
            print(f"  {rate:.0f} lines a second; {(terminal.cpu() - cpu) / took:.0%} of a core")


if __name__ == "__main__":
    cases = {case.__name__: case for case in (paint, keys, idle, log, flood)}
    for name in sys.argv[1:] or cases:
        cases[name]()
