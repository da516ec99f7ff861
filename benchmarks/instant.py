"""Projects whose agents take no time, or a set time, so that a clock measures the line alone."""

import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from benchmarks import inputs
from tests.support.factory import ALF, TARGET, Factory

_DONE = '{"status": "done", "summary": "Built."}'
_CLEAN = '{"approach": "sound", "summary": "", "reach": {}, "findings": []}'


@dataclass(frozen=True)
class Measured:
    seconds: float
    megabytes: float  # the main process's peak
    branches: Sequence[float]  # when each new one last moved, in seconds from the start

    @property
    def each(self) -> float:
        return gap(self.branches)


def gap(times: Sequence[float]) -> float:
    return (times[-1] - times[0]) / (len(times) - 1)


@contextmanager
def project(files: int = 400, *, sleep: float = 0, lines: int = 1) -> Iterator[Factory]:
    """With default settings. The Developer writes a file of that many lines, and the check is `true`."""
    wait = f"sleep {sleep}; " * bool(sleep)
    write = f'seq -f "line %g of $ALF_TICKET" {lines}' if lines > 1 else "echo x"
    scripts = {"developer": f"{write} >t$ALF_TICKET.txt; echo '{_DONE}'", "reviewer": f"echo '{_CLEAN}'"}
    content = {f"src/d{number // 100}/f{number}.py": f"x = {number}\n" for number in range(files)}
    with inputs.home() as home, inputs.project(home) as made:
        made.commit(content)
        made.config = {}
        made.configure(
            checks={"test": "true"},
            agents={
                role: {
                    "cli": "command",
                    "vendor": role,
                    "command": ["sh", "-c", f"cat >/dev/null; {wait}{text}"],
                }
                for role, text in scripts.items()
            },
            roles={role: {"agents": [role]} for role in scripts},
        )
        yield made


def queue(made: Factory, graph: Mapping[int, Sequence[int]]) -> None:
    for number, blockers in graph.items():
        made.ticket(number, *blockers)


def run(made: Factory, drafts: int, lanes: int = 1) -> Measured:
    return measure(made, [ALF, "run", TARGET, "--lanes", str(lanes), "--budget", str(drafts)], drafts)


def measure(made: Factory, command: Sequence[str | Path], branches: int) -> Measured:
    """A command that has to make or move just that many branches."""
    began, peak = time.time(), 0
    process = psutil.Popen(command, cwd=made.repo, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.returncode is None:
        peak = max(peak, process.memory_info().rss)
        with suppress(psutil.TimeoutExpired):
            process.wait(0.1)
    seconds = time.time() - began
    heads = made.repo.glob(".git/refs/heads/alf/*/*")
    moved = (head.stat().st_mtime - began for head in heads if not head.name.endswith("-base"))  # no joins
    times = sorted(at for at in moved if at > 0)
    if process.returncode or len(times) != branches:
        raise RuntimeError(f"{command} exited with {process.returncode}, after {len(times)} of {branches}")
    return Measured(seconds, peak / 1e6, times)
