"""The closed states of a ticket or a request, and the legal moves between them."""

from enum import StrEnum


class State(StrEnum):
    RECEIVED = "received"
    SPEC = "spec"
    PLAN = "plan"
    AWAITING_APPROVAL = "awaiting_approval"
    IMPLEMENTING = "implementing"
    QA = "qa"
    REVIEW = "review"
    PR_OPEN = "pr_open"
    DOCS = "docs"
    DONE = "done"
    NEEDS_INPUT = "needs_input"
    FAILED = "failed"
    CANCELLED = "cancelled"


_ESCAPES = {State.NEEDS_INPUT, State.FAILED, State.CANCELLED}
_FORWARD = {
    State.RECEIVED: {State.SPEC, State.PLAN, State.AWAITING_APPROVAL, State.IMPLEMENTING, State.DONE},
    State.SPEC: {State.PLAN, State.AWAITING_APPROVAL},
    State.PLAN: {State.SPEC, State.AWAITING_APPROVAL},
    State.AWAITING_APPROVAL: {State.SPEC, State.PLAN, State.IMPLEMENTING, State.DONE},
    # Straight to a draft only when shipped, and to done only when there is nothing to change.
    State.IMPLEMENTING: {State.QA, State.REVIEW, State.PR_OPEN, State.DONE},
    State.QA: {State.IMPLEMENTING, State.REVIEW, State.PR_OPEN},
    State.REVIEW: {State.IMPLEMENTING, State.QA, State.PR_OPEN},
    State.PR_OPEN: {State.IMPLEMENTING, State.QA, State.DOCS, State.DONE},
    State.DOCS: {State.DONE},
    State.NEEDS_INPUT: set(State) - {State.DONE},
    State.FAILED: set(State) - {State.DONE},
}
MOVES = {state: {state} | (_FORWARD[state] | _ESCAPES if state in _FORWARD else set()) for state in State}
