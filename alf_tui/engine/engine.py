"""The engine: the one thread that changes runs. Steps work in a pool and report back."""

import math
import os
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from queue import SimpleQueue

import psutil

from alf_tui.engine import claims, moves, scheduler, servers
from alf_tui.engine.allowance import Allowance
from alf_tui.engine.bell import Bell
from alf_tui.engine.catalogue import GONE
from alf_tui.engine.context import Context
from alf_tui.engine.factory import Factory
from alf_tui.engine.flight import Flight, is_disk_full
from alf_tui.engine.options import Options
from alf_tui.engine.states import State
from alf_tui.engine.watching import Poll, Watch, Watcher
from alf_tui.engine.workflow import Action, End, Lane, Result, Start, Stop
from alf_tui.errors import LineStopped, UsageError
from alf_tui.store import jobs, line, signals
from alf_tui.store.line import Line
from alf_tui.store.runs import Run, Status
from alf_tui.store.signals import Signal
from seats.jobs.awake import Awake
from seats.jobs.job import Job, warm
from seats.repository import OWN_REFS

_SAME_FAULTS = 3  # then the trouble is not the tickets', and the rest of the queue is spared
_PATIENCE = 120  # seconds that a call with an `until` waits, with nothing to do, for a run's deadline
_BY_PERSON = "by you"
_DISK_FULL = (
    "The disk is full, so the line has stopped. Nothing is lost: free some space, and start it again."
)


class Engine:
    def __init__(
        self,
        factory: Factory,
        options: Options,
        watchers: Sequence[Watcher] = (),
        release: Callable[[], None] = lambda: None,
    ) -> None:
        """The caller holds the repository's lock, and `release` gives it up when `run` ends."""
        self.factory, self._options, self._release = factory, options, release
        self._ledger = factory.ledger
        self._workflows = factory.workflows
        self._squared = -1  # the catalogue's count of changes when every run was last on its edition
        self._bell = Bell(factory.project.bell)
        self._pool = ThreadPoolExecutor(2, "step")  # for steps that need no seat; the others get a thread
        self._threads: list[threading.Thread] = []
        self._reports: SimpleQueue[Flight | Poll] = SimpleQueue()
        self._flights: dict[str, Flight] = {}
        self._queue: tuple[object, dict[str, tuple[Run, str]]] = None, {}
        self._boarding: list[Flight] = []  # they set off once their move is stored
        self._watch, self._polling = Watch(watchers), False
        self._polled: int | None = None  # the ledger's count of moves at the last poll
        self._reaped = 0  # and when servers were last looked for
        self._allowance = Allowance(factory, options)
        self._awake = Awake()
        self._wanted: set[str] = set()  # the runs that this call's targets asked for
        self._faults: Counter[str] = Counter()  # since the last draft
        self._paused: str | None = None
        self._last = Poll(0)
        self._line = Line(pid=os.getpid(), born=psutil.Process().create_time())
        self._stopping = False
        factory.tends_all = options.tend_all
        if options.max_usd is not None:
            factory.on_cost = self._bell.ring

    def run(self) -> None:
        """Until nothing can move or, with `stay`, until `stop`."""
        try:
            self._recover()
            while not self.factory.leave.is_set() and self._tick():
                due = min(
                    [*self._ledger.deadlines.values(), time.time() + 1 if self._polling else self._watch.due]
                )
                self._bell.sleep(due - time.time())
        except Exception as error:
            if is_disk_full(error):
                raise LineStopped(_DISK_FULL) from error
            raise
        finally:
            self._close()

    def stop(self, workers: bool) -> None:
        """From any thread. Workers that are left running are adopted by the next engine."""
        if workers:
            self._stopping = True
        else:
            self.factory.leave.set()
        self._bell.ring()

    def _recover(self) -> None:
        factory, git_dir = self.factory, self.factory.project.git_dir
        self._workflows.settle()
        warm()
        branches = [git_dir / f"refs/heads/{name}.lock" for name in factory.facts("branch").all()]
        own = [git_dir / OWN_REFS, *git_dir.glob("worktrees/alf-*")]
        factory.repository.clear_locks(
            [*branches, *(lock for place in own for lock in place.rglob("*.lock"))]
        )
        servers.reap(factory)
        if any(Job(factory.project.job(job.id)).alive() for job in jobs.unended(factory.store)):
            factory.services.adopt()
        for run in list(self._ledger.active.values()):
            if run.seat and self._action(run):
                self._board(run, recovering=True)

    def _tick(self) -> bool:
        """Reconcile, then dispatch. False when the engine's work is over."""
        ledger, now = self._ledger, time.time()
        self._stopping |= now >= (self._options.until or math.inf)
        self._workflows.settle()
        while not self._reports.empty():
            report = self._reports.get()
            self._land(report, now) if isinstance(report, Flight) else self._take_poll(report, now)
        self._park_outdated()
        pending = signals.pending(self.factory.store)
        self.factory.refresh()  # after they are read: a command comes with any edit that was made before it
        for signal in pending:
            self._deliver(signal, now)
        for key in [key for key, deadline in ledger.deadlines.items() if deadline <= now]:
            if (run := ledger.get(key)) and (workflow := self._workflows.of(run)) is not GONE:
                ledger.apply(moves.expire(workflow, run, now))
        if self._reaped != ledger.moves:  # before a seat can pass to another run
            self._reaped = ledger.moves
            servers.reap(self.factory, [run.key for run in ledger.active.values() if run.seat])
        self._dispatch()
        sent = ledger.save()
        if sent:
            self._bell.ring()
        self._set_off()
        self._announce()
        if self._stopping:
            return bool(self._flights)
        idle = not (self._flights or self._polling or sent)
        if not self._polling and (now >= self._watch.due or (idle and self._polled != ledger.moves)):
            self._polling, idle = True, False
            count = ledger.moves
            self._thread(lambda: self._report(self._watch.poll(count)))
        horizon = now + _PATIENCE if self._options.until else math.inf
        timed = filter(None, map(ledger.get, ledger.deadlines))
        waits = any(ledger.deadlines[run.key] < horizon and not run.card.question for run in timed)
        return self._options.stay or not idle or waits or self._last.delayed

    def _park_outdated(self) -> None:
        """Runs whose workflow has changed under them. A step at work is ended first, and its work saved."""
        if self._squared == (changes := self._workflows.changes):
            return
        self._squared = changes
        for run in self._ledger.of():
            if move := self._workflows.outdate(run):
                if flight := self._flights.get(run.key):
                    flight.context.interrupt()
                    self._squared = -1
                else:
                    self._ledger.apply(move)

    def _land(self, flight: Flight, now: float) -> None:
        context, result = flight.context, flight.result
        del self._flights[context.key]
        if flight.disk_full:
            raise LineStopped(_DISK_FULL)
        if result is None:
            return
        move = moves.finish(context.workflow, context.run, context.data, result, now)
        run = self._ledger.apply(move, context.notes, result.signals if isinstance(result, Result) else ())
        for start in result.starts if isinstance(result, Result) else ():
            self._start(start, now)
        if run.card.pr and not context.run.card.pr:
            self._allowance.opened += 1
            self._faults.clear()
        if isinstance(result, Stop) and result.code in ("cannot_start", "died"):
            self._faults[run.card.says] += 1
            if result.pause or self._faults[run.card.says] >= _SAME_FAULTS:
                self._paused = self._paused or run.card.says

    def _take_poll(self, poll: Poll, now: float) -> None:
        if poll.error:
            raise poll.error
        self._polling, self._polled = False, poll.moves
        self._last = replace(poll, signals=[], starts=[])
        for start in poll.starts:
            self._start(start, now)
        for signal in poll.signals:
            if signal.run in self._flights:
                signals.add(self.factory.store, signal)  # it has to outlast the step
            else:
                self._deliver(signal, now)

    def _start(self, start: Start, now: float) -> None:
        self._wanted.add(start.key)
        if self._ledger.get(start.key) is None and (workflow := self._workflows.get(start.workflow)):
            self._ledger.apply(moves.begin(workflow, start, now))
            self._squared = -1 if workflow.edition else self._squared  # it may have changed meanwhile

    def _deliver(self, signal: Signal, now: float) -> None:
        run, refusal = self._ledger.get(signal.run or ""), None
        if signal.run is None:
            refusal = self._obey(signal)
        elif run is None:
            refusal = f"there is no run {signal.run}"
        elif signal.version not in (None, run.version):
            refusal = f"{run.key} has moved on since you saw it"
        elif signal.name not in run.accepts:
            if signal.version is None and run.status is not Status.ENDED:
                return  # it waits until it fits
            refusal = f"{run.key} does not take {signal.name} now"
        elif flight := self._flights.get(run.key):
            flight.context.interrupt()  # its work is saved first, and the signal is still there after
            return
        elif (workflow := self._workflows.of(run)) is GONE and signal.name != "cancel":
            if isinstance(move := self._workflows.renew(run, signal, now), str):
                refusal = move
            else:
                self._ledger.apply(move)
        else:
            self._ledger.apply(moves.receive(workflow, run, signal, now))
            if signal.name == "unpark" and self._paused != _BY_PERSON:
                self._obey(Signal("resume"))
        if signal.id:
            self._ledger.handle(signal, refusal)

    def _obey(self, signal: Signal) -> str | None:
        """A signal to the engine itself. Returns its refusal."""
        if signal.name == "start":
            try:
                self.factory.targets.start(signal.payload["target"])
            except UsageError as error:
                return str(error)
            self._watch.due = 0
            self._ledger.moves += 1  # a poll that is under way has not seen this target
        elif signal.name == "begin":
            given = signal.payload
            if (workflow := self._workflows.get(given["workflow"])) is None:
                return f"there is no workflow {given['workflow']}"
            self._start(
                Start(workflow.name, given["key"], workflow.data.model_validate(given["data"])), time.time()
            )
        elif signal.name == "pause":
            self._paused = _BY_PERSON
        elif signal.name == "resume":
            self._paused = None
            self._faults.clear()
            self.factory.signed_out.clear()
        else:
            return f"the engine does not take {signal.name}"
        return None

    def _dispatch(self) -> None:
        ledger, broke = self._ledger, self._allowance.out_of_money()
        for flight in self._flights.values():
            if self._stopping or (broke and flight.action.spends):
                flight.context.interrupt()
        held, queue = self._carry_on(broke)
        # A step without a seat is brief, and may be about to free a run that should go first.
        if self._paused or self._polled is None or any(not run.seat for run in held):
            return
        lanes = [run for run in held if run.lane]
        # A run that waits out a limit has left its lane, and is on its way to a draft all the same.
        waiting = (ledger.get(key) for key in ledger.deadlines)
        flying = [*lanes, *(run for run in waiting if run and run.state not in (None, State.RECEIVED))]
        queue = self._allowance.ration(queue)
        room = self._options.lanes or self.factory.config.lanes
        if len(lanes) >= room:
            queue = [entry for entry in queue if entry[1] != Lane]
        granted = scheduler.grant(
            self._claims(queue, broke),
            lanes=room,
            budget=self._options.budget - self._allowance.drafted - sum(not run.card.pr for run in flying),
            held=[run.lane for run in lanes if run.lane],
            seats=[run.seat for run in held if run.seat],
        )
        for key, lane in granted.items():
            self._seat(ledger.active[key], lane)

    def _carry_on(self, broke: bool) -> tuple[list[Run], list[tuple[Run, str]]]:
        """Begin each step that has all it needs. Returns the runs at work, and the rest with their needs."""
        # A queue may hold thousands, and a run that has not changed still needs the same.
        terms = self._stopping, broke, self._workflows.changes
        known = self._queue[1] if self._queue[0] == terms else {}
        held, queue = [], {}
        for key, run in list(self._ledger.active.items()):
            if (entry := known.get(key)) and entry[0] is run:
                queue[key] = entry
            elif key in self._flights:
                held.append(run)
            elif action := self._action(run):
                needs = self._workflows.of(run)[run.step].needs
                if self._stopping or (action.spends and (broke or not self._options.agents)):
                    if run.seat:
                        self._ledger.apply(moves.unseat(run))
                elif run.seat or not needs:
                    held.append(self._seat(run, run.lane))
                else:
                    queue[key] = run, needs
        self._queue = terms, queue
        return held, list(queue.values())

    def _claims(self, queue: Sequence[tuple[Run, str]], broke: bool) -> Iterator[scheduler.Claim]:
        for run, needs in queue:
            begun, drafted = run.state != State.RECEIVED, bool(run.card.pr)
            wanted = run.key in self._wanted or not run.target or run.chain
            if (begun or (wanted and not broke)) and self._ledger.settled(run.blockers):
                yield scheduler.Claim(
                    run.key, needs, drafted, begun, self._ledger.chain(run.key), run.data["lane"]
                )

    def _action(self, run: Run) -> Action | None:
        """None for a run whose workflow this engine does not have."""
        workflow = self._workflows.of(run)
        action = workflow[run.step].action if run.step in workflow else None
        return action if isinstance(action, Action) else None

    def _seat(self, run: Run, lane: int | None) -> Run:
        run = self._ledger.apply(moves.seat(self._workflows.of(run), run, lane))
        self._board(run)
        return run

    def _board(self, run: Run, *, recovering: bool = False) -> None:
        workflow, action = self._workflows.of(run), self._action(run)
        assert action
        context = Context(self.factory, workflow, run, workflow.data.model_validate(run.data))
        self._flights[run.key] = Flight(context, claims.claiming(self.factory, run, action), recovering)
        self._boarding.append(self._flights[run.key])

    def _set_off(self) -> None:
        if self._boarding and self.factory.disk_full():
            raise LineStopped(_DISK_FULL)
        for flight in self._boarding:

            def fly(flight: Flight = flight) -> None:
                flight.fly()
                self._report(flight)

            self._thread(fly) if flight.context.run.seat else self._pool.submit(fly)
        self._boarding = []
        seated = any(flight.context.run.seat for flight in self._flights.values())
        self._awake.hold() if seated else self._awake.release()

    def _thread(self, work: Callable[[], None]) -> None:
        self._threads = [
            *filter(threading.Thread.is_alive, self._threads),
            threading.Thread(target=work, daemon=True),
        ]
        self._threads[-1].start()

    def _report(self, report: Flight | Poll) -> None:
        self._reports.put(report)
        self._bell.ring()

    def _announce(self) -> None:
        factory, options = self.factory, self._options
        said = replace(
            self._line,
            targets=sorted({name for name, _ in factory.targets.started.values()}),
            lanes=options.lanes or factory.config.lanes,
            budget=options.budget,
            drafted=self._allowance.drafted,
            sandbox=factory.sandbox.name,
            agents=list(factory.config.agents),
            scripted=options.scripted,
            paused=self._paused,
            spent=self._allowance.spent(),
            notices=[*filter(None, [factory.config_fault, self._allowance.held]), *self._last.notices],
        )
        if said != self._line:
            self._line = said
            line.write(factory.store, said)

    def _land_last(self) -> None:
        """A run that came to its end as the engine went is not left for the next one."""
        while not self._reports.empty():
            if isinstance(report := self._reports.get(), Flight) and isinstance(report.result, Result):
                context = report.context
                if isinstance(context.workflow[context.run.step].next.get(report.result.outcome), End):
                    self._land(report, time.time())
                    self._ledger.save()

    def _close(self) -> None:
        factory = self.factory
        try:
            factory.leave.set()
            self._pool.shutdown(cancel_futures=True)
            for thread in self._threads:
                thread.join(10)
            self._watch.close()
            self._awake.release()
            servers.reap(factory)
            self._land_last()
            if not jobs.unended(factory.store):
                factory.services.down()
            line.write(factory.store, replace(self._line, pid=None))
        except Exception as error:
            if not is_disk_full(error):
                raise
        finally:
            self._bell.close()
            self._release()
