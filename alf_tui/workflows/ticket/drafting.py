"""The draft, from its body to its merge."""

from contextlib import suppress

from alf_tui.engine import checks, prompts
from alf_tui.engine.context import Context
from alf_tui.engine.publish import publish
from alf_tui.engine.workflow import Result
from alf_tui.errors import UsageError
from alf_tui.gates.ladder import Judged
from alf_tui.gates.secrets import redact
from alf_tui.store import jobs
from alf_tui.store.board import money
from alf_tui.workflows.ticket import intake, reviewing, subjects
from alf_tui.workflows.ticket.data import TicketData


def draft(context: Context[TicketData]) -> Result | str:
    data = context.data
    with suppress(UsageError):  # with its tracker gone, the ticket is as it was recorded
        now = subjects.current(context.factory, context.run.target, data.ticket.id)
        if now and now.ticket.essence != data.ticket.essence:
            return Result("edited", subjects.edited(data.ticket, now.ticket))
    publish(context, lambda branch: body(context, branch), ship=bool(data.shipped))
    return "opened"


def ship(context: Context[TicketData]) -> str:
    context.decide(f"You shipped it while it was parked as {context.data.shipped}")
    publish(context, lambda branch: body(context, branch), ship=True)
    return "opened"


def merged(context: Context[TicketData]) -> str:
    data = context.data
    data.work.landed, data.closed = context.signal["tip"], True
    intake.note(context, None)
    try:
        context.factory.targets.tracker(context.run.target).close(data.ticket.id)
    except UsageError as error:
        context.note("gate", str(error))
    return "landed"


def status(data: TicketData) -> str:
    if data.work.draft and data.work.draft.adopted:
        return "built by hand"
    listed = len(_unaddressed(data))
    return ("draft, shipped" if data.shipped else "draft") + f", {listed} listed" * bool(listed)


def whose_turn(data: TicketData) -> str:
    under = data.work.on.under
    return f"merge after {under[-1].rpartition('/')[2]}" if under else "you read it"


def body(context: Context[TicketData], branch: str) -> str:
    data, factory = context.data, context.factory
    calls = [job for job in jobs.of_run(factory.store, context.key) if job.kind == "agent"]
    due, crew = checks.due(context), data.crew
    values = {
        "branch": branch,
        "trunk": factory.trunk.name,
        "unaddressed": _unaddressed(data),
        "same_vendor": {hand.vendor for hand in crew.authors} & {hand.vendor for hand in crew.reviewers[-1:]},
        "checks": due,
        "green": checks.is_green(factory, str(data.work.tree), due),
        "skipped": [name for name in factory.config.checks if name not in due],
        "signs": reviewing.signs(context),
        "cost": money(sum(job.cost_usd or 0 for job in calls), any(job.cost_usd is None for job in calls)),
        "starts": sum(job.fresh for job in calls),
    }
    return redact(prompts.render(context, "draft.md", values))


def _unaddressed(data: TicketData) -> list[Judged]:
    return [
        each
        for each in data.findings
        if each.call in ("listed", "unverified", "open") or each in data.todo.findings
    ]
