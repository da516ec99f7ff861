"""Squaring the tickets' runs with their trackers."""

from collections import defaultdict
from collections.abc import Iterator

from alf_tui.engine.factory import Factory
from alf_tui.engine.workflow import Start
from alf_tui.errors import Delayed, UsageError
from alf_tui.forges.tracker import Listing
from alf_tui.store.runs import Run, Status
from alf_tui.store.signals import Signal
from alf_tui.tickets.ticket import Ticket
from alf_tui.workflows import approval
from alf_tui.workflows.ticket.data import NAME, TicketData
from alf_tui.workflows.ticket.subjects import Subjects, edited
from alf_tui.workflows.ticket.watch_drafts import look

TAKING_NEWS = ("gate", "resume", "adopt", "merged", "orphan", "withdraw")


class TicketWatcher:
    def __init__(self, factory: Factory) -> None:
        self._factory = factory
        self._started: dict[str, Listing] = {}  # by target, the listing whose runs have been asked for
        self._compared: dict[str, tuple[Listing, int, list[Signal | str]]] = {}

    def __call__(self) -> Iterator[Signal | Start | str | Exception]:
        factory, moves = self._factory, self._factory.ledger.moves
        runs: dict[str, list[Run]] = defaultdict(list)
        for run in factory.ledger.of(NAME):
            if run.target:
                runs[run.target].append(run)
        names = {name for name, _ in factory.targets.started.values()}
        for name in names | {
            name for name in runs if any(run.status is not Status.ENDED for run in runs[name])
        }:
            try:
                tracker = factory.targets.tracker(name)
                tracker.follow(
                    [run.data["ticket"]["id"] for run in runs[name] if run.status is not Status.ENDED]
                )
                listing = tracker.read()
                yield from self._starts(name)
            except (UsageError, Delayed) as error:
                yield error
                continue
            last = self._compared.get(name)
            if not (last and last[0] is listing and last[1] == moves) or factory.config.related:
                subjects = Subjects(factory, name, listing)
                news = list(filter(None, (self._news(run, subjects) for run in runs[name])))
                self._compared[name] = listing, moves, news
            yield from self._compared[name][2]

    def _starts(self, wanted: str) -> Iterator[Start]:
        for target, (name, tracker) in self._factory.targets.started.items():
            if name != wanted or self._started.get(target) is (listing := tracker.read()):
                continue
            if listing.plan and not approval.is_approved(self._factory, name, listing.plan):
                continue
            self._started[target], subjects = listing, Subjects(self._factory, name, listing)
            for ticket in listing.tickets:
                data = TicketData(title=ticket.title, ticket=ticket, blockers=subjects.blockers(ticket))
                yield Start(NAME, subjects.key(ticket.id), data, name)

    def _news(self, run: Run, subjects: Subjects) -> Signal | str | None:
        if run.status is Status.ACTIVE and run.step in TAKING_NEWS:
            return None
        ledger = self._factory.ledger
        data = ledger.read(run, TicketData)
        old, new = data.ticket, subjects.tickets.get(data.ticket.id)

        def signal(name: str, **payload: object) -> Signal | None:
            return Signal(name, run.key, payload, run.version) if name in run.accepts else None

        if new is None:  # a finished draft outlives its ticket's file
            return None if data.work.draft else signal("withdrawn")
        if new.done:
            # A forge closes an issue as it merges, and that news may be the first to come.
            if "withdrawn" in run.accepts and run.card.url:
                seen = look(self._factory, fresh=True).get(run.key)
                return None if seen and seen.state == "merged" else signal("withdrawn")
            return signal("withdrawn")
        rewritten = new.essence != old.essence
        blockers = [key for key in subjects.blockers(new) if key not in data.passed_over]
        reopened = data.closed and (
            not data.work.landed or (new.title != old.title and new.criteria != old.criteria)
        )
        if reopened or (
            not data.begun and (rewritten or _standing(new) != _standing(old) or blockers != data.blockers)
        ):
            return signal("changed", subject=subjects.subject(new).model_dump(mode="json"))
        if data.work.landed:
            return (
                f"{run.key} is merged, and its ticket is open again. To build it anew, renumber it."
                * rewritten
            )
        if rewritten and run.reason and run.reason.code == "not_ready":
            return signal("unpark")
        if rewritten and not (data.work.draft and data.work.draft.adopted):
            return signal("edited", text=edited(old, new)) if "edited" in run.accepts else None
        for key in data.blockers:
            if (blocker := ledger.get(key)) and blocker.status is Status.ENDED and not blocker.settled:
                remedy = f"Unpark {key} to have it after all, or unpark this one to go on without it."
                return signal(
                    "orphaned", text=f"Its blocker {key} will not be merged ({blocker.card.says})\n{remedy}"
                )
        return signal("unpark") if data.orphaned and run.reason else None


def _standing(ticket: Ticket) -> object:
    """What the gate looks at besides its text."""
    return ticket.problems, ticket.taken, ticket.traits, ticket.source
