"""A run's jobs, one log at a time."""

from collections.abc import Iterable, Sequence
from functools import partial

from textual.widget import Widget

from alf_tui.store import history, jobs
from alf_tui.store.board import money
from alf_tui.store.jobs import JobRecord
from screens import words
from screens.actions import action
from screens.client import Client
from screens.triage import RunView
from screens.words import said
from seats.jobs.log import place_of
from seats.text import printable
from widgets.canvas import Group
from widgets.field import Field
from widgets.log import Log
from widgets.table import Table
from widgets.text import Line, Para, joined, para, spread


def transcript_line(line: str, previous: str) -> Para:
    """A transcript's line is its kind, a tab and its text."""
    kind, tab, text = line.partition("\t")
    if not tab or (kind not in words.KINDS and kind != "output"):
        return raw_line(line, previous)  # the rest of a very long line
    mark, mark_tone, tone = words.KINDS.get(kind, words.PLAIN_KIND)
    spans = ((printable(text).expandtabs(4), tone),)
    if kind == "result":
        return Para(spans, (("  │ ", mark_tone),), (("  │ ", mark_tone),))
    goes_on = kind == "message" and previous.startswith("message\t")
    return Para(spans, (("  " if goes_on else f"{mark} ", mark_tone),))


def raw_line(line: str, previous: str) -> Para:
    return para(printable(line).expandtabs(4))


def _searching(view: LogScreen) -> str | None:
    return None if view.output.file and view.output.file.words else "nothing is being searched for"


def _a_job(view: LogScreen) -> str | None:
    return None if view.job else "no job has run yet"


class LogScreen(RunView):
    """What each of a run's agents and checks printed. It follows from one job into the next."""

    DEFAULT_CSS = """
    LogScreen #jobs { width: 38; }
    LogScreen.-narrow #jobs { display: none; }
    """
    TAB = "log"
    FOLLOWS = True
    HINTS = (
        "back",
        "earlier",
        "later",
        "search",
        "next_match",
        "previous_match",
        "raw",
        "follow",
        "retry",
        "next",
    )

    def __init__(self, client: Client, key: str, job: int | None = None, call: int = 0) -> None:
        super().__init__(client, key)
        self.output = Log(self._caption)
        self._list = Table(self._line, self._open, heading="Jobs", id="jobs")
        self.panes, self.output.lit = (self.output,), True
        self._jobs: Sequence[JobRecord] = ()
        self._wanted, self._call, self._raw = job, call, False
        self._search = 0  # rises with each search, which ends the one before
        self._second = 0

    def body(self) -> Iterable[Widget]:
        yield Group(self._list, self.output, classes="body across")

    @property
    def job(self) -> JobRecord | None:
        return self._jobs[self._list.index] if self._jobs else None

    def reread(self) -> None:
        before, self._jobs = self._jobs, jobs.of_run(self.client.store, self.run_key)
        at_end = self.output.following and self._list.index == len(before) - 1
        self._list.show([str(job.id) for job in self._jobs])
        if self._jobs and not before:
            last = self._jobs[-1]
            # A check that passed says less than the agent before it.
            telling = [job for job in self._jobs if job.kind == "agent" and words.went_well(last)] or [last]
            self._list.select(str(self._wanted or telling[-1].id))
            self._open()
            self._go_to_call()
        elif at_end and len(self._jobs) > len(before):
            self._list.jump(end=True)
        self._caption()

    def tick(self) -> None:
        self.output.look()
        if self._second != int(words.now()) and any(job.ended is None for job in self._jobs):
            self._second = int(words.now())
            self._list.redraw()
            self._caption()

    def on_unmount(self) -> None:
        self._search += 1

    def label(self, name: str) -> str:
        return "transcript" if name == "raw" and self._raw else super().label(name)

    def _open(self) -> None:
        if self.job:
            self._search += 1
            files = jobs.files(self.client.project, self.job)
            self.output.open(*((files.raw, raw_line) if self._raw else (files.transcript, transcript_line)))
            self._caption()

    def _go_to_call(self) -> None:
        file = self.output.file
        if not (self._call and self.job and file):
            return
        calls = history.calls(self.client.store, self.run_key, self.job.id, self._call)

        def show(place: int | None) -> None:
            if place is not None and file is self.output.file:
                file.look()
                self.output.begin_at(place)

        self.client.host.background(partial(place_of, file.path, calls), show)

    def _caption(self) -> None:
        output, job = self.output, self.job
        output.heading = words.titled(self.row) if self.row else said(self.run_key)
        output.empty = para(
            "Nothing has been printed." if job else "No job has run yet. Its log will appear here.", "muted"
        )
        if job:
            live = job.ended is None
            place = said(f"{self._list.index + 1}/{len(self._jobs)}", "muted")
            output.corner = (*words.job_mark(job), *said(words.job_name(job)), (" ", ""), *place)
            output.footing = joined(
                [
                    said(job.seat, "primary"),
                    words.pace(self.client.project, job) if live else said(words.job_end(job)),
                    said(money(job.cost_usd or 0, False)),
                    said("raw" * self._raw, "warning"),
                    said("following" * (live and output.following), "success"),
                    said(f"/{output.file.words}" if output.file and output.file.words else "", "warning"),
                ]
            )
        output.redraw()
        self.footer.redraw()

    def _line(self, index: int, room: int) -> Line:
        job = self._jobs[index]
        name = said(words.job_name(job), "" if job.kind == "agent" else "muted")
        return spread(
            (*words.job_mark(job), *name), ((f" {words.duration(words.elapsed(job))}", "muted"),), room
        )

    def _mark(self, text: str | None) -> None:
        self._search += 1
        if self.output.file:
            self.output.file.words, self.output.file.found = text or "", None
            self._caption()

    def _find(self, *, back: bool) -> None:
        file = self.output.file
        if not (file and file.words):
            return
        self._search = search = self._search + 1
        if file.found is not None:
            start = file.found if back else file.after(file.found)
        else:
            start = file.end if back and self.output.following else self.output.top[0]

        def show(place: int | None) -> None:
            if search != self._search:
                return
            self.client.message = None
            if place is None:
                whole = "" if self._raw else " Only the raw stream has long lines whole."
                self.client.say(f"{file.words} is not in this log.{whole}", "warning")
            else:
                file.look()
                file.found = place
                self.output.reveal(place)

        self.client.say("Searching…", "muted")
        self.client.host.background(
            partial(file.search, start, back=back, wanted=lambda: search == self._search), show
        )

    @action(
        "left [",
        "earlier",
        "The job before this one",
        lambda view: None if view._list.index else "this is the first job",
    )
    def do_earlier(self) -> None:
        self._list.step(-1)

    @action(
        "right ]",
        "later",
        "The job after this one",
        lambda view: None if view._list.index < len(view._jobs) - 1 else "this is the latest job",
    )
    def do_later(self) -> None:
        self._list.step(1)

    @action("v", "raw", "Switch between the transcript and the raw stream", _a_job)
    def do_raw(self) -> None:
        self._raw = not self._raw
        self._open()

    @action("f", "follow", "Go to the end of the newest job, and stay there", _a_job)
    def do_follow(self) -> None:
        self._list.jump(end=True)
        self.output.jump(end=True)

    @action("/", "search", "Search this log, in any case", _a_job)
    def do_search(self) -> None:
        def ended(text: str | None) -> None:
            self._mark(text)
            self._find(back=self.output.following)

        self.type_in_footer(Field(hint="search this log"), self._mark, ended)

    @action("n", "next match", "The next match", _searching)
    def do_next_match(self) -> None:
        self._find(back=False)

    @action("N", "previous match", "The match before", _searching)
    def do_previous_match(self) -> None:
        self._find(back=True)

    def do_back(self) -> None:
        if _searching(self):
            super().do_back()
        else:
            self._mark("")
