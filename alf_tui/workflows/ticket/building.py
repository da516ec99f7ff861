"""The Developer's steps, and the gates and checks on what it leaves."""

import re

from alf_tui.config.schema import fill
from alf_tui.engine import checks, hooks, seating
from alf_tui.engine.context import Context
from alf_tui.engine.factory import MAX_PATCH_MB
from alf_tui.engine.workflow import Result
from alf_tui.errors import UsageError
from alf_tui.forges import markup
from alf_tui.gates import diff, limits, scope
from alf_tui.gates.registry import GATES
from alf_tui.gates.secrets import leaked, redact
from alf_tui.workflows.ticket import routing
from alf_tui.workflows.ticket.data import Report, TicketData, Todo
from seats.text import one_line, printable

_SUMMARY = 8000  # characters


def brief(context: Context[TicketData]) -> dict[str, object]:
    """What both roles are told."""
    factory, documents, target = context.factory, {}, context.run.target
    try:
        documents = dict(factory.targets.tracker(target).documents()) if target else {}
    except UsageError as error:  # the run has its ticket's text, and can go on
        context.note("gate", str(error))
    return {
        "documents": documents,
        "checks": factory.config.checks | context.data.checks,
        "limits": factory.config.limits,
    }


def mapped(context: Context[TicketData]) -> dict[str, object]:
    """The Developer's brief. Its map is a function, so a prompt that does not show it costs nothing."""
    data, atlas = context.data, context.factory.atlas
    about = "\n".join([data.title, data.ticket.text, *data.notes])
    return {**brief(context), "code_map": lambda: atlas.slice(data.work.on.commit, about)}


def reported(context: Context[TicketData], report: Report) -> Result | str:
    data = context.data
    report.summary = redact(printable(report.summary[:_SUMMARY])).strip()
    if report.status == "stop":
        return Result(str(report.stop), report.summary)
    if earlier := data.report:
        report.commit, report.evidence = report.commit or earlier.commit, report.evidence or earlier.evidence
        if earlier.summary != report.summary:
            context.decide(f"The Developer's report before this fix: {earlier.summary}")
    if report.reply:
        context.decide(f"The Developer replied: {report.reply}")
    data.report, data.todo, data.stopped, data.shipped = report, Todo(), "", None
    data.stages.fallback = None
    subject = redact(one_line(report.commit or data.title, 100))
    values = {"subject": subject, "summary": report.summary, "title": data.title, "id": data.ticket.id}
    message = fill(context.factory.config.templates.commit, key=context.key, **values)
    data.work.message = markup.defuse(message) if context.factory.forge.hosted else message
    return "done"


def fixing(data: TicketData) -> str:
    if data.todo.conflicts:
        return "resolving conflicts"
    if data.todo.failure:
        return f"fixing, attempt {data.count('attempt')}"
    count = len(data.todo.findings)
    return f"fixing {count} finding{'s' * (count > 1)}" if count else "reworking"


def commit(context: Context[TicketData]) -> Result | str:
    """The repository's hooks, then the gates on the diff."""
    data, config = context.data, context.factory.config
    if data.work.tree and (refusal := hooks.run(context)):
        return failed(context, "failed", refusal)
    changes = context.factory.changes(data.work.on.commit, data.work.tree) if data.work.tree else []
    if changes is None:
        return failed(
            context, "failed", f"The diff is over {MAX_PATCH_MB} MB.\nRemove generated and data files."
        )
    if not changes and data.optional and not data.work.draft:
        return "needless"
    if not changes:
        nothing = (
            "The Developer reported done, but nothing has changed.\nBuild the ticket, or stop and say why."
        )
        return failed(context, "failed", nothing)
    complaints = [
        _copied_secret(context, changes),
        *(gate(changes) for gate in GATES),
        limits.too_large(changes, config.limits.files, config.limits.diff_lines),
    ]
    if complaint := "\n".join(filter(None, complaints)):
        return failed(context, "failed", complaint)
    theirs = context.factory.repository.changed(data.work.kept, data.work.tip) if data.work.kept else None
    by_agents = [change for change in changes if theirs is None or change.path in theirs]
    if unasked := scope.unasked(
        by_agents, "\n\n".join([data.ticket.text, *data.notes]), config.guarded_paths()
    ):
        listed = "\n".join(f"{path} ({kind})" for path, kind in unasked[:30])
        said = f"It changes {unasked[0][0]}, which the ticket did not ask for\n{listed}\n\n"
        remedy = (
            "These paths are guarded. They must be left as they were, unless the ticket or a note names them."
        )
        return failed(context, "out_of_scope", said + remedy)
    routing.route(context, [change.path for change in changes])
    context.note("gate", f"the diff passes its gates: {len(changes)} file{'s' * (len(changes) > 1)}")
    return "passed"


def _copied_secret(context: Context[TicketData], changes: list[diff.FileChange]) -> str | None:
    factory, base = context.factory, context.data.work.on.commit
    for value, place in leaked(changes, seating.copied_secrets(factory))[:50]:
        # One that the repository holds already is a default, and no secret.
        if factory.repository.git.attempt("grep", "-qF", "-f", "-", base, stdin=value)[0]:
            return f"{place} holds a secret from the person's own settings. Put a placeholder there."
    return None


def check(context: Context[TicketData]) -> Result | str:
    data = context.data
    if red := _verify(context):
        return red
    data.proof = data.proof or _without_the_change(context)
    return "reviewed" if data.reviewed == data.work.tree else "green"


def recheck(context: Context[TicketData]) -> Result | str:
    data = context.data
    if data.shipped and data.todo.failure:  # the person took it with failing checks
        return "green"
    return _verify(context, f" since {data.work.on.name} moved") or "green"


def _verify(context: Context[TicketData], since: str = "") -> Result | None:
    verdict, base = checks.verify(context), context.data.work.on
    if verdict.failure is None:
        return None
    if verdict.on_base and context.data.forgiven != base.commit:
        said = f"The check {verdict.on_base.check} fails on {base.name} too, without this change"
        remedy = "No ticket starts on this base until it is green, or you unpark one."
        return Result("red_base", f"{said}\n{remedy}\n\n{verdict.on_base.evidence}")
    return failed(
        context, "failed", f"The check {verdict.failure.check} fails{since}\n{verdict.failure.evidence}"
    )


def failed(context: Context[TicketData], outcome: str, text: str) -> Result:
    context.data.todo.failure = text
    context.decide(f"Attempt {context.data.count('attempt')}: {text.splitlines()[0]}")
    return Result(outcome, text)


def _without_the_change(context: Context[TicketData]) -> str | None:
    """Evidence, not a block: run the new tests on the base's code."""
    factory, work, due = context.factory, context.data.work, checks.due(context)
    changes = factory.changes(work.on.commit, str(work.tree)) or []
    tests = [change.path for change in changes if diff.is_test(change.path)]
    if not due or not tests or len(tests) == len(changes):
        return None
    testing = {
        name: each for name, each in due.items() if re.search("test|spec", f"{name} {each.run}")
    } or due
    tree = factory.repository.graft(work.on.commit, work.tip, tests)
    probe = factory.repository.commit(tree, [work.on.commit], "The new tests, without the change")
    if checks.run(context, probe, testing, "without the change"):
        return "The new tests fail without the change, as they should."
    return "The new tests also pass without the change, so they do not show that it works."
