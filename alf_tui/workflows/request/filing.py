"""An approved plan's tickets go to their trackers, and its decisions into the repository as ADRs."""

import re
import time
from itertools import count
from pathlib import Path

from alf_tui.engine.context import Context
from alf_tui.engine.related import Related
from alf_tui.engine.workflow import Result, Stop
from alf_tui.forges.choose import forge_name, open_host
from alf_tui.forges.files import slug
from alf_tui.forges.filing import Filed, Filer, FolderFiler
from alf_tui.forges.targets import absolute
from alf_tui.gates.plan import Slice, in_order
from alf_tui.project import CONFIG
from alf_tui.store.signals import Signal
from alf_tui.workflows.request import showing
from alf_tui.workflows.request.data import Decision, Request
from alf_tui.workflows.request.planning import repositories
from seats import files
from seats.text import one_line, printable


def place(context: Context[Request]) -> str:
    """Choose the folders in a step of its own, so that filing finds the same ones after a crash."""
    data, places = context.data, repositories(context)
    assert data.plan
    homes = {each.id: each.repository for each in data.plan.tickets}
    for each in data.plan.tickets:
        own = places[each.repository]
        for other in (
            places[homes[number]] for number in each.blocked_by if homes[number] != each.repository
        ):
            if own.name_for(other.repository) is None:
                said = f"Ticket {each.id} would wait for a repository that its own does not know"
                remedy = (
                    f"Name {other.repository.checkout} under `related:` in {own.repository.checkout / CONFIG}"
                )
                raise Stop("cannot_start", f"{said}\n{remedy}, then unpark.")
    for name in set(homes.values()):
        config, checkout = places[name].config, places[name].repository.checkout
        if config.planning.tickets or forge_name(places[name].repository, config.forge) == "local":
            stem = f"{config.planning.tickets or '.scratch'}/{slug(data.title)}"
            data.folders[name or ""] = _new_folder(checkout, stem)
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
    for decision in data.settled:
        _record(context, decision)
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
    checkout = context.factory.project.checkout
    start = [Signal("start", None, {"target": absolute(targets[None], checkout)})] if None in targets else []
    return Result("filed", signals=start)


def _new_folder(checkout: Path, stem: str) -> str:
    """Made now, so that two plans of one name cannot both take it."""
    for folder in (stem + f"-{number}" * (number > 1) for number in count(1)):
        try:
            (checkout / folder).mkdir(parents=True)
        except FileExistsError:
            continue
        break
    return folder


def _filer(context: Context[Request], name: str | None, place: Related) -> Filer:
    if folder := context.data.folders.get(name or ""):
        return FolderFiler(place.repository.checkout, folder)
    from alf_tui.forges.hosted.filing import IssueFiler

    host = open_host(place.repository, place.config)
    assert host
    return IssueFiler(host, context.key, context.run.created, None if name else context.data.issue)


def _record(context: Context[Request], decision: Decision) -> None:
    factory, asked = context.factory, decision.question
    folder = factory.project.checkout / factory.config.planning.decisions
    day = time.strftime("%Y-%m-%d", time.localtime(context.run.created))
    others = "".join(
        f"\n- {one_line(each, 2000)}"
        for each in [asked.recommended, *asked.others]
        if each != decision.answer
    )
    text = printable(
        f"# {one_line(asked.topic)}\n\nAccepted on {day}, for: {context.data.title}\n\n"
        f"## Context\n\n{asked.text}\n\n{asked.why}\n\n## Decision\n\n{decision.answer}\n"
        + f"\n## Also considered\n{others}\n"
        * bool(others)
    )
    name = f"-{slug(asked.topic)}.md"
    if not any(path.read_text("utf-8", "replace") == text for path in folder.glob(f"*{name}")):
        numbers = [
            int(found[0]) for path in folder.glob("*.md") if (found := re.match(r"\d{1,6}", path.name))
        ]
        files.write(folder / f"{max(numbers, default=0) + 1:04}{name}", text)
