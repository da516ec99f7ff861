"""Keeping the line's note on each ticket true: why it is parked, or nothing."""

import hashlib
from collections.abc import Iterator

from alf_tui.engine.claims import on_runner
from alf_tui.engine.factory import Factory
from alf_tui.engine.scrubbing import Scrubber
from alf_tui.errors import Delayed, UsageError
from alf_tui.forges.marks import COMMAND
from alf_tui.store.runs import Run, Status
from alf_tui.workflows.ticket.data import NAME
from alf_tui.workflows.ticket.watch_tickets import TAKING_NEWS
from seats.text import printable

_EVIDENCE = 6000  # characters


class ParkWatcher:
    def __init__(self, factory: Factory) -> None:
        self._factory, self._facts = factory, factory.facts("noted")
        self._noted: dict[str, str] = self._facts.all()
        self._refused: dict[str, tuple[str | None, UsageError]] = {}  # not tried again until the note differs
        self._moves: int | None = None

    def __call__(self) -> Iterator[Exception]:
        if (moves := self._factory.ledger.moves) != self._moves:
            for run in self._factory.ledger.of(NAME):
                settling = run.status is Status.ACTIVE and run.step in TAKING_NEWS
                if run.target and not settling and (run.reason or run.key in self._noted):
                    try:
                        self._note(run)
                    except Delayed as delay:
                        yield delay
                        return
            self._moves = moves
        yield from (error for _, error in self._refused.values())

    def _note(self, run: Run) -> None:
        digest = None
        try:
            tracker = self._factory.targets.tracker(run.target)
            text = self._text(run, tracker.hosted)
            digest = hashlib.sha256(text.encode(errors="replace")).hexdigest() if text else None
            if digest == self._noted.get(run.key) or (
                run.key in self._refused and self._refused[run.key][0] == digest
            ):
                return
            tracker.note(run.data["ticket"]["id"], text)
        except UsageError as error:
            self._refused[run.key] = digest, error
            return
        self._refused.pop(run.key, None)
        if digest:
            self._facts.set(run.key, digest)
            self._noted[run.key] = digest
        else:
            self._facts.forget(run.key)
            del self._noted[run.key]

    def _text(self, run: Run, hosted: bool) -> str | None:
        """A ticket file is beside the board, so it is only told what it has to answer."""
        if run.reason is None or not (hosted or run.reason.code == "not_ready"):
            return None
        head = "Not ready to build." if run.reason.code == "not_ready" else f"Parked as {run.reason.code}."
        if run.reason.code != "not_ready" and on_runner(self._factory):
            head += f" To send it on, comment `{COMMAND} unpark`, with any note for the Developer after it."
        return f"{head}\n{Scrubber(self._factory)(printable(run.reason.text))[:_EVIDENCE]}"
