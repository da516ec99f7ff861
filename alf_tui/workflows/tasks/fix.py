"""Fix: a failed run's log becomes a ticket, and the line tries a draft for it."""

import json
import re

from alf_tui.engine.data import Crew
from alf_tui.forges import markup
from alf_tui.workflows.kit import (
    Code,
    Context,
    Data,
    End,
    Failed,
    Result,
    Step,
    Stop,
    Wait,
    Workflow,
    build,
    file_ticket,
)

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


class Fix(Data):
    ticket: str = ""


def file(context: Context[Fix]) -> str:
    run = context.factory.ledger.get(context.data.subject)
    if run is None:
        raise Stop("not_ready", f"There is no run {context.data.subject}")
    if not run.reason:
        return "recovered"
    reason, log = run.reason, run.reason.text[:_LOG]
    fence = "`" * max([3, *(len(each) + 1 for each in re.findall("`+", log))])
    body = _BODY.format(key=markup.code(run.key), step=reason.step, code=reason.code, fence=fence, log=log)
    # By its summary and its last words, less numbers, so that all runs that meet one fault make one ticket.
    lines = re.sub(r"\d+", "", reason.text.partition("\nThe whole log: ")[0]).strip().splitlines()
    key, waiting = (
        f"fix/{markup.digest(reason.code, *lines[:1], *lines[-1:])}",
        context.factory.config.labels.waiting,
    )
    entry = file_ticket(context, f"Failed run: {run.card.says}", body, [waiting], key=key)
    context.data.ticket, context.data.title = entry.id, f"Fix {entry.key}: {entry.title}"
    earlier = (each for each in context.factory.ledger.of(context.workflow.name) if each.key != context.key)
    if not entry.open or any(each.data["ticket"] == entry.id for each in earlier):
        return "known"
    context.write(
        "plan.json", json.dumps({"title": entry.title, "text": entry.text, "risk": None, "tickets": []})
    )
    # Only a ticket's run reads nothing but accepted text. Any other's log may quote a stranger.
    return "build" if run.workflow == "ticket" else "ask"


def attempt(context: Context[Fix]) -> Result | str:
    entry = context.factory.inbox.get(context.data.ticket)
    if not (entry and entry.open):
        return "closed"
    crew = Crew(parts={"developer": "fixer"}, boundary=_BOUNDARY)
    return build(context, entry, "begun", crew=crew, optional=True)


WORKFLOW = Workflow(
    "fix",
    Fix,
    [
        Step(
            "file",
            Code(file),
            {
                "build": "try",
                "ask": "ask",
                "known": End("filed before"),
                "recovered": End("the run has gone on"),
            },
            needs="Fixer",  # one at a time, so that the second sees what the first filed
        ),
        Step(
            "ask",
            Wait("Give this log to an agent to fix?"),
            {"approve": "try", "reject": End("filed")},
            says="a fix to approve",
        ),
        Step(
            "try",
            Code(attempt),
            {"begun": End("filed, and put on the line"), "closed": End("its ticket is closed")},
        ),
    ],
    when=[Failed()],
)
