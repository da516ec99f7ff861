"""How the store's facts are put on a screen."""

import time
from collections.abc import Sequence
from functools import lru_cache

from alf_tui.project import Project
from alf_tui.store import jobs
from alf_tui.store.board import Row
from alf_tui.store.jobs import JobRecord
from alf_tui.store.runs import Flag
from seats.text import one_line, printable
from widgets.logfile import LogFile
from widgets.page import Block
from widgets.text import Line, Para, joined, paras
lazy from widgets.markdown import markdown

FLAGS = {
    Flag.PARK: ("error", "stopped, with evidence: it needs you"),
    Flag.ASK: ("warning", "an approval or an answer is due"),
    Flag.CHECK: ("warning", "a claimed worker is not alive"),
    Flag.LANE: ("primary", "being built, checked or reviewed"),
    Flag.SWEEP: ("accent", "with the Guardian"),
    Flag.READY: ("secondary", "queued for a lane"),
    Flag.WAIT: ("muted", "blocked by other tickets"),
    Flag.DONE: ("success", "drafted: you read it"),
    Flag.MERGED: ("muted", "it reached the base branch"),
    Flag.SKIP: ("muted", "cancelled or closed"),
}
# By an event's or a transcript line's kind: its mark, the mark's tone and the text's.
KINDS = {
    "message": ("●", "primary", ""),
    "tool": ("▸", "secondary", "secondary"),
    "result": (" ", "faint", "muted"),
    "refusal": ("✗", "error bold", "error"),
    "notice": ("!", "warning bold", "warning"),
    "step": ("◆", "primary", ""),
    "outcome": ("→", "muted", "muted"),
    "gate": ("◇", "accent", ""),
    "decision": ("◇", "accent", ""),
    "leak": ("✗", "error", "error"),
    "signal": ("»", "warning", ""),
    "wait": ("…", "muted", "muted"),
    "park": ("■", "error", "error"),
    "end": ("■", "muted", "muted"),
}
PLAIN_KIND = (" ", "", "")
_QUIET_SECONDS = 60


def said(text: str | None, tone: str = "") -> Line:
    """Outside text, on one line."""
    return ((one_line(text or "", 400), tone),)


def prose(text: str, tone: str = "", lead: Line = ()) -> list[Para]:
    """Outside text, on as many as it has."""
    return paras(printable(text).rstrip(), tone, lead)


@lru_cache(8)
def rendered(text: str) -> Sequence[Block]:
    return markdown(text, printable)


def flag(row: Row) -> Line:
    tone = FLAGS[row.flag][0]
    return (
        (f" {row.flag:<4} ", f"{tone} bold reverse")
        if row.needs_person
        else (row.flag.value, f"{tone} bold"),
    )


def titled(row: Row) -> Line:
    return (*said(row.key, "muted"), (" ", ""), *said(row.title, "bold"))


def question(row: Row) -> list[Para]:
    """What it asks stands out from why it asks."""
    text = row.card.question or row.says
    if row.card.choices:  # they are shown under it, and the first is marked
        text = text.removesuffix(f"\n\nRecommended: {row.card.choices[0]}")
    asked, _, why = text.partition("\n\n")
    return [*prose(asked, "warning bold"), *(prose(f"\n{why}") if why else ())]


def answers(row: Row) -> list[Line]:
    """Each in full. The first is the one that is recommended."""
    mark = (("Recommended: ", "success bold"),)
    return [
        (*mark * (not place), (" ".join(printable(choice).split()), ""))
        for place, choice in enumerate(row.card.choices)
    ]


def duration(seconds: float) -> str:
    minutes, rest = divmod(int(max(seconds, 0)), 60)
    hours, minutes = divmod(minutes, 60)
    if hours:
        return f"{hours // 24}d{hours % 24:02}h" if hours >= 48 else f"{hours}h{minutes:02}m"
    return f"{minutes}m{rest:02}s" if minutes else f"{rest}s"


def now() -> float:
    """The clock that screens read."""
    return time.time()


def elapsed(job: JobRecord) -> float:
    return (job.ended or now()) - job.started


def idle(project: Project, job: JobRecord) -> Line:
    quiet = now() - (jobs.files(project, job).last_output() or job.started)
    return ((f"idle {duration(quiet)}", "warning" if quiet > _QUIET_SECONDS else "muted"),)


def pace(project: Project, job: JobRecord) -> Line:
    """Of a live job."""
    return joined([((duration(elapsed(job)), ""),), idle(project, job)])


def doing(project: Project, job: JobRecord) -> str:
    """Its latest tool call or message or, if it is a plain program, the last line that it printed."""
    if job.doing:
        return job.doing
    log = LogFile(jobs.files(project, job).transcript)
    return (log.end and log.text(log.before(log.end)).partition("\t")[2].strip()) or job.name


def worker(job: JobRecord) -> str:
    return job.agent or job.kind


def job_name(job: JobRecord) -> str:
    return f"{job.step} · {job.agent or job.name}"


def _meant_to_fail(job: JobRecord) -> bool:
    """The run of the new tests on the old code."""
    return job.kind == "check" and job.name.endswith(" (without the change)")


def went_well(job: JobRecord) -> bool:
    if job.kind == "server":  # it has no end of its own
        return job.outcome == "stopped"
    return (job.outcome or "").startswith("exit ") if _meant_to_fail(job) else job.outcome == "ok"


def job_mark(job: JobRecord) -> Line:
    if job.ended is None:
        return (("● ", "primary"),)
    if went_well(job):
        return (("✓ ", "success"),)
    return (("! ", "warning") if _meant_to_fail(job) else ("✗ ", "error"),)


def job_end(job: JobRecord) -> str:
    return f"{job.outcome} in {duration(elapsed(job))}" + " (it is meant to fail)" * _meant_to_fail(job)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def clock(at: float) -> str:
    return time.strftime("%H:%M:%S", time.localtime(at))
