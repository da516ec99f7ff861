"""The ticket workflow: from a ticket to a reviewed draft, and on until that is merged."""

from dataclasses import replace
from pathlib import Path

from alf_tui.engine.agent import Agent
from alf_tui.engine.states import State
from alf_tui.engine.workflow import (
    CANCELLED,
    Code,
    Edge,
    End,
    Lane,
    Loop,
    On,
    Park,
    Step,
    Wait,
    Workflow,
    unended,
)
from alf_tui.store.runs import Flag, Run, Status
from alf_tui.workflows.ticket import basing, building, drafting, gating, resuming, reviewing, stages
from alf_tui.workflows.ticket.data import NAME, Audit, Qa, Report, Review, Simplified, TicketData

ATTEMPTS = 5
ROUNDS = 2

_DEVELOP = Agent("developer", "develop.md", Report, building.reported, brief=building.mapped, writes=True)
_REVIEW = Agent("reviewer", "review.md", Review, stages.reviewed, brief=reviewing.brief, reviews=True)
_QA = Agent(
    "qa", "qa.md", Qa, stages.exercised, [stages.covered], building.brief, reviews=True, exercises=True
)
_DEVELOPED: dict[str, Edge] = {
    "done": "commit",
    "out_of_scope": Park("out_of_scope"),
    "unrelated_failure": Park("unrelated_failure"),
    "not_ready": Park("not_ready"),
}
_DRAFTED: dict[str, Edge] = {"opened": "wait", "edited": Park("ticket_changed")}
_RETRY = Loop("fix", "attempt", ATTEMPTS, spent=Park("gate"))
_ONWARD: dict[str, Edge] = {
    "review": "review",
    "simplify": Loop("simplify", "simplify", 2, spent="review"),
    "failed": _RETRY,
}
_JUDGED: dict[str, Edge] = {
    "clean": "restack",
    "findings": Loop("fix", "round", ROUNDS, spent=Park("critical_survived")),
}
_CLOSED: dict[str, Edge] = {
    "closed": End("ticket closed", State.CANCELLED, Flag.SKIP),
    "abandoned": replace(CANCELLED, says="ticket closed, draft unmerged"),
}


def _going(run: Run, data: TicketData) -> bool:
    return run.status in (Status.ACTIVE, Status.WAITING)


STEPS = [
    Step(
        "gate",
        Code(gating.gate),
        {
            "ready": "base",
            "taken": "taken",
            "refused": Park("not_ready"),
            "done": End("already done", flag=Flag.SKIP),
        },
        State.RECEIVED,
        says="readiness gate",
    ),
    Step("taken", Wait(flag=Flag.SKIP), {"changed": "gate"}, says=lambda data: data.aside),
    Step(
        "resume",
        Code(resuming.resume),
        {"ready": "base", "ship": "ship", "refused": Park("not_ready"), **_CLOSED},
        State.IMPLEMENTING,
        says="resuming",
    ),
    Step(
        "base",
        Code(basing.take_base),
        {"build": "build", "fix": "fix", "built": "commit", "held": "hold"},
        needs=Lane,
        says="choosing its base",
        ahead="build",
    ),
    Step(
        "hold",
        Wait(),
        {"base_moved": "base", "unpark": "resume"},
        says=lambda data: data.hold.says,
        ahead=lambda data: "a green base" if data.hold.red else "merge one, or send one back",
    ),
    Step("build", _DEVELOP, _DEVELOPED, State.IMPLEMENTING, Lane, says="building", ahead="checks"),
    Step("fix", _DEVELOP, _DEVELOPED, State.IMPLEMENTING, Lane, says=building.fixing, ahead="checks"),
    Step(
        "commit",
        Code(stages.gates, writes=True),
        {
            "passed": "check",
            "failed": _RETRY,
            "out_of_scope": Park("out_of_scope"),
            "undone": "review",
            "needless": End("nothing to change", flag=Flag.SKIP),
        },
        State.IMPLEMENTING,
        Lane,
        says="hooks and gates",
        ahead="checks",
    ),
    Step(
        "check",
        Code(stages.check),
        {
            **_ONWARD,
            "qa": "qa",
            "undone": "review",
            "reviewed": "restack",
            "red_base": Park("unrelated_failure"),
        },
        needs=Lane,
        says="running checks",
        ahead="review",
    ),
    Step("qa", _QA, _ONWARD, State.QA, Lane, says="QA: trying each criterion", ahead="review"),
    Step(
        "simplify",
        Agent("simplify", "simplify.md", Simplified, stages.simplified, brief=building.brief, writes=True),
        {"done": "commit"},
        State.IMPLEMENTING,
        Lane,
        says="simplifying",
        ahead="checks",
    ),
    Step(
        "review",
        _REVIEW,
        {**_JUDGED, "wrong": Park("approach_wrong"), "security": "security"},
        State.REVIEW,
        Lane,
        says=lambda data: f"review round {data.count('round')}",
        ahead="judge findings",
    ),
    Step(
        "security",
        Agent("security", "security.md", Audit, stages.audited, brief=stages.audit_brief, reviews=True),
        _JUDGED,
        State.REVIEW,
        Lane,
        says=lambda data: f"security round {data.count('round')}",
        ahead="judge findings",
    ),
    Step(
        "restack",
        Code(basing.restack),
        {"same": "draft", "moved": "recheck", "conflict": Park("base_moved")},
        needs=Lane,
        says="checking its base",
        ahead="draft",
    ),
    Step(
        "recheck",
        Code(building.recheck),
        {"green": "draft", "failed": Park("base_moved"), "red_base": Park("unrelated_failure")},
        needs=Lane,
        says="checks on the new base",
        ahead="draft",
    ),
    Step(
        "draft",
        Code(drafting.draft),
        _DRAFTED,
        needs=Lane,
        says="opening the draft",
        ahead="you read it",
    ),
    Step("ship", Code(drafting.ship), {"opened": "wait"}, says="opening the draft"),
    Step("adopt", Code(basing.adopt), {"adopted": "wait"}, State.PR_OPEN),
    Step(
        "wait",
        Wait(flag=Flag.DONE, settled=True),
        {
            "base_moved": "restack",
            "restack": "restack",
            "pushed": "follow",
            "reject": "resume",
            "rework": "rework",
            "observed": "observe",
            "closed": "close",
            "stranded": "reopen",
        },
        State.PR_OPEN,
        says=drafting.status,
        ahead=drafting.whose_turn,
    ),
    Step("rework", Code(resuming.rework), {"fix": "base", "noted": "update"}),
    Step("update", Code(drafting.draft), _DRAFTED, says="replying"),
    Step("observe", Code(drafting.observe), {"noted": "wait"}),
    Step("close", Code(drafting.close), {"closed": replace(CANCELLED, says="draft closed unmerged")}),
    Step("reopen", Code(drafting.close), {"closed": "restack"}),
    Step("follow", Code(drafting.follow), {"followed": "wait"}),
    Step("merged", Code(drafting.merged), {"landed": End("merged", flag=Flag.MERGED)}, State.PR_OPEN),
    Step("orphan", Code(resuming.orphan), {"orphaned": Park("base_moved")}),
    Step("withdraw", Code(resuming.withdraw), _CLOSED, says="closing"),
]

SIGNALS = {
    "cancel": On(CANCELLED),
    "unpark": On("resume", lambda run, data: run.state == State.CANCELLED and not data.closed),
    "adopt": On("adopt", lambda run, data: not data.work.landed),
    "merged": On("merged", lambda run, data: bool(data.work.draft) and not data.work.landed),
    # What the tracker and the blockers have to say.
    "changed": On("gate", lambda run, data: data.closed or (unended(run, data) and not data.begun)),
    "edited": On(Park("ticket_changed"), lambda run, data: data.begun and _going(run, data)),
    "stuck": On(Park("critical_survived"), lambda run, data: run.step == "wait" and _going(run, data)),
    "withdrawn": On("withdraw"),
    "orphaned": On("orphan", _going),
}

WORKFLOW = Workflow(NAME, TicketData, STEPS, SIGNALS, unpark="resume", prompts=[Path(__file__).parent])
