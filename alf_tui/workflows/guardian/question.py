"""A thread's question about what the work should be. Only the person answers it."""

from alf_tui.engine.context import Context
from alf_tui.engine.data import Data
from alf_tui.engine.workflow import Code, End, On, Result, Start, Step, Wait, Workflow
from alf_tui.forges.forge import Thread
from alf_tui.gates.ladder import Judged
from alf_tui.store.signals import Signal
from alf_tui.workflows.ticket.data import Raised
from seats.text import one_line


class Question(Data):
    owner: str
    thread: Thread
    asked: str


def ask(key: str, owner: str, thread: Thread, asked: str) -> Start:
    return Start(
        WORKFLOW.name, key, Question(title=one_line(asked, 100), owner=owner, thread=thread, asked=asked)
    )


def pass_on(context: Context[Question]) -> Result:
    data = context.data
    said = f"Asked: {data.asked}\nDecided: {context.signal['text']}"
    finding = Judged(severity="important", claim=said, call="fixed", why="you decided it", round=1)
    raised = Raised(finding=finding, thread=data.thread, key="decided").model_dump(mode="json")
    note = f"{said}\nChange the work only if it does not yet follow that."
    return Result("passed", signals=[Signal("rework", data.owner, {"raised": [raised], "note": note})])


def _question(data: Question) -> str:
    return f"{data.asked}\n\nOn the draft of {data.owner}:\n{data.thread.text}"


WORKFLOW = Workflow(
    "question",
    Question,
    [
        Step("ask", Wait(_question), {"answer": "pass"}, says="a thread asks for a decision"),
        Step("pass", Code(pass_on), {"passed": End("answered")}),
    ],
    on={"cancel": On(End("dropped"))},
)
