"""The steps that choose a ticket's base and keep its work on it."""

from collections.abc import Sequence

from alf_tui.branches import stack
from alf_tui.branches.work import Base, Draft, Work, commit, keep
from alf_tui.engine import checks
from alf_tui.engine.context import Context
from alf_tui.engine.publish import is_own
from alf_tui.engine.workflow import Result, Stop
from alf_tui.store.signals import Signal
from alf_tui.workflows.ticket.data import Hold, Report, TicketData, Todo


def take_base(context: Context[TicketData]) -> Result | str:
    """With a lane in hand. Conflicts with earlier work are the Developer's to resolve."""
    data, work = context.data, context.data.work
    if work.draft and work.draft.adopted:  # the person's branch stays theirs, and a draft goes on top
        work.draft = None
    conflicts = absorb(context, resolve=True)
    base = _choose(context)
    data.hold = _hold(context, base)
    if isinstance(base, stack.Clash) or data.hold:
        return Result("held", signals=_nudges(context, base))
    if work.tree and base.commit != work.on.commit:
        merge = stack.restack(context.factory.repository, work, base)
        conflicts += merge.conflicts
        _move(context, base, merge.tree)
    work.base = base
    data.todo.conflicts += conflicts
    return "build" if data.report is None else "fix" if data.todo else "built"


def restack(context: Context[TicketData]) -> Result | str:
    work = context.data.work
    if work.draft and work.draft.adopted:
        raise Stop("base_moved", f"{work.draft.branch} is your own branch, so the line does not move it")
    before = work.tree
    work.insisted |= context.signal.get("name") == "restack"
    if conflicts := absorb(context):
        return _conflict("The new commits on its branch conflict with it", conflicts)
    base = _choose(context)
    if isinstance(base, stack.Clash):
        return _conflict(f"Its blockers {' and '.join(base.branches)} conflict", base.conflicts)
    if base.commit != work.on.commit:
        merge = stack.restack(context.factory.repository, work, base)
        if merge.conflicts:
            return _conflict(f"It conflicts with {base.name}, which has moved", merge.conflicts)
        _move(context, base, merge.tree)
    work.base = base
    green = work.tree == before and checks.is_green(context.factory, str(work.tree), checks.due(context))
    return "same" if green else "moved"


def adopt(context: Context[TicketData]) -> str:
    factory, branch = context.factory, context.signal["branch"]
    sha = factory.forge.heads([branch]).get(branch)
    fork = sha and factory.repository.fork(factory.trunk.tip(), sha)
    if not (sha and fork):
        remedy = "Push it, then adopt it again." if factory.forge.hosted else ""
        raise Stop("cannot_start", f"The forge has no branch {branch} from {factory.trunk.name}\n{remedy}")
    if context.data.work.head:
        factory.repository.rescue(context.data.work.head)
    draft = Draft(id=branch, branch=branch, sha=sha, base=fork, forge=factory.forge.name, adopted=True)
    context.data.work = Work(base=Base(name=factory.trunk.name, commit=fork), draft=draft)
    take_over(context, sha)
    return "adopted"


def take_over(context: Context[TicketData], theirs: str) -> None:
    """Go on from a commit that the person made. It is checked and reviewed like any other."""
    factory, data, work = context.factory, context.data, context.data.work
    if theirs == work.head:
        return
    fork = factory.repository.fork(factory.trunk.tip(), theirs)
    if fork is None:
        raise Stop("cannot_start", f"The commit {theirs[:12]} shares no history with {factory.trunk.name}")
    work.base = _base_of(context, theirs) if work.base else Base(name=factory.trunk.name, commit=fork)
    keep(factory.repository, context.key, work, theirs)
    data.todo = Todo(notes=data.todo.notes)
    data.report = data.report or Report.model_validate({"status": "done", "summary": "Built by hand."})
    context.decide(f"You worked on it by hand, up to {theirs[:7]}")


def absorb(context: Context[TicketData], *, resolve: bool = False) -> list[str]:
    """Take in the person's commits on the draft's branch. Conflicts are taken in only to `resolve`."""
    factory, work, draft = context.factory, context.data.work, context.data.work.draft
    theirs = draft and factory.forge.heads([draft.branch]).get(draft.branch)
    if not (draft and theirs) or theirs == draft.sha or is_own(factory, draft.branch, theirs):
        return []
    merge = factory.repository.replay(draft.sha, work.tree or draft.sha, theirs)
    if merge.conflicts and not resolve:
        return list(merge.conflicts)
    work.base = _base_of(context, theirs) if work.base else Base(name=factory.trunk.name, commit=draft.base)
    work.kept, draft.sha, draft.base = theirs, theirs, work.on.commit
    commit(factory.repository, context.key, work, merge.tree)
    context.decide(f"Your commits on {draft.branch} are kept, up to {theirs[:7]}")
    return list(merge.conflicts)


def _base_of(context: Context[TicketData], theirs: str) -> Base:
    """The person may have merged the base branch in, or rebased onto it."""
    factory, base = context.factory, context.data.work.on
    fork = factory.repository.fork(factory.trunk.tip(), theirs)
    if fork and fork not in (base.commit, theirs):
        left = not factory.repository.contains(theirs, base.commit)
        if left or factory.repository.contains(fork, base.commit):
            return base.model_copy(
                update={"name": factory.trunk.name, "commit": fork, "under": [], "joined": False}
            )
    return base


def _choose(context: Context[TicketData]) -> Base | stack.Clash:
    factory = context.factory
    factory.forge.heads([])  # fetches the trunk
    return stack.choose(factory.repository, factory.trunk, factory.ledger.work(context.data.blockers))


def _hold(context: Context[TicketData], base: Base | stack.Clash) -> Hold | None:
    factory, red = context.factory, None
    if isinstance(base, stack.Clash):
        says = f"{' and '.join(base.branches)} conflict in {', '.join(base.conflicts[:3])}"
    else:
        red, known = base.commit, None if context.data.begun else checks.red_base(factory, base.commit)
        if not known or (known == "was_red" and not checks.verify_base(context, red, factory.config.checks)):
            return None
        says = f"the checks fail on {base.name}"
    footing = stack.footing(factory.ledger.work(context.data.blockers))
    return Hold(says=says, tip=factory.trunk.tip(), footing=footing, red=red)


def _nudges(context: Context[TicketData], base: Base | stack.Clash) -> list[Signal]:
    """A blocker that conflicts with the trunk has to be restacked, and will park if it cannot be."""
    trunk = context.factory.trunk
    if not (isinstance(base, stack.Clash) and trunk.name in base.branches):
        return []
    return [
        Signal("base_moved", key, key=f"{work.draft.sha} on {trunk.tip()}")
        for key, work in context.factory.ledger.work(context.data.blockers).items()
        if work.draft and work.draft.branch in base.branches and not (work.draft.adopted or work.landed)
    ]


def _move(context: Context[TicketData], base: Base, tree: str) -> None:
    data, work = context.data, context.data.work
    if data.reviewed == work.tree:  # a review is of the change, and that is the same
        data.reviewed = tree
    work.base = base
    commit(context.factory.repository, context.key, work, tree)
    context.note("decision", f"Restacked on {base.name} at {base.commit[:7]}")


def _conflict(summary: str, paths: Sequence[str]) -> Result:
    return Result(
        "conflict",
        "\n".join([summary, *paths[:50], "", "Unpark, and the Developer resolves it under review."]),
    )
