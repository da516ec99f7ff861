"""How other workflows hand work to the ticket workflow, which checks it, reviews it and owns its draft."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from alf_tui.engine.context import Context
from alf_tui.engine.data import Crew
from alf_tui.engine.workflow import Action, Result, Start, Stop, Text
from alf_tui.forges.inbox import Entry
from alf_tui.store.runs import Status
from alf_tui.store.signals import Signal
from alf_tui.tickets.ticket import Ticket
from alf_tui.workflows.ticket import subjects
from alf_tui.workflows.ticket.data import NAME, Report, TicketData


def chore(
    key: str,
    title: str,
    what: str,
    criteria: Sequence[str],
    *,
    role: str | None = None,
    boundary: Sequence[str] = (),
    **more: object,
) -> Start:
    """A ticket with no tracker. `role` plays the Developer, inside `boundary`. `more` is of `TicketData`."""
    text = f"# {title}\n\n{what}\n\n" + "\n".join(f"- [ ] {each}" for each in criteria)
    if boundary:
        text += f"\n\nChange only these paths: {', '.join(boundary)}"
    ticket = Ticket(key.rpartition("/")[2], title, "", text, text, what, tuple(criteria))
    crew = Crew(parts={"developer": role} if role else {}, boundary=list(boundary))
    return Start(
        NAME, key, TicketData.model_validate({"title": title, "ticket": ticket, "crew": crew, **more})
    )


def build(context: Context[Any], entry: Entry, outcome: str, **more: object) -> Result:
    """Put a ticket of the inbox on the line. It goes on there whether or not its target is started."""
    factory = context.factory
    target = factory.targets.enrol(entry.target)
    if not (subject := subjects.current(factory, target, entry.id)):
        raise Stop("not_ready", f"The ticket {entry.key} cannot be read")
    if (run := factory.ledger.get(entry.key)) is None:
        data = TicketData.model_validate({"title": entry.title, **dict(subject), **more})
        return Result(outcome, starts=[Start(NAME, entry.key, data, target)])
    # One that was refused, or merged and reopened, goes through the gate again. A cancelled one is taken up.
    name = "changed" if "changed" in run.accepts else "unpark" if run.status is Status.ENDED else None
    news = {"subject": subject.model_dump(mode="json"), "chain": context.data.chain}
    return Result(outcome, signals=[Signal(name, run.key, news, run.version)] if name else [])


@dataclass
class Deliver(Action):
    """Has the run's edits checked, reviewed, fixed and drafted. It ends `delivered` or `nothing`."""

    title: Text
    what: Text  # what the edits are meant to do, for the Reviewer and the draft
    reviews: bool = True

    def run(self, context: Context[Any]) -> Result | str:
        data, work = context.data, context.data.work
        if not (work.tree and context.factory.repository.changed(work.on.commit, work.tip)):
            return "nothing"
        title, what = (text(data) if callable(text) else text for text in (self.title, self.what))
        start = chore(
            f"{context.key}-draft",
            title,
            what,
            ["The change does what is said above, and nothing else"],
            work=work.model_copy(update={"message": title}),
            report=Report.model_validate({"status": "done", "summary": what}),
            checks=data.checks,
        )
        start.data.crew.authors = data.crew.authors
        return Result("delivered", starts=[start])
