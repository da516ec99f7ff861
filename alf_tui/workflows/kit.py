"""All that a workflow of your own imports. See docs/workflows.md."""

from alf_tui.engine.agent import Agent
from alf_tui.engine.context import Context
from alf_tui.engine.data import Data
from alf_tui.engine.effects import comment, file_ticket, label_pull, label_ticket
from alf_tui.engine.shell import Shell
from alf_tui.engine.triggers import (
    Clock,
    Failed,
    Outcome,
    PullLabelled,
    PullMerged,
    PullOpened,
    TicketCreated,
    TicketLabelled,
)
from alf_tui.engine.workflow import Code, End, Lane, Loop, Park, Result, Step, Stop, Wait, Workflow
from alf_tui.store.runs import Flag
from alf_tui.workflows.ticket.chores import Deliver, build, chore

__all__ = [
    "Agent",
    "Clock",
    "Code",
    "Context",
    "Data",
    "Deliver",
    "End",
    "Failed",
    "Flag",
    "Lane",
    "Loop",
    "Outcome",
    "Park",
    "PullLabelled",
    "PullMerged",
    "PullOpened",
    "Result",
    "Shell",
    "Step",
    "Stop",
    "TicketCreated",
    "TicketLabelled",
    "Wait",
    "Workflow",
    "build",
    "chore",
    "comment",
    "file_ticket",
    "label_pull",
    "label_ticket",
]
