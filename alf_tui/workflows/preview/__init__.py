"""A preview of a draft: a server on a free loopback port, or the person's own deploy. One at a time."""

import re
import time
from collections.abc import Callable, Iterator
from functools import wraps

from alf_tui.branches.work import Base, Work
from alf_tui.config import product
from alf_tui.engine import jobs, servers
from alf_tui.engine.claims import on_runner
from alf_tui.engine.context import Context, Interrupted, Left
from alf_tui.engine.data import Data
from alf_tui.engine.effects import public
from alf_tui.engine.factory import Factory
from alf_tui.engine.workflow import Code, Edge, End, On, Result, Start, Step, Stop, Workflow
from alf_tui.errors import Delayed, UsageError
from alf_tui.project import CONFIG, numbered
from alf_tui.store import previews, signals
from alf_tui.store.runs import Status
from alf_tui.store.signals import Signal
from seats.text import printable

SEAT = "Preview"
_ADDRESS = re.compile(r"https?://[^\s\"'<>\\\x00-\x1f\x7f]*[\w/]")
_LOOK_SECONDS = 0.2
_STOP_SECONDS = 300
_ENDS = {
    "stopped": "stopped",
    "quit": "stopped as the line quit",
    "time": "stopped, as its time was up",
    "over": "stopped, as its draft is no longer open",
    "replaced": "stopped for another preview",
}


class Preview(Data):
    of: str  # the run whose draft it shows
    sha: str
    engine: float = 0  # when the one that it belongs to was started
    address: str = ""
    until: float = 0
    undo: str | None = None  # the command that takes its deploy down, until that has run
    why: str = "stopped"


def settings(config: product.Preview | None) -> product.Preview:
    if config is None:
        raise UsageError(
            f"No preview is configured. Add `preview: {{start: COMMAND}}` to {CONFIG}, with a server that"
            " listens on $PORT, or `preview: {deploy: COMMAND, stop: COMMAND}`."
        )
    return config


def claim(context: Context[Preview]) -> Result | str:
    data, ledger = context.data, context.factory.ledger
    if data.undo:  # it was parked with its deploy still up
        return "deployed"
    data.title, data.engine = f"Preview of {data.of}", context.factory.started
    data.work = Work(base=Base(name=data.of, commit=data.sha), head=data.sha)
    others = (run for run in ledger.of(previews.NAME) if "over" in run.accepts and run.step != "claim")
    return Result("claimed", signals=[Signal("over", run.key, {"why": "replaced"}) for run in others])


def _mortal(step: Callable[[Context[Preview]], str]) -> Callable[[Context[Preview]], Result | str]:
    """A step after which nothing is left up, unless it says `up`. No later engine takes a preview over."""

    @wraps(step)
    def run(context: Context[Preview]) -> Result | str:
        factory, outcome = context.factory, "quit"
        try:
            if context.data.engine == factory.started:
                outcome = step(context)
            elif jobs.recorded(context).get("deploy"):
                context.data.undo = settings(factory.config.preview).stop
        except Left:
            pass
        except Interrupted:
            if any(signal.run == context.key for signal in signals.pending(factory.store)):
                raise  # that signal says where it goes
        finally:
            if outcome != "up":
                servers.end(factory, context.key)
                _take_down(context)
        return outcome

    return run


@_mortal
def start(context: Context[Preview]) -> str:
    data, config = context.data, settings(context.factory.config.preview)
    if config.start:
        server = servers.start(
            context,
            config.start,
            patience=config.patience,
            lasts=config.lasts + 1,
            credentials=config.credentials,
        )
        if not server.address:
            raise Stop("cannot_start", f"`preview.start`: {server.trouble}")
        data.address = server.address
    else:
        data.address = _deploy(context, config)
    data.until = time.time() + config.lasts
    return "up"


@_mortal
def serve(context: Context[Preview]) -> str:
    data = context.data
    server = None if data.undo else servers.of(context)
    if data.undo and settings(context.factory.config.preview).auto:
        _announce(context)
    while time.time() < data.until:
        context.go_on()
        if not (data.undo or (server and server.alive())):
            ended = server and server.exit()
            if ended and ended.ending == "timeout":
                break
            said = jobs.Done(server, ended, None).evidence() if server and ended else ""
            raise Stop("died", f"The preview's server has ended by itself\n{said}")
        context.interrupted.wait(_LOOK_SECONDS)
    return "time"


def stop(context: Context[Preview]) -> str:
    """Its server ended as the run left its seat."""
    context.data.why = context.signal.get("why", "stopped")
    return "deployed" if context.data.undo else context.data.why


def undeploy(context: Context[Preview]) -> str:
    servers.take_seat(context)
    _take_down(context)
    return context.data.why


def _deploy(context: Context[Preview], config: product.Preview) -> str:
    seat = servers.take_seat(context)
    context.data.undo = config.stop  # one that fails half way may have put something up
    done = jobs.run(context, "deploy", "hook", seat, lambda: _order(context, config.deploy, config.patience))
    printed = _ADDRESS.findall(done.job.output(1 << 16))
    if not (done.exit.ok and printed):
        fault = "printed no address" if done.exit.ok else f"failed ({done.outcome})"
        raise Stop("cannot_start", f"`preview.deploy` {fault}\n$ {config.deploy}\n{done.evidence()}")
    return printable(printed[-1])


def _announce(context: Context[Preview]) -> None:
    """Where the draft is read. The board has the address too, so a forge that refuses stops nothing."""
    factory, data = context.factory, context.data
    until = time.strftime("%Y-%m-%d %H:%M", time.gmtime(data.until))
    said = f"A preview of {data.sha[:7]} is at <{data.address}>, until {until} UTC at the latest."
    try:
        if (shown := factory.ledger.get(data.of)) and shown.card.pr:
            factory.forge.comment(shown.card.pr, public(factory, said), key=context.key)
    except (UsageError, Delayed) as error:
        context.note("gate", f"Its address was not posted: {error}")


def _take_down(context: Context[Preview]) -> None:
    if command := context.data.undo:
        order = _order(context, command, _STOP_SECONDS)
        done = jobs.run_regardless(context, "stop", context.seat(writes=False), order)
        if not done.exit.ok:
            raise Stop(
                "gate", f"`preview.stop` failed, so it may still be up\n$ {command}\n{done.evidence()}"
            )
        context.data.undo = None


def _order(context: Context[Preview], command: str | None, timeout: float) -> jobs.Order:
    data, config = context.data, context.factory.config.preview
    env = {"ALF_PREVIEW": re.sub(r"[^a-z\d]+", "-", data.of.lower()), "ALF_URL": data.address}
    return jobs.shell(command or "", timeout, env=env, credentials=config.credentials if config else ())


class PreviewWatcher:
    """A preview ends with its draft: merged, closed or cancelled. With `auto`, the next draft's follows."""

    def __init__(self, factory: Factory) -> None:
        self._factory, self._ledger = factory, factory.ledger
        self._offered = previews.offered(factory.store)

    def __call__(self) -> Iterator[Signal | Start]:
        if self._offered != bool(self._factory.config.preview):
            self._offered = not self._offered
            previews.offer(self._factory.store, self._offered)
        for run in list(self._ledger.active.values()):
            if run.workflow == previews.NAME and "over" in run.accepts:
                shown = self._ledger.get(run.data["of"])
                if not shown or shown.status is Status.ENDED:
                    yield Signal("over", run.key, {"why": "over"}, key=f"{run.key} over")
        factory, config = self._factory, self._factory.config.preview
        # Only a line that stays up: any other would be kept from ending.
        if config and config.auto and factory.fires and not on_runner(factory):
            yield from self._next()

    def _next(self) -> Iterator[Start]:
        """The oldest waiting draft whose commit has not had its turn. A parked preview holds up the rest."""
        ledger, tended = self._ledger, self._factory.tended()
        runs = ledger.of(previews.NAME)
        if any(run.status is not Status.ENDED for run in runs):
            return
        had = {run.data["sha"] for run in runs if run.card.says != _ENDS["quit"]}
        drafts = filter(None, map(ledger.get, list(ledger.open_drafts)))
        for run in sorted(drafts, key=lambda run: (run.created, run.key)):
            sha = run.card.sha
            if run.settled and sha and sha not in had and (tended is None or run.target in tended):
                key = next(key for key in numbered(f"{previews.NAME}/{sha[:7]}") if not ledger.get(key))
                yield Start(previews.NAME, key, Preview(of=run.key, sha=sha))
                return


_ENDED: dict[str, Edge] = {why: End(says) for why, says in _ENDS.items()}
_STOPPING = On(
    "stop", lambda run, data: run.status is not Status.ENDED and run.step not in ("stop", "undeploy")
)

WORKFLOW = Workflow(
    previews.NAME,
    Preview,
    [
        Step("claim", Code(claim), {"claimed": "start", "deployed": "undeploy"}, says="starting"),
        Step(
            "start", Code(start), {"up": "serve", **_ENDED}, needs=SEAT, says="starting", ahead="its address"
        ),
        Step(
            "serve",
            Code(serve),
            _ENDED,
            needs=SEAT,
            says=lambda data: data.address,
            ahead=lambda data: time.strftime("ends at %H:%M", time.localtime(data.until)),
        ),
        Step("stop", Code(stop), {"deployed": "undeploy", **_ENDED}, says="stopping"),
        Step("undeploy", Code(undeploy), _ENDED, needs=SEAT, says="taking it down"),
    ],
    on={"cancel": On("stop"), "over": _STOPPING},
    unpark="claim",
)
WATCHERS = (PreviewWatcher,)
