"""The Reviewer's step: what it is shown, and the ladder on what it finds."""

import json
import re
from collections.abc import Iterator
from functools import cache, partial

from alf_tui.engine import checks
from alf_tui.engine.context import Context
from alf_tui.engine.factory import Factory
from alf_tui.engine.workflow import Result
from alf_tui.gates import diff, evidence, ladder
from alf_tui.gates.ladder import Judged
from alf_tui.workflows.ticket import building
from alf_tui.workflows.ticket.data import Reach, Review, TicketData

_FILE_PATCH = 60_000  # characters of one file's diff in a prompt
_WHOLE_PATCH = 400_000
_NO = re.compile(r"(?i)\W*(?:no|none|null|n/?a|false)?\W*")


def brief(context: Context[TicketData]) -> dict[str, object]:
    return brief_since(context, context.data.seen)


def brief_since(context: Context[TicketData], seen: str | None) -> dict[str, object]:
    """In round two, the diff is of what has changed since the tree that was `seen`."""
    data, factory = context.data, context.factory
    tree, delta = str(data.work.tree), data.count("round") > 1 and seen
    base = data.work.on.commit
    return {
        **building.brief(context),
        "checks": checks.due(context),
        "delta": bool(delta),
        "diff": shown(factory.changes(delta or base, tree) or []),
        "signs": signs(context),
        "callers": factory.atlas.callers(base, factory.changes(base, tree) or []),
    }


def signs(context: Context[TicketData]) -> list[str]:
    """What code has noticed in the whole change, for the Reviewer and the person to weigh."""
    work = context.data.work
    changes = context.factory.changes(work.on.commit, str(work.tree)) or []
    commands = {name: check.run for name, check in context.factory.config.checks.items()}
    return [
        *evidence.edited_checks(changes, commands),
        *evidence.weakened_tests(changes),
        *evidence.loose_ends(changes),
    ]


def judge(context: Context[TicketData], review: Review) -> Result | str:
    """The verdict is worked out from the findings whose evidence holds."""
    data, number = context.data, context.data.count("round")
    tree = tree_of(context.factory, data.work.tip)
    judged = weigh(context, review.findings, tree, f"Round {number}")
    earlier = vars(data.review.reach) if data.review else {}
    answers = {name: None if _NO.fullmatch(said or "") else said for name, said in vars(review.reach).items()}
    reach = Reach(**{name: said or earlier.get(name) for name, said in answers.items()})
    data.review = review.model_copy(update={"reach": reach, "findings": []})
    if number == 1:  # what an earlier review left stays listed for as long as its evidence holds
        claims = {each.claim for each in judged}
        left = (
            each
            for each in data.findings
            if each.call in ("listed", "unverified") and each.claim not in claims
        )
        data.findings = [each for each in left if each.call == "unverified" or not ladder.flaw(each, tree)]
    data.findings = [ladder.located(each, tree) for each in data.findings]
    data.seen, data.reviewed, data.todo.findings = data.work.tree, None, []
    record(context, judged)
    if review.approach == "wrong":
        data.todo.objection = review.summary or "No reason was given."
        return Result("wrong", f"The Reviewer says the approach is wrong\n{review.summary}")
    return verdict(context)


def weigh(
    context: Context[TicketData], findings: list[ladder.Finding], tree: ladder.Tree, by: str
) -> list[Judged]:
    seat = f"{context.seat(writes=False).path}/"
    for finding in findings:
        finding.file = finding.file and finding.file.removeprefix(seat)
    judged = [ladder.judge(finding, tree, context.data.count("round")) for finding in findings]
    for each in judged:
        context.decide(f"{by}, {each.verdict}: {each.claim}")
    return judged


def record(context: Context[TicketData], judged: list[Judged]) -> None:
    data = context.data
    data.findings += judged
    data.todo.findings += [each for each in judged if each.call in ("fixed", "open")]
    context.write("findings.json", json.dumps([each.model_dump() for each in data.findings]))


def verdict(context: Context[TicketData]) -> Result | str:
    data = context.data
    if data.todo.findings:
        listed = "\n\n".join(map(_described, data.todo.findings))
        return Result("findings", f"A Critical finding survives round {data.count('round')}\n{listed}")
    data.reviewed = data.work.tree
    return "clean"


def tree_of(factory: Factory, commit: str) -> ladder.Tree:
    def search(text: str) -> Iterator[str]:
        # A ticket names what is missing, and that does not make it there.
        return (path for path in factory.repository.search(commit, text) if not factory.targets.owns(path))

    return ladder.Tree(cache(partial(factory.repository.read, commit)), search)


def _described(finding: Judged) -> str:
    return "\n".join(filter(None, [finding.place, finding.claim, finding.quote and f"> {finding.quote}"]))


def shown(changes: list[diff.FileChange]) -> str:
    parts, room = [], _WHOLE_PATCH
    for change in changes:
        if diff.is_lock_file(change.path) or len(change.patch) > min(room, _FILE_PATCH):
            size = f"+{len(change.added)} -{len(change.removed)}"
            parts.append(f"{change.path}: {change.status}, {size} lines, not shown here; read the file\n")
        else:
            parts.append(change.patch)
            room -= len(change.patch)
    return "".join(parts)
