"""Every seat, and what is in it."""

import time
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from textual.widget import Widget

from alf_tui.store import jobs
from alf_tui.store.board import Row, money
from alf_tui.store.jobs import JobRecord
from screens import words
from screens.actions import action
from screens.client import Client
from screens.log import transcript_line
from screens.triage import Triage
from screens.words import said
from widgets.log import Log
from widgets.table import Column, Columns, Table
from widgets.text import Line, joined, para

COLUMNS = Columns(
    (
        Column("SEAT", 11),
        Column("AGENT", 8, share=3),
        Column("WORKER", 7),
        Column("TICKET", 12, share=5),
        Column("STEP", 10, share=1, needs=112),
        Column("TIME", 6, right=True),
        Column("QUIET", 10, right=True, needs=92),
        Column("CPU", 4, right=True),
        Column("MEMORY", 7, right=True),
        Column("COST", 6, right=True, needs=100),
    )
)
_SAMPLE_SECONDS = 1


class Sample(NamedTuple):
    alive: bool
    at: float
    cpu_seconds: float
    memory: int
    load: float | None  # of one core, since the sample before


class SeatsScreen(Triage):
    """Every seat with its agent, liveness, CPU and memory, over the selected seat's output."""

    DEFAULT_CSS = "SeatsScreen #seats { height: auto; min-height: 5; max-height: 50%; }"
    TAB = "seats"
    FOLLOWS = True
    HINTS = ("open", "pane", "back", "trace", "next")

    def __init__(self, client: Client) -> None:
        super().__init__(client)
        self._table = Table(self._line, self._open, COLUMNS.headings, "Seats", "seats")
        self._table.empty = [
            para("No seat has been used yet. One is made when a ticket first needs it.", "muted")
        ]
        self._output = Log(lambda: None)
        self.panes, self._table.lit = (self._table, self._output), True
        self._jobs: Sequence[JobRecord] = ()
        self._samples: dict[int, Sample] = {}
        self._sampled = float("-inf")
        self._opened: int | None = None

    def body(self) -> Iterable[Widget]:
        return self._table, self._output

    @property
    def job(self) -> JobRecord | None:
        return self._jobs[self._table.index] if self._jobs else None

    @property
    def row(self) -> Row | None:
        return self.client.board.by_key.get(self.job.run) if self.job else None

    def reread(self) -> None:
        before, self._jobs = self.job, jobs.latest_by_seat(self.client.store)
        self._table.show([job.seat for job in self._jobs])
        self._output.display = bool(self._jobs)
        if before and self.job and before.run != self.job.run:
            self.surprise()
        if not before and (live := [job for job in self._jobs if job.ended is None]):
            self._table.select(live[0].seat)
        self._open()

    def tick(self) -> None:
        self._output.look()
        if time.monotonic() - self._sampled >= _SAMPLE_SECONDS:
            self._sampled = time.monotonic()
            if live := [job for job in self._jobs if job.ended is None]:
                self.client.host.background(
                    lambda: {job.id: self._sample(job) for job in live}, self._measured
                )

    def _sample(self, record: JobRecord) -> Sample:
        job = jobs.files(self.client.project, record)
        before, now = self._samples.get(record.id), time.monotonic()
        cpu, memory = job.usage()
        load = max(cpu - before.cpu_seconds, 0) / (now - before.at) if before else None
        return Sample(job.alive(), now, cpu, memory, load)

    def _measured(self, samples: dict[int, Sample]) -> None:
        self._samples = samples
        self._table.redraw()

    def _open(self) -> None:
        if (job := self.job) and job.id != self._opened:
            self._opened = job.id
            self._output.heading = joined(
                [said(job.seat, "bold"), said(job.run, "muted"), said(words.job_name(job))]
            )
            self._output.empty = para("Nothing has been printed.", "muted")
            self._output.open(jobs.files(self.client.project, job).transcript, transcript_line)

    def _line(self, index: int, room: int) -> Line:
        job = self._jobs[index]
        row, live, sample = (
            self.client.board.by_key.get(job.run),
            job.ended is None,
            self._samples.get(job.id),
        )
        tone = "" if live else "muted"
        worker = (
            ("○ free", "muted")
            if not live
            else ("…", "muted")
            if not sample
            else ("● alive", "success")
            if sample.alive
            else ("✗ gone", "error bold")
        )
        sample = sample if live and sample and sample.alive else None
        values = [
            said(job.seat, "primary bold" if live else tone),
            said(words.worker(job), tone),
            (worker,),
            (*said(row.id if row else job.run, "muted"), (" ", ""), *said(row.title if row else "", tone)),
            said(job.step, tone),
            said(words.duration(words.elapsed(job)), tone),
            words.idle(self.client.project, job) if live else (),
            said(f"{sample.load:.0%}" if sample and sample.load is not None else ""),
            said(f"{sample.memory / 1e6:.0f} MB" if sample else ""),
            said(money(job.cost_usd or 0, False), "muted"),
        ]
        return COLUMNS.line(values, room)

    @action(
        "enter", "open", "Open the seat's log", lambda view: None if view.job else "no seat has been used yet"
    )
    def do_open(self) -> None:
        assert self.job
        self.client.host.go("log", self.job.run, self.job.id)
