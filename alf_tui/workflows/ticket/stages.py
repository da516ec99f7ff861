"""The deeper stages of a risky ticket: QA, a simplification, and Security."""

from collections.abc import Callable

from alf_tui.branches.work import commit
from alf_tui.engine import exhibits
from alf_tui.engine.context import Context
from alf_tui.engine.workflow import Result
from alf_tui.gates.risk import highest
from alf_tui.gates.secrets import redact
from alf_tui.workflows.ticket import building, reviewing
from alf_tui.workflows.ticket.data import Audit, Fallback, Qa, Review, Simplified, TicketData
from seats.text import one_line, printable

_SAID = 1500  # characters of a stage's words that are kept
_SHOWN = 2000  # bytes of a failure's artefact, for the Developer


def due(context: Context[TicketData], stage: str) -> bool:
    level = getattr(context.factory.config.stages, stage)
    return bool(level != "off" and highest(level, context.data.risk) == context.data.risk)


def missed(context: Context[TicketData]) -> list[str]:
    """The stages that are due and have never reported, for a draft that a person ships."""
    stages = context.data.stages
    done = {"QA": stages.tried, "Security": stages.audited}
    return [name for name, tree in done.items() if not tree and due(context, name.lower())]


def _onward(context: Context[TicketData]) -> str:
    """What green work has yet to go through."""
    data, stages, work = context.data, context.data.stages, context.data.work
    if due(context, "qa") and data.ticket.criteria and stages.exercised != work.tree:
        return "qa"
    # Once, before anyone has read it, and never over the person's own commits.
    if due(context, "simplify") and stages.simplified is None and not (data.seen or work.kept):
        stages.simplified = ""
        stages.fallback = Fallback(
            footing=_footing(data), tree=str(work.tree), authors=list(data.crew.authors)
        )
        return "simplify"
    return "review"


def gates(context: Context[TicketData]) -> Result | str:
    if context.data.stages.simplified == "" and _undo(context, "It was stopped before it had finished."):
        return "undone"
    return _unless_undone(context, building.commit)


def check(context: Context[TicketData]) -> Result | str:
    stages, result = context.data.stages, _unless_undone(context, building.check)
    if result != "green":
        return result
    if (before := stages.fallback) and before.tree == context.data.work.tree:
        stages.simplified = f"Nothing was changed. {stages.simplified}"
    elif before and stages.simplified and stages.exercised == before.tree:
        stages.exercised = context.data.work.tree  # the checks vouch for a simplification
    stages.fallback = None
    return _onward(context)


def covered(context: Context[TicketData], report: Qa) -> str | None:
    count = len(context.data.ticket.criteria)
    if sorted(each.criterion for each in report.criteria) != list(range(1, count + 1)):
        return f"Report on each of the criteria 1 to {count} exactly once."
    bare = [
        each
        for each in report.criteria
        if each.result == "pass" and not exhibits.find(context, each.artefact)
    ]
    return "\n".join(
        f"Criterion {each.criterion} passes with no evidence: name a file in $ALF_EVIDENCE that is not empty."
        for each in bare
    )


def exercised(context: Context[TicketData], report: Qa) -> Result | str:
    data, failures = context.data, []
    data.stages.tried = data.work.tree
    data.stages.qa = sorted(report.criteria, key=lambda each: each.criterion)
    for each, criterion in zip(data.stages.qa, data.ticket.criteria, strict=True):
        each.saw = _said(each.saw)
        if each.result == "fail":
            failures.append(f"{criterion}\n{each.saw}\n{_tail(context, each.artefact)}".strip())
        each.artefact = exhibits.keep(context, each.artefact, "qa")
    if failures:
        data.stages.exercised = None
        summary = f"QA finds a criterion unmet: {one_line(failures[0].partition(chr(10))[0], 200)}"
        return building.failed(context, "failed", "\n\n".join([summary, *failures]))
    data.stages.exercised = data.work.tree
    return _onward(context)


def simplified(context: Context[TicketData], report: Simplified) -> str:
    context.data.stages.simplified = _said(report.summary)
    return "done"


def reviewed(context: Context[TicketData], review: Review) -> Result | str:
    """Security reads the same tree before any fix, so that its findings get round one as well."""
    result = reviewing.judge(context, review)
    if context.data.todo.objection or not due(context, "security"):
        return result
    context.data.reviewed = None
    return "security"


def audit_brief(context: Context[TicketData]) -> dict[str, object]:
    return reviewing.brief_since(context, context.data.stages.audited)


def audited(context: Context[TicketData], audit: Audit) -> Result | str:
    data = context.data
    tree, by = reviewing.tree_of(context.factory, data.work.tip), f"Security, round {data.count('round')}"
    reviewing.record(context, reviewing.weigh(context, audit.findings, tree, by))
    data.stages.security, data.stages.audited = _said(audit.summary), data.work.tree
    return reviewing.verdict(context)


def _unless_undone(
    context: Context[TicketData], step: Callable[[Context[TicketData]], Result | str]
) -> Result | str:
    """A simplification that a gate or check refuses costs the Developer nothing."""
    logged, result = len(context.data.decisions), step(context)
    refusal = result.text if isinstance(result, Result) else "Nothing is left." * (result == "needless")
    if not (refusal and _undo(context, one_line(refusal.splitlines()[0]))):
        return result
    del context.data.decisions[logged:-1]  # it was no attempt of the Developer's
    return "undone"


def _undo(context: Context[TicketData], why: str) -> bool:
    data, before = context.data, context.data.stages.fallback
    if not (before and before.footing == _footing(data)):
        return False
    commit(context.factory.repository, context.key, data.work, before.tree)
    data.crew.authors, data.todo.failure, data.stages.fallback = before.authors, "", None
    data.stages.simplified = f"It was undone. {why}"
    context.decide("The simplification was undone")
    return True


def _footing(data: TicketData) -> list[str | None]:
    return [data.work.on.commit, data.work.kept]


def _said(text: str) -> str:
    return redact(printable(text))[:_SAID].strip()


def _tail(context: Context[TicketData], artefact: str | None) -> str:
    path = exhibits.find(context, artefact)
    end = path.read_bytes()[-_SHOWN:] if path else b""
    return "" if b"\0" in end else redact(printable(end.decode(errors="replace")))
