"""The process that runs one job: it feeds it, reads it, holds it to its caps and ends all it started."""

import os
import select
import signal
import subprocess
import sys
import time
import traceback
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from seats.jobs.folder import Folder
from seats.jobs.lines import CHUNK, Lines, Tail
from seats.jobs.log import LINE_CHARS, Log
from seats.jobs.processes import MARK, Identity, end_all, family, identify
from seats.jobs.reader import Note, make_reader
from seats.jobs.spec import Ending, Event, Exit, JobSpec, Report

GRACE = 5.0  # seconds that an agent may linger after its result
TICK = 0.2
CENSUS_SECONDS = 2.0
ASLEEP_SECONDS = 1.5  # a tick this long was no tick
AGENT_LINE_BYTES = 32 << 20
PLAIN_LINE_BYTES = LINE_CHARS * 4 + 4

_WHY: dict[Ending, str] = {
    "timeout": "Ended at its time cap.",
    "silent": "Ended: it printed nothing for too long.",
    "turns": "Ended at its cap on turns.",
    "money": "Ended at its cap on money.",
    "output": "Ended: it printed more than a job may.",
    "disk": "Ended: its log could not be written. Is the disk full?",
    "stopped": "Stopped.",
    "lost": "Ended: its supervisor was told to quit, or failed.",
}


class Signals:
    """Turns signals into a descriptor to wait on. It must be in place before the job is claimed."""

    def __init__(self) -> None:
        self.ending: Ending | None = None
        self.fd, wake = os.pipe()
        os.set_blocking(wake, False)
        signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
        # Handlers rather than SIG_IGN, which the job would inherit.
        heard = {signal.SIGCHLD, signal.SIGHUP, signal.SIGINT, signal.SIGTERM, signal.SIGUSR1}
        for number in heard:
            signal.signal(number, self._hear)
        signal.pthread_sigmask(signal.SIG_SETMASK, ())

    def _hear(self, number: int, _frame: object) -> None:
        if number == signal.SIGUSR1:
            self.ending = "stopped"
        elif number == signal.SIGTERM:
            self.ending = "lost"


class Supervisor:
    def __init__(self, folder: Folder, spec: JobSpec, me: Identity, signals: Signals) -> None:
        self._folder, self._spec, self._me, self._signals = folder, spec, me, signals
        self._log = Log(folder)
        self._reader = make_reader(spec.reader) if spec.reader else None
        self._refusals = Tail(spec.refusals) if spec.refusals else None
        self._child: subprocess.Popen[bytes] | None = None
        self._code: int | None = None
        self._members: set[Identity] = set()
        self._outputs: dict[int, tuple[Lines, Callable[[list[str]], None]]] = {}
        self._inputs: list[int] = []
        opening = self._reader.opening if self._reader else ""
        self._prompt = memoryview((opening + spec.stdin).encode(errors="replace"))
        self._cost: float | None = None
        self._saved = Report()
        self._began = self._heard = self._polled = self._counted = time.monotonic()

    def run(self) -> None:
        started = time.time()
        ending: Ending = "lost"
        try:
            ending = self._watch() if self._spawn() else self._signals.ending or self._fault() or "exited"
        except Exception:
            self._log.note(("notice", traceback.format_exc()))
        lingered = ending == "exited" and self._code is None and not (self._reader and self._reader.hopeless)
        self._end_everything()
        self._drain()
        report = self._report(whole=ending == "exited")
        if ending == "exited":
            # The same ending whether the CLI, the supervisor or the job's own end came first.
            own_cap = report.trouble if report and report.trouble in ("turns", "money") else None
            ending = self._fault() or own_cap or self._spent() or ending
        if ending != "exited":
            self._log.note(("notice", _WHY[ending]))
        elif lingered:
            self._log.note(("notice", "Ended: it gave its result and did not exit."))
        self._log.flush()
        self._folder.write_exit(Exit(ending, 0 if lingered else self._code, started, time.time(), report))
        self._folder.ring()

    def _spawn(self) -> bool:
        spec, reader = self._spec, self._reader
        with suppress(OSError):
            self._folder.reserve_exit()
        if self._prompt:
            self._log.append(self._folder.prompt, bytes(self._prompt))
        if self._signals.ending or self._log.failed:
            return False
        stdin, feed = os.pipe()
        if reader:
            stdout = self._pipe(AGENT_LINE_BYTES, partial(self._interpret, reader.stdout))
            stderr = self._pipe(PLAIN_LINE_BYTES, partial(self._interpret, reader.stderr))
        else:
            stdout = stderr = self._pipe(PLAIN_LINE_BYTES, self._log.output)  # one pipe keeps their order
        try:
            self._child = subprocess.Popen(
                spec.argv,
                cwd=spec.cwd,
                env={**spec.env, MARK: self._me.mark},
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            cause = f"{error.strerror}: {error.filename}" if isinstance(error, OSError) else error
            os.write(stderr, f"Cannot start {spec.argv[0]}: {cause}"[:1000].encode(errors="replace") + b"\n")
            self._code = 127
            return False
        finally:
            for end in {stdin, stdout, stderr}:
                os.close(end)
        os.set_blocking(feed, False)
        self._inputs.append(feed)
        self._remember([self._child.pid])
        return True

    def _pipe(self, line_limit: int, sink: Callable[[list[str]], None]) -> int:
        ours, theirs = os.pipe()
        self._outputs[ours] = Lines(line_limit), sink
        return theirs

    def _watch(self) -> Ending:
        now = time.monotonic()
        while True:
            self._pump(TICK)
            if self._code is not None:
                return "exited"
            before, now = now, time.monotonic()
            if now - before > ASLEEP_SECONDS:
                # This clock stands still while a machine sleeps, but not in a guest whose host does.
                slept = now - before - TICK
                self._began += slept
                self._heard = min(now, self._heard + slept)
            if now - self._polled >= TICK:
                self._polled = now
                self._poll()
                self._save_report()
            if now - self._counted >= CENSUS_SECONDS:
                self._counted = now
                self._remember(process.pid for process in family([self._me, *self._members]))
            if ending := self._signals.ending or self._fault() or self._capped(now):
                return ending

    def _fault(self) -> Ending | None:
        if self._log.failed:
            return "disk"
        return "output" if self._log.raw_bytes > self._spec.caps.max_output else None

    def _spent(self) -> Ending | None:
        caps, reader = self._spec.caps, self._reader
        if reader and _over(reader.cost_usd, caps.max_usd):
            return "money"
        return "turns" if reader and _over(reader.turns, caps.max_turns) else None

    def _capped(self, now: float) -> Ending | None:
        caps, reader = self._spec.caps, self._reader
        silent = _over(now - self._heard, caps.silence)
        late = _over(now - self._began, caps.timeout)
        if reader and reader.hopeless:
            return "exited"
        if reader and reader.result_at is not None and (silent or late or now - reader.result_at > GRACE):
            return "exited"
        if late:
            return "timeout"
        return "silent" if silent else self._spent()

    def _pump(self, seconds: float) -> bool:
        """Move what is ready within `seconds`, and say whether anything was."""
        readable, writable, _ = select.select([self._signals.fd, *self._outputs], self._inputs, [], seconds)
        for feed in writable:
            self._feed(feed)
        for source in readable:
            chunk = os.read(source, CHUNK)
            if source == self._signals.fd:
                self._reap()
            else:
                self._take(source, chunk)
        self._flush()
        return bool(readable)

    def _feed(self, feed: int) -> None:
        try:
            self._prompt = self._prompt[os.write(feed, self._prompt[:CHUNK]) :]
        except BlockingIOError:
            return
        except BrokenPipeError:
            self._prompt = self._prompt[:0]
        if not self._prompt:
            os.close(self._inputs.pop())

    def _take(self, source: int, chunk: bytes) -> None:
        lines, sink = self._outputs[source]
        if chunk:
            self._heard = time.monotonic()
            self._log.raw(chunk)
        else:
            del self._outputs[source]
        sink(lines.feed(chunk))

    def _interpret(self, read: Callable[[str], Iterable[Note]], lines: list[str]) -> None:
        for line in lines:
            try:
                for note in read(line):
                    self._log.note(note)
            except AttributeError, LookupError, TypeError, ValueError, RecursionError:
                self._log.output([line])  # an event of a shape that the reader does not know

    def _poll(self) -> None:
        if self._reader:
            self._reader.poll()
        for line in self._refusals.read(4 * CHUNK) if self._refusals else ():
            self._log.note(("refusal", line))
        self._flush()

    def _report(self, *, whole: bool) -> Report | None:
        if not self._reader:
            return None
        report = self._reader.report()
        # In output that was cut short, the last JSON may be a mere line of progress.
        return report if whole or self._reader.result_at is not None else replace(report, envelope=None)

    def _save_report(self) -> None:
        """So that the conversation, its cost and a result outlast this process."""
        if (report := self._report(whole=False)) and report != self._saved:
            self._saved = report
            with suppress(OSError):
                self._folder.write_report(report)

    def _flush(self) -> None:
        cost = self._reader.cost_usd if self._reader else None
        if cost is not None and cost != self._cost:
            self._cost = cost
            self._log.event(Event(time.time(), "cost", f"${cost:.2f}", cost))
        self._log.flush()

    def _reap(self) -> bool:
        """Collect the dead, adopted orphans too, and say whether any child lives."""
        try:
            while (dead := os.waitpid(-1, os.WNOHANG))[0]:
                if self._child and dead[0] == self._child.pid and self._code is None:
                    self._code = self._child.returncode = os.waitstatus_to_exitcode(dead[1])
        except ChildProcessError:
            return False
        return True

    def _remember(self, pids: Iterable[int]) -> None:
        """Keep the job's processes on disk, for whoever has to end them if this one is killed."""
        members = {member for pid in pids if (member := identify(pid))} - {self._me}
        if members != self._members:
            self._members = members
            with suppress(OSError):
                self._folder.write_members(members)

    def _end_everything(self) -> None:
        roots = [self._me, *self._members]
        if sys.platform == "linux":
            # Orphans come to this process, so without a child nothing is left. Bubblewrap's inner
            # process outlives the outer one by a moment, and waiting for it is quicker than a search.
            patience = time.monotonic() + (0 if self._code is None else 0.02)
            while self._reap() and (left := patience - time.monotonic()) > 0:
                self._pump(left)
            deadline = time.monotonic() + 3
            while self._reap() and time.monotonic() < deadline:  # a search can miss one that forks
                end_all(roots, None, self._pause)
        else:
            end_all(roots, self._me.mark, self._pause)
            self._reap()

    def _pause(self, seconds: float) -> None:
        """Go on reading, so that a process's last words neither block it nor get lost."""
        until = time.monotonic() + seconds
        while (left := until - time.monotonic()) > 0:
            if self._fault():
                time.sleep(left)
            else:
                self._pump(left)

    def _drain(self) -> None:
        for _ in range(64):  # more than a pipe holds, and an end even if some stranger still writes to it
            if not (self._outputs and self._pump(0)):
                break
        for source in list(self._outputs):
            self._take(source, b"")
        self._poll()


def _over(value: float | None, cap: float | None) -> bool:
    return value is not None and cap is not None and value > cap
