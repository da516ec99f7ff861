"""The standing tasks. Each is a workflow with triggers, written on the same kit as a person's own."""

from alf_tui.workflows.tasks import architecture, explore, fix, implement, ratchet, rework

WORKFLOWS = (
    explore.WORKFLOW,
    implement.IMPLEMENT,
    implement.DECOMPOSE,
    rework.WORKFLOW,
    ratchet.WORKFLOW,
    fix.WORKFLOW,
    architecture.WORKFLOW,
)
