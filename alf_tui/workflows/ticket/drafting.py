"""The draft, from its body to its merge."""

from contextlib import suppress

from alf_tui.engine import checks, prompts
from alf_tui.engine.context import Context
from alf_tui.engine.publish import describe, publish
from alf_tui.engine.workflow import Result
from alf_tui.errors import UsageError
from alf_tui.forges import markup
from alf_tui.forges.forge import Forge, Thread
from alf_tui.gates.ladder import Judged
from alf_tui.gates.secrets import redact
from alf_tui.store import jobs
from alf_tui.store.board import money
from alf_tui.workflows.ticket import basing, reviewing, stages, subjects
from alf_tui.workflows.ticket.data import CI, Raised, TicketData


def draft(context: Context[TicketData]) -> Result | str:
    data = context.data
    with suppress(UsageError):  # with its tracker gone, the ticket is as it was recorded
        now = subjects.current(context.factory, context.run.target, data.ticket.id)
        if now and now.ticket.essence != data.ticket.essence:
            return Result("edited", subjects.edited(data.ticket, now.ticket))
    return _open(context)


def ship(context: Context[TicketData]) -> str:
    context.decide(f"You shipped it while it was parked as {context.data.shipped}")
    return _open(context)


def _open(context: Context[TicketData]) -> str:
    """Push, then reply: a reply must not name a commit that is not there."""
    data, forge = context.data, context.factory.forge
    publish(context, lambda branch: body(context, branch), ship=bool(data.shipped))
    assert data.work.draft
    for raised in data.raised:
        if raised.thread:
            answer(forge, data.work.draft.id, raised.thread, _reply(data, raised), raised.key)
    data.raised = []
    if call := context.factory.config.call_bots:
        forge.comment(data.work.draft.id, call, key=f"call {data.seen}", verbatim=True)
    return "opened"


def answer(forge: Forge, draft_id: str, thread: Thread, text: str, key: str, *, final: bool = True) -> None:
    """Only a bot's thread is resolved. A person closes their own."""
    text = markup.block(redact(text))
    if thread.id.startswith(CI):
        forge.comment(
            draft_id, f"On {markup.code(thread.author)}: {text}", key=f"{thread.id} {thread.last} {key}"
        )
    else:
        forge.reply(draft_id, thread, text, key=key, resolve=final and thread.bot)


def _reply(data: TicketData, raised: Raised) -> str:
    finding, said = raised.finding, data.report.reply if data.report else None
    if finding.call != "fixed":
        listed = " It is listed in the draft." * (finding.call != "dropped")
        return f"Not changed, since {finding.why}.{listed}\n\n{finding.claim}"
    if data.shipped:
        return f"Not known to be fixed: {data.work.tip[:7]} was shipped by a person.\n\n{finding.claim}"
    if raised.tree == data.work.tree:
        return f"Not changed. {said or 'The Developer found nothing to change.'}"
    done = f"Changed in {data.work.tip[:7]}, which is checked and reviewed.\n\n{finding.claim}"
    return f"{done}\n\nThe Developer adds: {said}" if said else done


def follow(context: Context[TicketData]) -> str:
    """The person has committed to a waiting draft."""
    basing.absorb(context)
    if (draft := context.data.work.draft) and not draft.adopted:
        describe(context, body(context, draft.branch))
    return "followed"


def observe(context: Context[TicketData]) -> str:
    context.data.health = context.signal["health"]
    return "noted"


def close(context: Context[TicketData]) -> str:
    assert context.data.work.draft
    context.data.work.draft.closed = True
    return "closed"


def merged(context: Context[TicketData]) -> str:
    data = context.data
    data.work.landed, data.closed = context.signal["tip"], True
    try:
        if context.run.target and not _reported_again(context):
            context.factory.targets.tracker(context.run.target).close(data.ticket.id)
    except UsageError as error:
        context.note("gate", str(error))
    return "landed"


def _reported_again(context: Context[TicketData]) -> bool:
    """A forge closes the issue as it merges, and a report may have reopened it since."""
    factory, ticket = context.factory, context.data.ticket
    label = factory.config.intake.label.casefold()
    if label in ticket.traits.labels or not factory.targets.tracker(context.run.target).hosted:
        return False
    entry = factory.inbox.get(ticket.id)
    return bool(entry and entry.key == context.key and entry.filed and label in entry.labels)


def status(data: TicketData) -> str:
    if data.work.draft and data.work.draft.adopted:
        return "built by hand"
    listed = len(_unaddressed(data))
    untried = sum(each.result == "not_run" for each in data.stages.qa)
    builders = [hand for hand in data.crew.authors if hand.role != "simplify"]
    return ", ".join(
        filter(
            None,
            [
                "draft" + "".join(f" by {hand.name}" for hand in builders[-1:] if data.crew.stood_in),
                data.shipped and "shipped",
                "your commits unreviewed" * data.by_hand_last,
                f"{listed} listed" * bool(listed),
                f"{untried} not tried by QA" * bool(untried),
                data.health,
            ],
        )
    )


def whose_turn(data: TicketData) -> str:
    under = data.work.on.under
    return f"merge after {under[-1].rpartition('/')[2]}" if under else "you read it"


def body(context: Context[TicketData], branch: str) -> str:
    data, factory = context.data, context.factory
    calls = [job for job in jobs.of_run(factory.store, context.key) if job.kind == "agent"]
    due, crew = checks.due(context), data.crew
    reviewers = [hand for hand in crew.reviewers if hand.role != "security"]
    values = {
        "branch": branch,
        "missed": stages.missed(context),
        "trunk": factory.trunk.name,
        "unaddressed": _unaddressed(data),
        "same_vendor": {hand.vendor for hand in crew.authors} & {hand.vendor for hand in reviewers[-1:]},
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
        for each in (*data.findings, *data.listed)
        if each.call in ("listed", "unverified", "open") or each in data.todo.findings
    ]
