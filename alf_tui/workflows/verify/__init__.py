"""The Verifier: a target's drafts merged, started and used, in every state of each feature flag."""

from pathlib import Path

from alf_tui.config.product import MAX_STATES
from alf_tui.engine.workflow import Code, End, Loop, On, Park, Step, Wait, Workflow
from alf_tui.store.runs import Flag, Status
from alf_tui.workflows.verify import faults, walking
from alf_tui.workflows.verify.data import NAME, SEAT, Verification, Walked
from alf_tui.workflows.verify.offering import OfferWatcher

_WALK = walking.Walk(
    walking.ROLE, "walk.md", Walked, walking.walked, [walking.accounted_for], walking.brief, exercises=True
)

WORKFLOW = Workflow(
    NAME,
    Verification,
    [
        # No question, since the line is not held up by it.
        Step(
            "offer",
            Wait(flag=Flag.READY),
            {"lapsed": "aside"},
            says=lambda data: "changed: verify again?" if data.verdict else "all drafted: verify?",
            ahead="if you like",
        ),
        Step("aside", Wait(flag=None), {"due": "offer"}),
        Step(
            "join",
            Code(walking.join),
            {"joined": "walk", "conflict": Park("base_moved")},
            needs=SEAT,
            says="merging the drafts",
            ahead="walk",
        ),
        Step(
            "walk",
            _WALK,
            {"more": Loop("walk", "state", MAX_STATES, spent="conclude"), "walked": "conclude"},
            needs=SEAT,
            says=lambda data: f"walking {data.at + 1}/{len(data.states)}: {data.states[data.at].name}",
            ahead="verdict",
        ),
        Step(
            "conclude",
            Code(faults.conclude),
            {"verified": "verified", "failed": "failed", "not verified": Park("gate")},
            needs=SEAT,
            says="the verdict",
        ),
        Step(
            "verified",
            Wait(flag=Flag.DONE),
            {"stale": "offer", "landed": End("verified", flag=Flag.MERGED)},
            says=lambda data: f"verified: {data.why}",
            ahead="you merge",
        ),
        Step("failed", Wait(), {"stale": "offer"}, says=lambda data: data.why, ahead="fix, then verify"),
    ],
    on={NAME: On("join", lambda run, data: run.status is not Status.ACTIVE)},
    unpark="join",
    prompts=[Path(__file__).parent],
)
WATCHERS = (OfferWatcher,)
