"""Knowing a process for certain, and ending all that a job started and nothing else."""

import os
import signal
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from typing import NamedTuple

lazy import psutil

MARK = "ALF_JOB"  # in a job's environment, so that its processes are known without their supervisor
TERM_SECONDS = 2.0  # from SIGTERM to SIGKILL
KILL_SECONDS = 10.0  # a process stuck in the kernel cannot be ended, and must not hold a job for ever


class Identity(NamedTuple):
    """A pid is used again; a pid with its start time is not."""

    pid: int
    start: str

    def alive(self) -> bool:
        return identify(self.pid) == self

    @property
    def mark(self) -> str:
        return f"{self.pid}@{self.start}"


@cache
def _boot() -> str:
    with open("/proc/sys/kernel/random/boot_id") as file:
        return file.read(8)


def identify(pid: int) -> Identity | None:
    """None for a process that is gone or a zombie."""
    if sys.platform == "linux":
        # Ticks since boot do not move when the clock is set, and reading them needs no psutil.
        try:
            with open(f"/proc/{pid}/stat", "rb", buffering=0) as file:
                fields = file.read(4096).rpartition(b")")[2].split()
        except FileNotFoundError, ProcessLookupError:
            return None
        return None if fields[0] in b"ZX" else Identity(pid, f"{_boot()}+{int(fields[19])}")
    else:  # noqa: RET505 (mypy skips the other platform's branch only in this form)
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            if process.status() != psutil.STATUS_ZOMBIE:
                return Identity(pid, str(process.create_time()))
        return None


def family(roots: Iterable[Identity], mark: str | None = None) -> list[psutil.Process]:
    """The living among `roots`, whatever carries `mark`, and all their descendants."""
    pending = [root.pid for root in roots if root.alive()]
    processes: dict[int, psutil.Process] = {}
    children: dict[int, list[int]] = {}
    for pid in psutil.pids():
        with suppress(psutil.Error):
            process = processes[pid] = psutil.Process(pid)
            children.setdefault(process.ppid(), []).append(pid)
            if mark and process.environ().get(MARK) == mark:
                pending.append(pid)
    found: dict[int, psutil.Process] = {}
    while pending:
        pid = pending.pop()
        if pid in processes and pid not in found:
            found[pid] = processes[pid]
            pending += children.get(pid, ())
    return list(found.values())


def usage(root: Identity) -> tuple[float, int]:
    seconds, resident = 0.0, 0
    for process in family([root]):
        with suppress(psutil.Error):
            seconds += sum(process.cpu_times()[:4])  # with the children that it has waited for
            resident += process.memory_info().rss
    return seconds, resident


def end_all(
    roots: Iterable[Identity], mark: str | None, pause: Callable[[float], object] = time.sleep
) -> None:
    """End a `family`, the caller aside: SIGTERM, then SIGKILL, until a search finds nobody."""
    known = set(roots)
    asked: set[Identity] = set()
    began = time.monotonic()
    while (waited := time.monotonic() - began) < KILL_SECONDS:
        left = {
            identity: process
            for process in family(known, mark)
            if process.pid != os.getpid() and (identity := identify(process.pid))
        }
        if not left:
            return
        known.update(left)  # a child stays known when its parent goes first
        for identity, process in left.items():
            with suppress(psutil.Error):
                if waited >= TERM_SECONDS:
                    process.kill()
                # Bubblewrap answers SIGTERM by killing all inside it, and leaves by itself after them.
                elif identity not in asked and process.name() != "bwrap":
                    asked.add(identity)
                    process.terminate()
                    process.send_signal(signal.SIGCONT)
        pause(min(0.005 + waited / 4, 0.1))
