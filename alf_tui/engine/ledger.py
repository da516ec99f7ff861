"""Every run, in memory. Any thread may read it; only the engine's changes it."""

from collections.abc import Iterable, Sequence

from alf_tui.branches.work import Work
from alf_tui.engine.data import Data
from alf_tui.engine.moves import Move
from alf_tui.store import runs
from alf_tui.store.database import Store
from alf_tui.store.runs import Note, Run, Status
from alf_tui.store.signals import Signal
from alf_tui.tickets.graph import chain_lengths


class Ledger:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._runs: dict[str, Run] = {}
        self._by_workflow: dict[str, dict[str, Run]] = {}
        self._read: dict[str, tuple[Run, Data]] = {}
        self._chains: dict[str, int] | None = None
        self.active: dict[str, Run] = {}
        self.deadlines: dict[str, float] = {}
        self.open_drafts: set[str] = set()
        self.moves = 0  # rises with every change
        self._changed: dict[str, Run] = {}
        self._notes: list[Note] = []
        self._sent: list[Signal] = []
        self._handled: list[tuple[Signal, str | None]] = []
        for run in runs.load(store).values():
            self._index(run)

    def get(self, key: str) -> Run | None:
        return self._runs.get(key)

    def of(self, workflow: str | None = None) -> list[Run]:
        return list((self._runs if workflow is None else self._by_workflow.get(workflow, {})).values())

    def read[D: Data](self, run: Run, model: type[D]) -> D:
        """The run's data, shared between readers: not to be changed."""
        known = self._read.get(run.key)
        if known and known[0] is run and isinstance(known[1], model):
            return known[1]
        data = model.model_validate(run.data)
        self._read[run.key] = run, data
        return data

    def work(self, keys: Iterable[str]) -> dict[str, Work]:
        return {key: self.read(run, Data).work for key in keys if (run := self.get(key))}

    def settled(self, keys: Iterable[str]) -> bool:
        return all((run := self.get(key)) and run.settled for key in keys)

    def chain(self, key: str) -> int:
        if self._chains is None:
            self._chains = chain_lengths({each: run.blockers for each, run in self._runs.items()})
        return self._chains[key]

    def apply(self, move: Move, notes: Sequence[Note] = (), sent: Sequence[Signal] = ()) -> Run:
        self._index(move.run)
        self._changed[move.run.key] = move.run
        self._notes += [*notes, *move.notes]
        self._sent += sent
        self.moves += 1
        return move.run

    def handle(self, signal: Signal, refusal: str | None) -> None:
        self._handled.append((signal, refusal))

    def save(self) -> bool:
        """Store all that has been applied, in one transaction. True if that sent signals."""
        sent = bool(self._sent)
        if self._changed or self._handled:
            runs.save(self._store, self._changed.values(), self._notes, self._sent, self._handled)
            self._changed, self._notes, self._sent, self._handled = {}, [], [], []
        return sent

    def _index(self, run: Run) -> None:
        before = self._runs.get(run.key)
        if before is None or before.blockers != run.blockers:
            self._chains = None
        self._runs[run.key] = self._by_workflow.setdefault(run.workflow, {})[run.key] = run
        self._read.pop(run.key, None)
        if run.status is Status.ACTIVE:
            self.active[run.key] = run
        else:
            self.active.pop(run.key, None)
        if run.deadline is None:
            self.deadlines.pop(run.key, None)
        else:
            self.deadlines[run.key] = run.deadline
        is_open = run.card.pr and run.status is not Status.ENDED
        (self.open_drafts.add if is_open else self.open_drafts.discard)(run.key)
