"""Triggers: what starts a standing task. Each says what holds now, and an event is what is new."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Literal, Protocol

lazy from cronsim import CronSim

from alf_tui.config.schema import Config
from alf_tui.config.tasks import schedule
from alf_tui.forges.forge import Listed
from alf_tui.forges.inbox import Entry
from alf_tui.store.runs import Run, Status

FAILURE = "a failure"  # in a chain, after a run that failed
_TICKET, _PULL, _RUN = "a ticket's number", "a pull request's number", "a run's key"
_FAULTS = ("cap", "died", "silent", "no_report", "cannot_start")

Label = str | Callable[[Config], str]
Whose = Literal["line", "people"]


@dataclass(frozen=True)
class Event:
    subject: str = ""  # a ticket's or pull request's id, or a run's key
    chain: Sequence[str] = ()  # the tasks that led to it


class World(Protocol):
    """As one poll finds it."""

    config: Config
    now: float

    def tickets(self) -> Sequence[Entry]: ...

    def pulls(self) -> Sequence[Listed]: ...

    def runs(self) -> Sequence[Run]: ...

    def owner(self, pull: Listed) -> Run | None:
        """The run whose draft it is."""

    def cause(self, *effects: str) -> Sequence[str]:
        """The chain of the run that had the first of these effects; empty if a person had it."""


# By a name for the fact. The event is made only once the fact is new, and may turn out to be none.
Facts = Mapping[str, Callable[[], Event | None]]


class Trigger(ABC):
    standing = False  # whether what holds already when the task is turned on is an event too
    subject = ""  # what its events name

    @abstractmethod
    def says(self, config: Config) -> str: ...

    @abstractmethod
    def facts(self, world: World) -> Facts: ...

    def sift(self, seen: Sequence[str], now: Sequence[str]) -> tuple[list[str], list[str]]:
        """Which facts are new, and what to remember. By default each happens once, ever."""
        known = set(seen)
        new = [fact for fact in now if fact not in known]
        return new, [*seen, *new]


def _each(found: Mapping[str, object], event: Callable[..., Event | None]) -> Facts:
    return {name: partial(event, each) for name, each in found.items()}


@dataclass(frozen=True)
class _Labelled(Trigger):
    label: Label
    standing = True

    def __post_init__(self) -> None:
        if not (callable(self.label) or isinstance(self.label, str)):
            raise TypeError("give one label, as text")

    def name(self, config: Config) -> str:
        return (self.label(config) if callable(self.label) else self.label).casefold()

    def sift(self, seen: Sequence[str], now: Sequence[str]) -> tuple[list[str], list[str]]:
        return super().sift(seen, now)[0], list(now)  # it may be taken off and put back


@dataclass(frozen=True)
class TicketCreated(Trigger):
    """One that comes with a label of the line's has been told where to go, and is left to that label."""

    subject = _TICKET

    def says(self, config: Config) -> str:
        return "a ticket is created"

    def facts(self, world: World) -> Facts:
        config = world.config
        own = {
            each.casefold()
            for each in (*vars(config.labels).values(), config.intake.label, config.planning.label)
        }

        def event(ticket: Entry) -> Event | None:
            return None if ticket.labels & own else Event(ticket.id, world.cause(f"filed {ticket.filed}"))

        # An editor makes a file before there is anything in it.
        return _each({ticket.id: ticket for ticket in world.tickets() if ticket.text.strip()}, event)


class TicketLabelled(_Labelled):
    subject = _TICKET

    def says(self, config: Config) -> str:
        return f"a ticket is labelled {self.name(config)}"

    def facts(self, world: World) -> Facts:
        label = self.name(world.config)
        return _each(
            {ticket.id: ticket for ticket in world.tickets() if label in ticket.labels},
            lambda each: Event(
                each.id, world.cause(f"ticket {each.id} {label}", f"filed {each.filed} {label}")
            ),
        )


class PullLabelled(_Labelled):
    subject = _PULL

    def says(self, config: Config) -> str:
        return f"a pull request is labelled {self.name(config)}"

    def facts(self, world: World) -> Facts:
        label = self.name(world.config)
        return _each(
            {pull.id: pull for pull in world.pulls() if pull.state == "open" and label in pull.labels},
            lambda each: Event(each.id, world.cause(f"pull {each.id} {label}")),
        )


@dataclass(frozen=True)
class _Pull(Trigger):
    """Of the line's own drafts, or of trusted people's pull requests."""

    by: Whose = "people"
    state, subject = "open", _PULL

    def says(self, config: Config) -> str:
        whose = "a draft of the line's" if self.by == "line" else "a pull request"
        return f"{whose} is {'opened' if self.state == 'open' else self.state}"

    def facts(self, world: World) -> Facts:
        if self.by == "line":
            landed = [(run, run.data["work"]["landed"]) for run in world.runs() if run.card.pr]
            return _each(
                {f"{run.card.pr} {at}": run for run, at in landed if bool(at) == (self.state == "merged")},
                lambda run: Event(run.card.pr, run.chain),
            )
        return _each(
            {pull.id: pull for pull in world.pulls() if pull.state == self.state},
            lambda pull: Event(pull.id) if pull.trusted and not world.owner(pull) else None,
        )


class PullOpened(_Pull):
    pass


class PullMerged(_Pull):
    state = "merged"


@dataclass(frozen=True)
class Outcome(Trigger):
    """A run of that workflow ends with these words, or parks with this code."""

    workflow: str
    outcome: str
    subject = _RUN

    def says(self, config: Config) -> str:
        return f"{self.workflow} ends as {self.outcome}"

    def facts(self, world: World) -> Facts:
        def came(run: Run) -> str | None:
            return run.reason.code if run.reason else run.card.says if run.status is Status.ENDED else None

        runs = (run for run in world.runs() if run.workflow == self.workflow and came(run) == self.outcome)
        return _each({f"{run.key} {run.version}": run for run in runs}, lambda run: Event(run.key, run.chain))


@dataclass(frozen=True)
class Failed(Trigger):
    """A run parks for a fault of its worker's or the line's. What that leads to may fail, and is no event."""

    subject = _RUN

    def says(self, config: Config) -> str:
        return "a run fails"

    def facts(self, world: World) -> Facts:
        def event(run: Run) -> Event | None:
            return None if FAILURE in run.chain else Event(run.key, [*run.chain, FAILURE])

        failed = (run for run in world.runs() if run.reason and run.reason.code in _FAULTS)
        return _each({f"{run.key} {run.version}": run for run in failed}, event)


@dataclass(frozen=True)
class Clock(Trigger):
    """In local time. Only its latest stroke is a fact, so any number that were missed make one event."""

    cron: str

    def __post_init__(self) -> None:
        schedule(self.cron)

    def says(self, config: Config) -> str:
        return CronSim(self.cron, datetime.now()).explain().replace("At", "at", 1)

    def facts(self, world: World) -> Facts:
        last = next(CronSim(self.cron, datetime.fromtimestamp(int(world.now) + 1), reverse=True))
        return {last.isoformat(): Event}

    def sift(self, seen: Sequence[str], now: Sequence[str]) -> tuple[list[str], list[str]]:
        # A clock that is put back must not strike the same hour twice.
        return [each for each in now if each > max(seen, default="")], [max([*seen, *now])]

    def next(self, now: float) -> float:
        return next(CronSim(self.cron, datetime.fromtimestamp(now))).timestamp()
