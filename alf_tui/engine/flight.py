"""One step at work in the pool, and how every way that it can end becomes a report."""

import errno
import sqlite3
import traceback
from dataclasses import dataclass
from typing import Any

from alf_tui.engine import jobs
from alf_tui.engine.context import Context, Interrupted, Left
from alf_tui.engine.workflow import Action, Again, Result, Stop
from alf_tui.errors import Delayed, UsageError
from seats.git import GitError


@dataclass
class Flight:
    context: Context[Any]
    action: Action
    recovering: bool = False  # whether an earlier engine had begun this visit
    result: Result | Again | Stop | None = None  # None if nothing is to be stored
    disk_full: bool = False

    def fly(self) -> None:
        try:
            if self.recovering:
                jobs.adopt(self.context)
            result = self._act()
            if self.recovering or isinstance(result, Stop):
                jobs.adopt(self.context, abandon=True)  # any that this pass did not come to
            self.result = self._misfit() or result
        except Left:
            pass
        except Exception as error:
            self.disk_full = is_disk_full(error)
            if not self.disk_full:
                self.result = _failure(error)

    def _act(self) -> Result | Again | Stop:
        try:
            result = self.action.run(self.context)
        except Interrupted:
            return Again("interrupted")
        except Delayed as delay:  # like a crash: the step will run again from its top
            self._take_back()
            return Again(str(delay), at=delay.until)
        except Stop as stop:
            return stop
        except (Exception, SystemExit) as error:
            if is_disk_full(error) or self.context.factory.disk_full():
                raise OSError(errno.ENOSPC, str(error)) from error
            return _failure(error)
        if not isinstance(result, str | Result | Again):
            return Stop(
                "cannot_start",
                f"The step {self.context.run.step} returned {result!r:.80}, which is no outcome",
            )
        for start in result.starts if isinstance(result, Result) else ():
            start.data.chain = list(self.context.data.chain)
        return Result(result) if isinstance(result, str) else result

    def _misfit(self) -> Stop | None:
        """A person's own step may leave data that could be stored, and never loaded again."""
        workflow = self.context.workflow
        try:
            if workflow.edition:
                workflow.data.model_validate(self.context.data.model_dump(mode="json", warnings=False))
        except (ValueError, AttributeError) as error:
            self._take_back()
            return Stop(
                "cannot_start", f"The step left data that does not fit its model\n{error}", failed=True
            )
        return None

    def _take_back(self) -> None:
        context = self.context
        context.data, context.notes = context.workflow.data.model_validate(context.run.data), []


def is_disk_full(error: BaseException) -> bool:
    if isinstance(error, sqlite3.Error):
        return error.sqlite_errorcode == sqlite3.SQLITE_FULL
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def _failure(error: BaseException) -> Stop:
    """One run that cannot go on must not stop the rest."""
    if isinstance(error, UsageError | GitError | OSError):
        return Stop("cannot_start", str(error), failed=not isinstance(error, UsageError))
    trace = "".join(traceback.format_exception(error))
    return Stop("cannot_start", f"The step failed: {error!r}\n{trace}", failed=True)
