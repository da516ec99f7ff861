"""Rework: what a review named is fixed, and nothing else. The ticket workflow reviews the fix."""

from alf_tui.engine.factory import Factory
from alf_tui.store.runs import Status
from alf_tui.workflows import review
from alf_tui.workflows.kit import Code, Context, End, Flag, Outcome, Result, Step, Wait, Workflow, label_pull
from alf_tui.workflows.review import PullReview


class Rework(PullReview):
    fixer: str = ""  # the run that makes the fix
    version: int = -1  # that run's, before it was asked


def send_back(context: Context[Rework]) -> Result | str:
    ledger, task = context.factory.ledger, context.factory.config.tasks.get("rework")
    if not (reviewed := ledger.get(context.data.subject)) or reviewed.workflow != review.WORKFLOW.name:
        return "nothing"
    own = {
        "subject": context.data.subject,
        "chain": context.data.chain,
        "title": f"Rework of {reviewed.data['pull']}",
    }
    data = context.data = Rework.model_validate({**reviewed.data, **own})
    earlier = [
        run for run in ledger.of(context.workflow.name) if run.data["pull"] == data.pull and run.data["fixer"]
    ]
    if not (data.todo.findings or data.todo.objection):
        return "nothing"
    if len(earlier) >= (task.rounds if task else 2) or not (sent := review.send_back(context)):
        return "stuck"
    data.fixer = sent.starts[0].key if sent.starts else str(data.owner)
    data.version = run.version if not sent.starts and (run := ledger.get(data.fixer)) else -1
    return sent


def came_back(factory: Factory, data: Rework) -> str | None:
    run = factory.ledger.get(data.fixer)
    if run is None or run.version <= data.version or run.status is Status.ACTIVE:
        return None
    return "fixed" if run.settled else None if run.status is Status.WAITING else "stuck"


def give_up(context: Context[Rework]) -> str:
    label_pull(context, context.data.pull, [context.factory.config.labels.waiting])
    return "labelled"


WORKFLOW = Workflow(
    "rework",
    Rework,
    [
        Step(
            "send", Code(send_back), {"sent": "wait", "stuck": "give_up", "nothing": End("nothing to rework")}
        ),
        Step(
            "wait",
            Wait(until=came_back, flag=None, settled=True),
            {"fixed": End("reworked"), "stuck": "give_up"},
        ),
        Step("give_up", Code(give_up), {"labelled": End("waits for a person", flag=Flag.SKIP)}),
        review.MERGED,
    ],
    on=review.SIGNALS,
    when=[Outcome(review.WORKFLOW.name, review.FAILED)],
)
