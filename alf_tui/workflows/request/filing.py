"""An approved plan's tickets go to their trackers, and its decisions into the repository as ADRs."""

import re
import time
from pathlib import Path

from alf_tui.engine.context import Context
from alf_tui.engine.factory import Factory
from alf_tui.engine.related import Related
from alf_tui.engine.workflow import Result, Stop
from alf_tui.forges.choose import forge_name, open_host
from alf_tui.forges.files import slug
from alf_tui.forges.filing import Filed, Filer, FolderFiler
from alf_tui.forges.targets import absolute
from alf_tui.gates.plan import Slice, in_order
from alf_tui.project import numbered
from alf_tui.store.runs import Status
from alf_tui.store.signals import Signal
from alf_tui.workflows.request import showing
from alf_tui.workflows.request.data import NAME, Record, Request
from alf_tui.workflows.request.planning import repositories, unknown_edges
from seats import files
from seats.text import one_line, printable
lazy from alf_tui.forges.hosted.filing import IssueFiler


def place(context: Context[Request]) -> str:
    """Choose where each repository's tickets go, before anything is written."""
    data, places = context.data, repositories(context)
    assert data.plan
    for remedy in unknown_edges(context):
        raise Stop("cannot_start", f"{remedy}\nThen unpark.")
    for name in {each.repository for each in data.plan.tickets}:
        config, checkout = places[name].config, places[name].repository.checkout
        if config.planning.tickets or forge_name(places[name].repository, config.forge) == "local":
            stem = f"{config.planning.tickets or '.scratch'}/{slug(data.title)}"
            data.folders[name or ""] = _new_folder(context, checkout, stem)
    return "placed"


def file(context: Context[Request]) -> Result:
    data, places = context.data, repositories(context)
    assert data.plan
    slices = in_order(data.plan.tickets)
    filers = {
        name: _filer(context, name, places[name])
        for name in dict.fromkeys(each.repository for each in slices)
    }
    spec = showing.spec(data) or printable(data.text)
    for record in data.records():
        _record(context, record)
    targets = {name: filer.spec(data.title, spec) for name, filer in filers.items()}
    filed: dict[int, tuple[Slice, Filed]] = {}
    for each in slices:
        blockers, own = [filed[number] for number in each.blocked_by], places[each.repository]
        here = [ticket.name for blocker, ticket in blockers if blocker.repository == each.repository]
        elsewhere = [
            f"{own.name_for(places[blocker.repository].repository)} {ticket.target}"
            for blocker, ticket in blockers
            if blocker.repository != each.repository
        ]
        body = each.body(here, {"Merged first": ", ".join(elsewhere), "Risk": data.risk})
        filed[each.id] = each, filers[each.repository].ticket(each.id, each.heading, body)
    for name, target in targets.items():
        context.decide(f"Filed as {target}" + f" in {name}, for its own line to build" * bool(name))
    data.filed = absolute(targets[None], context.factory.project.checkout) if None in targets else None
    return Result("filed", signals=[Signal("start", None, {"target": data.filed})] if data.filed else [])


class SpecWatcher:
    """A spec ticket is done when the tickets that were planned from it are."""

    def __init__(self, factory: Factory) -> None:
        self._factory = factory

    def __call__(self) -> tuple[()]:
        factory = self._factory
        for run in factory.ledger.of(NAME):
            origin, filed = factory.ledger.get(run.data["origin"] or ""), run.data["filed"]
            waits = origin is not None and origin.status is Status.WAITING
            if waits and filed and run.chain and filed not in factory.targets.started:
                factory.targets.start(filed)  # a task's work goes on after a restart, with no target named
            if origin and waits and filed and factory.targets.is_done(factory.project.checkout, filed):
                factory.targets.tracker(origin.target).close(origin.key.rpartition("/")[2])
        return ()


def _new_folder(context: Context[Request], checkout: Path, stem: str) -> str:
    """Claimed in the store, so that two plans of one name cannot both take it, and a rerun finds its own."""
    claims = context.factory.facts("folder")
    with context.factory.store.transaction():
        for folder in numbered(stem):
            owner = claims.get(str(checkout / folder))
            if owner == context.key or (owner is None and not (checkout / folder).exists()):
                break
        claims.set(str(checkout / folder), context.key)
    return folder


def _filer(context: Context[Request], name: str | None, place: Related) -> Filer:
    if folder := context.data.folders.get(name or ""):
        return FolderFiler(place.repository.checkout, folder)
    host = open_host(place.repository, place.config)
    assert host
    return IssueFiler(host, context.key, context.run.created, None if name else context.data.issue)


def _record(context: Context[Request], record: Record) -> None:
    factory = context.factory
    folder = factory.project.checkout / factory.config.planning.decisions
    day = time.strftime("%Y-%m-%d", time.localtime(context.run.created))
    declined = "".join(f"\n- {one_line(each, 2000)}" for each in record.declined)
    text = printable(
        f"# {one_line(record.topic)}\n\nAccepted on {day}, for: {context.data.title}\n\n"
        f"## Context\n\n{record.context}\n\n## Decision\n\n{record.decision}\n"
        + f"\n## Also considered\n{declined}\n"
        * bool(declined)
    )
    name = f"-{slug(record.topic)}.md"
    if not any(path.read_text("utf-8", "replace") == text for path in folder.glob(f"*{name}")):
        numbers = [
            int(found[0]) for path in folder.glob("*.md") if (found := re.match(r"\d{1,6}", path.name))
        ]
        files.write(folder / f"{max(numbers, default=0) + 1:04}{name}", text)
