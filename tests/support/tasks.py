"""A line that stays up, with a clock that the test turns."""

import threading
import time
from contextlib import contextmanager
from datetime import datetime

from alf_tui.engine.options import Options
from alf_tui.store import runs
from alf_tui.workflows.line import open_engine
from alf_tui.workflows.tasks import watch

INBOX = ".scratch/intake/issues"
EVIDENCE = [{"file": "README.md", "quote": "# Sample"}]


def verdict(category="easy", **more):
    given = {
        "why": "The header is wrong.",
        "evidence": EVIDENCE,
        "what": "Mend it.",
        "criteria": ["It is mended"],
    }
    return {"say": {"category": category, **given, **more}}


class Standing:
    def __init__(self, factory, monkeypatch):
        self.factory, self.now, self._polls = factory, datetime(2027, 3, 1, 12).timestamp(), 0
        monkeypatch.setattr(watch, "time", self)

    def time(self):
        """Asked once a poll."""
        self._polls += 1
        return self.now

    @contextmanager
    def up(self, **tasks):
        if tasks:
            self.factory.configure(tasks=tasks)
        self._engine = open_engine(self.factory.project, Options(stay=True))
        self._thread = threading.Thread(target=self._engine.run)
        self._thread.start()
        try:
            self.polled()
            yield self
        finally:
            self._engine.stop(workers=True)
            self._thread.join()

    def polled(self):
        """Until a whole poll that began after now has been acted on."""
        wanted = self._polls + 2
        while self._polls < wanted:
            assert self._thread.is_alive()
            self._engine._watch.due = 0
            self._engine._bell.ring()
            time.sleep(0.02)

    def quiet(self):
        """Until two looks in a row find the same runs, and none at work."""
        last = None
        while True:
            self.polled()
            busy, now = bool(self._engine._flights), runs.load(self.factory.store)
            if now == last and not busy:
                return self.factory.rows()
            last = None if busy else now

    def later(self, hours):
        self.now += hours * 3600
        return self.quiet()

    def runs(self, workflow):
        found = [run for run in runs.load(self.factory.store).values() if run.workflow == workflow]
        return sorted(found, key=lambda run: run.created)

    def ends(self, workflow):
        return [run.card.says for run in self.runs(workflow)]

    def write(self, number, text="The header is off.", labels=""):
        path = self.factory.repo / INBOX / f"{number:02}-ticket.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"# Ticket {number}\n\n" + f"Labels: {labels}\n\n" * bool(labels) + f"{text}\n")
        return path

    def filed(self):
        return [path.read_text() for path in sorted((self.factory.repo / INBOX).glob("*.md"))]

    def decide(self, command, *more):
        [row] = [row for row in self.quiet().values() if row.flag == "ASK"]
        self.factory.alf(command, row.key, *more)
        return self.quiet()
