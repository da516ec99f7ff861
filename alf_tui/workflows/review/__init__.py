"""`review PR`: the ticket workflow's review, for any pull request."""

from pathlib import Path

from alf_tui.branches.work import Base, Draft, Work
from alf_tui.engine import prompts
from alf_tui.engine.agent import Agent
from alf_tui.engine.context import Context
from alf_tui.engine.workflow import Code, End, On, Result, Start, Step, Stop, Workflow
from alf_tui.gates.secrets import redact
from alf_tui.store.signals import Signal
from alf_tui.tickets.ticket import Ticket
from alf_tui.workflows import ticket
from alf_tui.workflows.ticket import drafting, reviewing
from alf_tui.workflows.ticket.chores import chore
from alf_tui.workflows.ticket.data import Raised, Review, TicketData, Todo

SEAT = "Reviewer-pr"


class PullReview(TicketData):
    """The pull request's description stands in for a ticket, unless it is a draft of the line's."""

    pull: str
    rework: bool = False
    owner: str | None = None  # the run whose draft it is
    ticket: Ticket = Ticket("", "", "", "", "")


def fetch(context: Context[PullReview]) -> str:
    factory, data = context.factory, context.data
    pull = factory.forge.pull(data.pull)
    data.pull, data.title = pull.id, f"Review of {pull.id}"
    text = (
        f"# {pull.title}\n\n{pull.body}"
        if pull.title
        else "Its description is withheld: judge the change alone."
    )
    data.ticket, fork = (
        Ticket(pull.id, pull.title, "", text, text),
        factory.repository.fork(pull.base_tip, pull.head),
    )
    for run in map(factory.ledger.get, list(factory.ledger.open_drafts)):
        if run and run.card.pr == pull.id:
            owner = factory.ledger.read(run, TicketData)
            data.owner, data.ticket, data.notes = run.key, owner.ticket, list(owner.notes)
            data.crew.authors, fork = list(owner.crew.authors), owner.work.on.commit
    if fork is None or not factory.changes(fork, pull.head):
        raise Stop("gate", f"{pull.id} has no change to review against {pull.base}, or one too large to read")
    data.work = Work(
        base=Base(name=pull.base, commit=fork), head=pull.head, tree=factory.repository.tree(pull.head)
    )
    if pull.branch and not data.owner:  # a draft with fixes would stack on it
        data.work.draft = Draft(
            id=pull.id, url=pull.url, branch=pull.branch, sha=pull.head, base=fork, adopted=True
        )
    return "fetched"


def brief(context: Context[PullReview]) -> dict[str, object]:
    return {**reviewing.brief(context), "checks": {}}


def comment(context: Context[PullReview]) -> Result:
    """Only what the review named is reworked: by the draft's own run, or in a new draft on top."""
    data, findings = context.data, context.data.todo.findings
    signals, starts = [], []
    if data.rework and findings and not data.todo.objection:
        if data.owner:
            raised = [Raised(finding=finding).model_dump(mode="json") for finding in findings]
            signals.append(Signal("rework", data.owner, {"raised": raised}))
        elif data.work.draft:
            starts.append(_fixes(context))
    if not starts:
        data.work.draft = None  # nothing stands on it, so its merge need not be watched for
    values = {"reworking": bool(signals or starts), "signs": reviewing.signs(context)}
    text = redact(prompts.render(context, "comment.md", values))
    context.write("review.md", text)
    context.factory.forge.comment(data.pull, text, key=context.key)
    return Result("posted", signals=signals, starts=starts)


def _fixes(context: Context[PullReview]) -> Start:
    data, key = context.data, f"{context.key}-fix"
    title = f"Fix what the review of {data.pull} found"
    what = f"Fix the findings below and nothing else. The pull request:\n\n{data.ticket.text}"
    criteria = [f"Put right: {finding.claim}" for finding in data.todo.findings]
    return chore(key, title, what, criteria, blockers=[context.key], todo=Todo(findings=data.todo.findings))


WORKFLOW = Workflow(
    "review",
    PullReview,
    [
        Step("fetch", Code(fetch), {"fetched": "review"}, needs=SEAT, says="fetching", ahead="review"),
        Step(
            "review",
            Agent("reviewer", "review.md", Review, reviewing.judge, brief=brief, reviews=True, bare=True),
            dict.fromkeys(("clean", "findings", "wrong"), "comment"),
            needs=SEAT,
            says="reviewing",
            ahead="comment",
        ),
        Step("comment", Code(comment), {"posted": End("reviewed")}, says="commenting"),
        Step("merged", Code(drafting.merged), {"landed": End("reviewed")}),
    ],
    on={
        "merged": On(
            "merged", lambda run, data: run.settled and bool(data.work.draft) and not data.work.landed
        )
    },
    prompts=[Path(__file__).parent, *ticket.WORKFLOW.prompts],
)
