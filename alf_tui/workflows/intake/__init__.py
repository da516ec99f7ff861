"""Intake: reports from feedback buttons and monitors become tickets."""

from alf_tui.workflows.intake.filing import source_of
from alf_tui.workflows.intake.watch_reports import ReportWatcher

__all__ = ["WATCHERS", "source_of"]

WATCHERS = (ReportWatcher,)
