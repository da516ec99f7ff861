"""A sweep's steps."""

import hashlib
import os
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import islice

from alf_tui.branches.work import Base
from alf_tui.engine.context import Context
from alf_tui.engine.workflow import Result, Start
from alf_tui.gates import ladder
from alf_tui.gates.secrets import redact
from alf_tui.store.signals import Signal
from alf_tui.workflows.guardian import question, threads
from alf_tui.workflows.guardian.data import NAME, Item, Sweep, Verdict, Verdicts
from alf_tui.workflows.ticket import drafting, reviewing
from alf_tui.workflows.ticket.data import CI, Raised, TicketData

BATCH = 5  # drafts
SWEEPS = 2  # that a thread may survive
_THREADS = 20  # of one draft in one sweep
_TEXT = 12_000  # characters of one thread


def gather(context: Context[Sweep]) -> str:
    factory, data = context.factory, context.data
    for found in islice(threads.due(factory, data.targets, sweep=context.key).values(), BATCH):
        for item, check in found[:_THREADS]:
            text = factory.forge.log(item.draft, check) if check else item.thread.text
            item.thread = replace(item.thread, text=redact(text[-_TEXT:]))
            data.items.append(item)
    if not data.items:
        return "nothing"
    # One seat shows all the drafts, each in a folder of its own.
    repository, folders = factory.repository, _folders(data)
    tips = {folders[item.owner]: item.sha for item in data.items}
    listing = "".join(f"040000 tree {repository.tree(sha)}\t{folder}\n" for folder, sha in tips.items())
    commit = repository.commit(repository.git("mktree", stdin=listing), tips.values(), "Drafts side by side")
    data.work.base = Base(name="drafts", commit=commit)
    data.title = f"Sweep of {', '.join(key.rpartition('/')[2] for key in folders)}"
    for item in data.items:
        threads.claim(factory, item, context.key)
    return "found"


def brief(context: Context[Sweep]) -> dict[str, object]:
    factory, drafts = context.factory, []
    for key, folder in _folders(context.data).items():
        run = factory.ledger.get(key)
        assert run
        owner = factory.ledger.read(run, TicketData)
        items = [(number, item) for number, item in enumerate(context.data.items, 1) if item.owner == key]
        changes = factory.changes(owner.work.draft.base, items[0][1].sha) if owner.work.draft else None
        drafts.append(
            {"folder": folder, "owner": owner, "diff": reviewing.shown(changes or []), "threads": items}
        )
    return {"drafts": drafts}


def one_each(context: Context[Sweep], envelope: Verdicts) -> str | None:
    given, count = Counter(verdict.thread for verdict in envelope.verdicts), len(context.data.items)
    if given != Counter(range(1, count + 1)):
        return f"Give exactly one verdict for each of the threads 1 to {count}."
    for verdict in envelope.verdicts:
        if verdict.kind == "fault" and not verdict.finding:
            return f"Thread {verdict.thread} is a fault, so give its `finding`."
        if verdict.kind in ("question", "decision") and not verdict.reply:
            return f"Thread {verdict.thread} is a {verdict.kind}, so give its `reply`."
    return None


def judged(context: Context[Sweep], envelope: Verdicts) -> str:
    for verdict in envelope.verdicts:
        context.data.items[verdict.thread - 1].verdict = verdict
    return "judged"


def tell(context: Context[Sweep]) -> Result:
    """Answer what needs no change. A fault goes to its draft's own run, which replies when it has pushed."""
    factory, data = context.factory, context.data
    raised: dict[str, list[object]] = defaultdict(list)
    stuck: dict[str, str] = {}
    starts = [Start(NAME, f"{NAME}/s-{os.urandom(2).hex()}", Sweep(targets=data.targets))]  # for any rest
    for item in data.items:
        assert item.verdict
        verdict, thread, said = item.verdict, item.thread, None
        if verdict.kind == "fault":
            finding = _judge(context, item, verdict)
            if finding.call == "dropped" or threads.faults(factory, item) % (SWEEPS + 1):
                raised[item.owner].append(Raised(finding=finding, thread=thread).model_dump(mode="json"))
            else:
                stuck[item.owner] = f"A thread survives {SWEEPS} sweeps\n{finding.claim}\n\n{thread.text}"
                said = f"This has come back after {SWEEPS} sweeps, so the draft is parked for a person."
        elif verdict.kind == "decision":
            digest = hashlib.sha256(f"{thread.id} {thread.last}".encode()).hexdigest()[:4]
            starts.append(question.ask(f"{item.owner}-q{digest}", item.owner, thread, str(verdict.reply)))
            said = f"This is for the ticket's owner to decide, and they have been asked: {verdict.reply}"
        elif verdict.kind == "question" or not thread.bot or thread.id.startswith(CI):
            said = verdict.reply or "Read. It asks for no change."
        context.note("decision", f"{item.owner}, {thread.author}: {verdict.kind}")
        if said:
            drafting.answer(
                factory.forge, item.draft, thread, said, "swept", final=verdict.kind == "question"
            )
    signals = [Signal("stuck", owner, {"text": text}) for owner, text in stuck.items()]
    signals += [Signal("rework", owner, {"raised": each}) for owner, each in raised.items()]
    return Result("told", signals=signals, starts=starts)


def _judge(context: Context[Sweep], item: Item, verdict: Verdict) -> ladder.Judged:
    assert verdict.finding
    finding, folder = verdict.finding, _folders(context.data)[item.owner]
    if finding.file:
        finding.file = finding.file.removeprefix(f"{context.seat(writes=False).path}/").removeprefix(
            f"{folder}/"
        )
    tree = reviewing.tree_of(context.factory, item.sha)
    return ladder.judge(finding, tree, 1, proven=item.thread.id.startswith(CI))


def _folders(data: Sweep) -> dict[str, str]:
    return {
        key: f"draft-{number}"
        for number, key in enumerate(dict.fromkeys(item.owner for item in data.items), 1)
    }
