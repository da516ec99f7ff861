"""A run's events and jobs, as nested stretches of time."""

from bisect import bisect_right, insort
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from alf_tui.store.history import Entry
from alf_tui.store.jobs import JobRecord

_STOPS = ("wait", "park", "end")


@dataclass(eq=False)
class Span:
    key: str
    kind: str  # an event's, or `job`
    depth: int
    text: str
    start: float
    end: float | None  # None while it goes on
    job: JobRecord | None = None
    cost_usd: float = 0
    call: int = 0  # the event's id, if it is a tool call
    inside: list[Span] = field(default_factory=list)


class Timeline:
    """It is fed only what is new, since a live run's events may be many."""

    def __init__(self) -> None:
        self.seen = 0  # the last event's id
        self._top: list[Span] = []
        self._step: Span | None = None
        self._jobs: dict[int, Span] = {}
        self._calls: dict[int, Span] = {}  # each job's tool call that has no answer yet
        self._starts: list[float] = []  # of the stretches in which the run was at work
        self._worked: list[float] = []  # how long it had worked before each
        self._stopped: float | None = None

    def feed(self, events: Iterable[Entry], jobs: Sequence[JobRecord]) -> None:
        """`jobs` are all the run's, read before the events, so that the events of each are there."""
        records = {job.id: job for job in jobs}
        for event in events:
            if event.job is None:
                self._of_engine(event)
            elif event.job in records:
                self._of_job(event, self._job(records[event.job]))
            else:
                break  # it began between the two reads
            self.seen = event.id
        for job in jobs:
            span = self._job(job)
            span.job, span.end, span.cost_usd = job, job.ended, job.cost_usd or 0
            if job.ended and (call := self._calls.pop(job.id, None)):
                call.end = job.ended

    def spans(self, *, calls: bool) -> list[Span]:
        flat: list[Span] = []
        for top in self._top:
            flat.append(top)
            if top.kind == "step":
                top.cost_usd = sum(span.cost_usd for span in top.inside)
            for span in top.inside:
                flat += [span, *span.inside] if calls else [span]
        return flat

    def worked(self, at: float) -> float:
        """Seconds of work up to then. Waits are left out, or one night parked would flatten every bar."""
        place = bisect_right(self._starts, at) - 1
        if place < 0:
            return 0
        so_far = self._worked[place] + at - self._starts[place]
        if place + 1 < len(self._starts):
            return min(so_far, self._worked[place + 1])
        return so_far if self._stopped is None else so_far - max(at - self._stopped, 0)

    @property
    def going(self) -> bool:
        return bool(self._starts) and self._stopped is None

    def _set_off(self, at: float) -> None:
        if not self.going:
            self._worked.append(self.worked(at))
            self._starts.append(at)
            self._stopped = None

    def _of_engine(self, event: Entry) -> None:
        span = Span(f"e{event.id}", event.kind, 0, event.text, event.at, event.at)
        step = self._step
        if step and event.kind in ("step", "outcome", *_STOPS):
            step.end, self._step, self._stopped = event.at, None, event.at
        if event.kind == "step":
            self._set_off(event.at)
            span.text, span.end, self._step = event.text or event.step, None, span
            self._top.append(span)
        elif step and event.kind == "outcome":
            step.text += f" → {event.text}"
        elif step and event.kind not in _STOPS:
            span.depth = 1
            step.inside.append(span)
        else:
            self._top.append(span)

    def _job(self, job: JobRecord) -> Span:
        if job.id not in self._jobs:
            name = f"{job.agent} in {job.seat}" if job.agent else job.name
            span = self._jobs[job.id] = Span(f"j{job.id}", "job", 1, name, job.started, job.ended, job)
            steps = (top for top in reversed(self._top) if top.kind == "step" and top.start <= job.started)
            step = next(steps, None)
            insort(step.inside if step else self._top, span, key=lambda each: each.start)
        return self._jobs[job.id]

    def _of_job(self, event: Entry, job: Span) -> None:
        assert job.job
        if call := self._calls.pop(job.job.id, None):
            call.end = event.at
        if event.kind not in ("result", "message"):
            span = Span(f"e{event.id}", event.kind, 2, event.text, event.at, event.at, job.job)
            job.inside.append(span)
            if event.kind == "tool":
                span.end, span.call, self._calls[job.job.id] = None, event.id, span
