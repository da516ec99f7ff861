"""What one runner leaves for the next: the part of its store that matters, fit for anyone to read."""

import re
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from alf_tui.branches.work import Work, work_ref
from alf_tui.engine.claims import CLAIMED, RUNNER
from alf_tui.engine.data import Data
from alf_tui.engine.effects import CAUSES
from alf_tui.engine.factory import Factory
from alf_tui.engine.scrubbing import Scrubber
from alf_tui.engine.workflow import Workflow
from alf_tui.gates import secrets
from alf_tui.store import history, runs, signals
from alf_tui.store.runs import Run, Status
from alf_tui.store.signals import Signal
from alf_tui.workflows.tasks.listing import BOOKS
from alf_tui.workflows.ticket.data import NAME, TicketData
from seats import files

STARTED = "started"  # the targets that a run has started, as an approved plan does
PLAN = "plan.json"
# Never what belongs to one machine, such as its services or the workflow files that its person trusts.
_FACTS = frozenset(
    {"branch", "target", "green", "red", "limit", "noted", "notice", "swept", "faults", "vouched"}
    | {BOOKS, CAUSES, CLAIMED, RUNNER, STARTED}
)
_KEPT_SECONDS = 30 * 24 * 3600  # of a run that has come to a good end
_OBJECT = re.compile(r"[0-9a-f]{40}(?:[0-9a-f]{24})?")
_BRANCH = re.compile(r"[^-\s:~^?*\[\\][^\s:~^?*\[\\]*")


class Call(BaseModel):
    """An agent's call that has ended. The drafts' costs and the tasks' daily cap are summed from these."""

    run: str
    step: str
    visit: int
    name: str
    seat: str
    role: str | None
    agent: str | None
    fresh: bool
    started: float
    ended: float
    outcome: str | None
    cost_usd: float | None


class Checkpoint(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: Literal[1] = 1
    runs: list[Run] = []
    signals: list[Signal] = []  # that no engine has handled
    calls: list[Call] = []
    facts: dict[str, dict[str, Any]] = {}
    plans: dict[str, str] = {}  # what each run that asks for approval shows

    def objects(self) -> set[str]:
        """What may be the id of a commit or a tree."""
        return {text for run in self.runs for text in _texts(run.data) if _OBJECT.fullmatch(text)}


class Packer:
    def __init__(self, factory: Factory) -> None:
        self._factory = factory
        self._packed: dict[str, tuple[Run, Run]] = {}
        self.public = Scrubber(factory)

    def pack(self) -> Checkpoint:
        """The store at one moment, so that the next runner meets nothing that a crash could not leave."""
        factory, store = self._factory, self._factory.store
        columns = ", ".join(Call.model_fields)
        with store.transaction():
            kept, pending = _worth_keeping(runs.load(store)), signals.pending(store)
            facts = {kind: factory.facts(kind).all() for kind in sorted(_FACTS)}
            calls = store.query(f"SELECT {columns} FROM jobs WHERE kind = 'agent' AND ended ORDER BY id")
        asking = (key for key, run in kept.items() if "approve" in run.accepts)
        made = Checkpoint(
            runs=[self._run(run) for run in kept.values()],
            signals=[replace(each, payload=self._clean(each.payload), id=0) for each in pending],
            calls=[Call(**call) for call in calls if call["run"] in kept],
            plans={key: self.public(text) for key in asking if (text := history.artefact(store, key, PLAN))},
        )
        # Its commands are the committed configuration's, and have to match it.
        trees = made.objects()
        green = {tree: checks for tree, checks in facts["green"].items() if tree in trees}
        made.facts = self._clean(facts) | {"green": green}
        return made

    def _clean(self, value: Any) -> Any:
        return _mapped(value, self.public)

    def _run(self, run: Run) -> Run:
        if run.key not in self._packed or self._packed[run.key][0] != run:
            self._packed[run.key] = run, self._portable(run)
        return self._packed[run.key][1]

    def _portable(self, run: Run) -> Run:
        """Less its seat, its job and its conversations, which stay behind."""
        if why := self._unfit(Work.model_validate(run.data["work"])):
            run = _without_work(self._factory, run, why)
        data = self._clean({**run.data, "crew": {**run.data["crew"], "conversations": {}}})
        if (
            run.target and "ticket" in data
        ):  # the forge's own text, in which any change would pass for an edit
            data["ticket"] = run.data["ticket"]
        card = replace(run.card, **self._clean(vars(run.card)))
        return replace(
            run,
            data=data,
            visit=run.visit + (run.status is Status.ACTIVE),
            lane=None,
            seat=None,
            signal=self._clean(run.signal),
            reason=run.reason and replace(run.reason, text=self.public(run.reason.text)),
            card=replace(card, flag=None) if run.seat else card,
        )

    def _unfit(self, work: Work) -> str | None:
        """Why this work must not be pushed. Saved work may not have passed the gates."""
        factory = self._factory
        if not (work.head and work.tree) or (work.draft and work.draft.sha == work.head):
            return None
        changes = factory.changes(work.on.commit, work.tree)
        if changes is None:
            return "is too large"
        if secrets.secrets(changes) or secrets.leaked(changes, self.public.secrets):
            return "holds a secret"
        if self.public(work.message) != work.message:
            return "has a secret or a path of the runner's in its commit message"
        if factory.forge.name == "github" and any(c.path.startswith(".github/workflows/") for c in changes):
            return "changes a workflow, which GitHub does not let a workflow push"
        return None


def _without_work(factory: Factory, run: Run, why: str) -> Run:
    """As it was before anything was built, or as its draft has it."""
    said = f"Its saved work {why}, so it stayed on the runner and is built again"
    work = Work.model_validate(run.data["work"])
    work.head = work.tree = None
    work.message = ""
    if draft := work.draft:
        work.head, work.tree, work.on.commit = draft.sha, factory.repository.tree(draft.sha), draft.base
    if work.kept and not (draft and factory.repository.contains(draft.sha, work.kept)):
        work.kept = None
    data = {**run.data, "work": work.model_dump(mode="json"), "decisions": [*run.data["decisions"], said]}
    step = run.step
    if run.workflow == NAME:
        data |= {"report": None, "reviewed": None}
        step = "base" if run.status is Status.ACTIVE or run.deadline else step
    reason = run.reason and replace(run.reason, text=f"{run.reason.text}\n\n{said}.")
    return replace(run, data=data, step=step, reason=reason, card=replace(run.card, sha=work.head))


def _worth_keeping(stored: Mapping[str, Run]) -> dict[str, Run]:
    """A cancelled run stays for good, or its ticket would be built again."""
    needed = {key for run in stored.values() if not _is_over(run) for key in run.blockers}
    oldest = time.time() - _KEPT_SECONDS
    return {
        key: run for key, run in stored.items() if not _is_over(run) or key in needed or run.updated > oldest
    }


def _is_over(run: Run) -> bool:
    return run.status is Status.ENDED and run.settled


def check(checkpoint: Checkpoint, workflows: Mapping[str, Workflow], held: Callable[[str], bool]) -> None:
    """Raises ValueError. Whatever git will be given must be an object that is `held`, or a branch's name."""
    if unknown := checkpoint.facts.keys() - _FACTS:
        raise ValueError(f"it has facts of the kind {min(unknown)}")
    for run in checkpoint.runs:
        workflow = workflows.get(run.workflow)
        data = (workflow.data if workflow else Data).model_validate(run.data)
        if workflow and not all(
            step in workflow for step in (run.step, run.reason.then if run.reason else run.step)
        ):
            raise ValueError(f"{run.key} is at a step that its workflow does not have")
        work = data.work
        ids = [work.head, work.tree, work.kept, work.landed]
        names = []
        if work.base:
            ids, names = [*ids, work.base.commit], list(work.base.under)
            names += [] if work.base.joined else [work.base.name]  # a join is named as it is pushed
        if work.draft:
            ids, names = [*ids, work.draft.sha, work.draft.base], [*names, work.draft.branch]
        if isinstance(data, TicketData):
            ids += [data.seen, data.reviewed, data.stages.audited, data.stages.exercised]
        if not all(_OBJECT.fullmatch(each) and held(each) for each in filter(None, ids)):
            raise ValueError(f"{run.key} names work that is not in the repository")
        if run.seat or run.lane or not all(map(_BRANCH.fullmatch, names)):
            raise ValueError(f"{run.key} names a seat, or a branch that cannot be one")


def unpack(factory: Factory, checkpoint: Checkpoint) -> None:
    """Into an empty store."""
    store = factory.store
    runs.save(store, checkpoint.runs, sent=checkpoint.signals)
    with store.transaction():
        for run in checkpoint.runs:
            store.query("UPDATE runs SET updated = ? WHERE key = ?", run.updated, run.key)
        for call in checkpoint.calls:
            store.insert("jobs", conflict="IGNORE", kind="agent", **call.model_dump())
        for kind, facts in checkpoint.facts.items():
            for key, value in facts.items():
                factory.facts(kind).set(key, value)
    for run in checkpoint.runs:
        if run.status is not Status.ENDED and (head := run.data["work"]["head"]):
            factory.repository.move(work_ref(run.key), head)
        if plan := checkpoint.plans.get(run.key):
            files.write(factory.project.artefacts(run.key) / PLAN, plan)


def _mapped(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: _mapped(each, change) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_mapped(each, change) for each in value]
    return change(value) if isinstance(value, str) and value else value


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)
