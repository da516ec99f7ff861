"""A run as a waterfall."""

from collections.abc import Iterable, Sequence

from textual.widget import Widget

from alf_tui.store import history, jobs
from alf_tui.store.board import money
from screens import words
from screens.actions import action
from screens.client import Client
from screens.spans import Span, Timeline
from screens.triage import RunView
from screens.words import said
from widgets import waterfall
from widgets.canvas import Bar
from widgets.table import Column, Columns, Table
from widgets.text import Line, Para, joined, para

_EVENTS = 1000  # of a run with more, the earlier tool calls are read when they are asked for
COLUMNS = Columns(
    (
        Column("STEP", 20, share=4),
        Column("TIME", 6, right=True),
        Column("COST", 6, right=True),
        Column("", 14, share=5),
    )
)


def _seconds(length: float) -> str:
    return (
        f"{length * 1000:.0f}ms"
        if length < 1
        else f"{length:.1f}s"
        if length < 10
        else words.duration(length)
    )


class TraceScreen(RunView):
    """A live waterfall of a run's steps, jobs, gates and tool calls. Time spent waiting is left out."""

    TAB = "trace"
    HINTS = ("back", "open", "calls", "earlier", "log", "next")

    def __init__(self, client: Client, key: str) -> None:
        super().__init__(client, key)
        self._timeline = Timeline()
        self._spans: Sequence[Span] = ()
        self._whole = 0.0
        self._calls = True
        self._most = _EVENTS
        self.left_out = 0  # the id of the event up to which tool calls are
        self._caption = Bar(self._selected)
        self._table = Table(self._line, self._moved, self._headings)
        self._table.empty = [
            para("Nothing has happened yet. Each step will appear here as it begins.", "muted")
        ]
        self.panes, self._table.lit = (self._table,), True
        self._second = 0

    def body(self) -> Iterable[Widget]:
        return self._table, self._caption

    @property
    def span(self) -> Span | None:
        return self._spans[self._table.index] if self._spans else None

    def reread(self) -> None:
        store = self.client.store
        records = jobs.of_run(store, self.run_key)
        events = []
        if not (seen := self._timeline.seen):
            seen = self.left_out = history.before_the_last(store, self.run_key, self._most)
            events = history.told(store, self.run_key, seen)
        self._timeline.feed(events + history.events(store, self.run_key, seen), records)
        self._table.footing = self.hint("earlier", "shows earlier tool calls") if self.left_out else ()
        at_end = self._table.index == len(self._spans) - 1
        follow = self._timeline.going and (at_end or not self._spans)
        self._spans = self._timeline.spans(calls=self._calls)
        self._measure()
        self._table.show([span.key for span in self._spans], asked=True)
        if follow:
            self._table.jump(end=True)
        self._caption.redraw()

    def tick(self) -> None:
        if self._timeline.going and self._second != int(words.now()):
            self._measure()
            self._table.redraw()

    def label(self, name: str) -> str:
        return f"{'hide' if self._calls else 'show'} tool calls" if name == "calls" else super().label(name)

    def _moved(self) -> None:
        self._caption.redraw()
        self.footer.redraw()

    def _measure(self) -> None:
        self._second, self._whole, row = int(words.now()), self._timeline.worked(words.now()), self.row
        self._table.heading = words.titled(row) if row else said(self.run_key)
        self._table.corner = joined([said(f"{_seconds(self._whole)} of work"), said(row.cost if row else "")])

    def _headings(self, room: int) -> Sequence[Line]:
        names = [((column.heading, "muted bold"),) for column in COLUMNS.all[:-1]]
        return [COLUMNS.line([*names, waterfall.axis(self._whole, COLUMNS.widths(room)[-1])], room)]

    def _line(self, index: int, room: int) -> Line:
        span, width = self._spans[index], COLUMNS.widths(room)[-1]
        mark, tone, text_tone = words.KINDS.get(span.kind, words.PLAIN_KIND)
        if span.kind == "job" and span.job:
            ((mark, tone),) = words.job_mark(span.job)
        start = self._timeline.worked(span.start)
        length = (self._whole if span.end is None else self._timeline.worked(span.end)) - start
        lasts = span.kind in ("step", "job", "tool")
        name = said(
            span.text, "bold" if span.kind == "step" else "muted" if span.kind == "tool" else text_tone
        )
        drawn = (
            waterfall.bar(start, length, self._whole, width, tone)
            if lasts
            else waterfall.moment(start, self._whole, width, mark, tone)
        )
        time, cost = _seconds(max(length, 0)) * lasts, money(span.cost_usd, False)
        indent = (f"{'  ' * span.depth}{mark.strip()} ", tone)
        return COLUMNS.line([(indent, *name), said(time, "muted"), said(cost, "muted"), drawn], room)

    def _selected(self, room: int) -> Sequence[Line]:
        span = self.span
        rows = Para(said(span.text), ((f"{words.clock(span.start)} ", "muted"),)).rows(room) if span else []
        return [*rows, (), ()][:2]

    @action(
        "enter",
        "open its log",
        "Open the log of the selected job, or at the selected tool call",
        lambda view: None if view.span and view.span.job else "this line is no job",
    )
    def do_open(self) -> None:
        assert self.span and self.span.job
        self.client.host.go("log", self.run_key, self.span.job.id, self.span.call)

    @action(
        "left [",
        "earlier",
        "Show more of a long run's tool calls",
        lambda view: None if view.left_out else "every tool call is shown",
    )
    def do_earlier(self) -> None:
        self._timeline, self._most, self._calls = Timeline(), self._most * 4, True
        self.reread()
        self.footer.redraw()

    @action("z", "tool calls", "Hide or show the tool calls")
    def do_calls(self) -> None:
        self._calls = not self._calls
        self.reread()
        self.footer.redraw()
