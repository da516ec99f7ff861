"""`review PR`: the ticket workflow's review, for any pull request."""

from pathlib import Path

from alf_tui.branches.work import Base, Draft, Work
from alf_tui.engine import prompts
from alf_tui.engine.agent import Agent
from alf_tui.engine.context import Context
from alf_tui.engine.effects import label_pull
from alf_tui.engine.triggers import PullLabelled, PullOpened
from alf_tui.engine.workflow import Code, End, On, Result, Step, Stop, Workflow
from alf_tui.gates.secrets import redact
from alf_tui.project import folder_name
from alf_tui.store.signals import Signal
from alf_tui.tickets.ticket import Ticket
from alf_tui.workflows import ticket
from alf_tui.workflows.review import origin
from alf_tui.workflows.ticket import drafting, reviewing
from alf_tui.workflows.ticket.chores import chore
from alf_tui.workflows.ticket.data import Raised, Review, TicketData, Todo

SEAT = "Reviewer-pr"
FAILED = "failed"


class PullReview(TicketData):
    """Its description and what it closes stand in for a ticket, unless it is a draft of the line's."""

    pull: str = ""
    rework: bool = False
    owner: str | None = None  # the run whose draft it is
    branch: Draft | None = None  # where a draft with fixes could stack on it
    ticket: Ticket = Ticket("", "", "", "", "")


def fetch(context: Context[PullReview]) -> str:
    factory, data = context.factory, context.data
    pull = factory.forge.pull(data.pull or data.subject)
    data.pull, data.title = pull.id, f"Review of {pull.id}"
    text = (
        f"# {pull.title}\n\n{pull.body}"
        if pull.title
        else "Its description is withheld: judge the change alone."
    )
    for entry in origin.tickets(factory.inbox, pull.body):
        text += f"\n\n# The ticket #{entry.id}, which it must meet\n\n{entry.text}"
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
    if pull.branch and not data.owner:
        data.branch = Draft(
            id=pull.id, url=pull.url, branch=pull.branch, sha=pull.head, base=fork, adopted=True
        )
    return "fetched"


def brief(context: Context[PullReview]) -> dict[str, object]:
    return {**reviewing.brief(context), "checks": {}}


def comment(context: Context[PullReview]) -> Result:
    data, config = context.data, context.factory.config
    sent = send_back(context) if data.rework else None
    values = {"reworking": bool(sent), "signs": reviewing.signs(context)}
    text = redact(prompts.render(context, "comment.md", values))
    context.write("review.md", text)
    context.factory.forge.comment(data.pull, text, key=context.key)
    if data.chain:  # so that it can be put back, to ask for another
        label_pull(context, data.pull, remove=[config.labels.review])
    return sent or Result("failed" if data.todo else "passed")


def send_back(context: Context[PullReview]) -> Result | None:
    """Only what the review named is reworked: by the draft's own run, or in a new draft on top."""
    data, findings = context.data, context.data.todo.findings
    if not findings or data.todo.objection:
        return None
    if data.owner:
        raised = [Raised(finding=finding).model_dump(mode="json") for finding in findings]
        return Result("sent", signals=[Signal("rework", data.owner, {"raised": raised})])
    if not data.branch:
        return None
    data.work.draft = data.branch  # the fix stacks on it, so its merge is watched for
    key = f"review/{folder_name(data.pull)}-{data.branch.sha[:7]}-fix"  # one for each commit
    title = f"Fix what the review of {data.pull} found"
    what = f"Fix the findings below and nothing else. The pull request:\n\n{data.ticket.text}"
    criteria = [f"Put right: {finding.claim}" for finding in findings]
    fixes = chore(key, title, what, criteria, blockers=[context.key], todo=Todo(findings=findings))
    return Result("sent", starts=[fixes])


MERGED = Step("merged", Code(drafting.merged), {"landed": End("its pull request is merged")})
SIGNALS = {
    "merged": On("merged", lambda run, data: run.settled and bool(data.work.draft) and not data.work.landed)
}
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
        Step(
            "comment",
            Code(comment),
            {"passed": End("passed"), "failed": End(FAILED), "sent": End("sent to be reworked")},
            says="commenting",
        ),
        MERGED,
    ],
    on=SIGNALS,
    when=[PullOpened(), PullLabelled(lambda config: config.labels.review)],
    prompts=[Path(__file__).parent, *ticket.WORKFLOW.prompts],
)
