"""Architecture: what has changed lately is read for drift, and the candidates are filed as one ticket."""

import time
from pathlib import Path

from pydantic import BaseModel, Field

from alf_tui.forges import markup
from alf_tui.workflows.kit import Agent, Clock, Code, Context, Data, End, Flag, Step, Workflow, file_ticket
from alf_tui.workflows.tasks.citing import Citation, unfounded

_COMMITS, _LOG = 100, 30_000  # at most; characters


class Candidate(BaseModel):
    title: str = Field(max_length=200)
    why: str = Field(max_length=2000, description="What it costs today, and the shape that it should have")
    evidence: list[Citation] = Field(min_length=1, max_length=5)


class Candidates(BaseModel):
    candidates: list[Candidate] = Field(max_length=7)


class Scan(Data):
    title: str = "Architecture"
    tip: str = ""
    log: str = ""
    earlier: list[str] = []
    found: list[Candidate] | None = None


def recent(context: Context[Scan]) -> str:
    factory, data = context.factory, context.data
    factory.forge.heads([])  # fetches the trunk
    runs = sorted(factory.ledger.of(context.workflow.name), key=lambda run: run.created)
    scans = [scan for run in runs if (scan := factory.ledger.read(run, Scan)).found is not None]
    data.tip, data.earlier = (
        factory.trunk.tip(),
        [each.title for scan in scans[-10:] for each in scan.found or ()],
    )
    read = [f"^{scan.tip}" for scan in scans[-1:]]
    log = factory.repository.git(
        "log", "--ignore-missing", f"-{_COMMITS}", "--name-status", "--format=%n%h %s", data.tip, *read, "--"
    )
    data.log = log.strip()[:_LOG]
    return "changed" if data.log else "same"


def cited(context: Context[Scan], report: Candidates) -> str:
    return "\n".join(unfounded(context, (cite for each in report.candidates for cite in each.evidence)))


def scanned(context: Context[Scan], report: Candidates) -> str:
    context.data.found, context.data.log = report.candidates, ""
    return "found" if report.candidates else "none"


def file(context: Context[Scan]) -> str:
    config, day = context.factory.config, time.strftime("%Y-%m-%d", time.localtime(context.run.created))
    parts = [f"To take one up, cut this ticket down to it, and label it `{config.intake.label}`."]
    for number, each in enumerate(context.data.found or (), 1):
        cites = "\n".join(f"- {cite.shown()}" for cite in each.evidence)
        parts.append(f"## {number}. {markup.inline(each.title)}\n\n{markup.block(each.why)}\n\n{cites}")
    entry = file_ticket(
        context, f"Refactoring candidates, {day}", "\n\n".join(parts), [config.labels.waiting]
    )
    context.data.title = f"Architecture: {entry.key}"
    return "filed"


WORKFLOW = Workflow(
    "architecture",
    Scan,
    [
        Step("recent", Code(recent), {"changed": "scan", "same": End("nothing has changed")}),
        Step(
            "scan",
            Agent("architect", "architecture.md", Candidates, scanned, [cited], bare=True),
            {"found": "file", "none": End("no candidates")},
            needs="Explorer",
            says="reading recent changes",
        ),
        Step("file", Code(file), {"filed": End("candidates filed", flag=Flag.SKIP)}),
    ],
    when=[Clock("0 2 * * *")],
    prompts=[Path(__file__).parent],
)
