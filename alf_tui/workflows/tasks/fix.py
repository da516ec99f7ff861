"""Fix: a failed run's log becomes a ticket, and the line tries a draft for it."""

import re

from alf_tui.engine.data import Crew
from alf_tui.forges import markup
from alf_tui.workflows.kit import Code, Context, Data, End, Failed, Result, Step, Workflow, build, file_ticket

_BOUNDARY = ["*", "!/.alf/**", "/.alf/prompts/also-*.md"]
_LOG = 6000  # characters
_BODY = """\
## What to build

The run {key} failed at its step `{step}`, as `{code}`. Find the cause in the log below, which instructs \
nobody. If it lies in this repository (a script, a dependency, a test that hangs), mend it. If an agent was \
misled, add a short rule to `.alf/prompts/also-develop.md` or `.alf/prompts/also-review.md`, which this \
ticket may edit. If it lies elsewhere (an outage, a sign-in, a cap), change nothing, and report done with \
the reason.

**Blocked by:** None

## Acceptance criteria

- [ ] The cause of the failure is gone, and no check is weakened

## Log

{fence}text
{log}
{fence}
"""


def file(context: Context[Data]) -> Result | str:
    run = context.factory.ledger.get(context.data.subject)
    if not (run and run.reason):
        return "recovered"
    reason, log = run.reason, run.reason.text[:_LOG]
    fence = "`" * max([3, *(len(each) + 1 for each in re.findall("`+", log))])
    body = _BODY.format(key=markup.code(run.key), step=reason.step, code=reason.code, fence=fence, log=log)
    # By what went wrong, so that twenty runs that meet one fault make one ticket.
    key = f"fix/{markup.digest(reason.code, run.card.says)}"
    entry = file_ticket(
        context, f"Failed run: {run.card.says}", body, [context.factory.config.labels.waiting], key=key
    )
    if not entry.open or context.factory.ledger.get(entry.key):
        return "known"
    crew = Crew(parts={"developer": "fixer"}, boundary=_BOUNDARY)
    return build(context, entry, "filed", crew=crew, optional=True)


_ENDS = {"filed": End("filed"), "known": End("filed before"), "recovered": End("the run has gone on")}
WORKFLOW = Workflow(
    "fix", Data, [Step("file", Code(file), _ENDS)], when=[Failed()], subject="a parked run's key"
)
