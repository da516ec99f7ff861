"""A request's steps, up to its approval."""

from alf_tui.codemap.atlas import CACHE, Atlas
from alf_tui.engine.context import Context
from alf_tui.engine.related import Related, open_related
from alf_tui.gates import plan as gate
from alf_tui.gates import risk
from alf_tui.project import CONFIG
from alf_tui.workflows.request import showing
from alf_tui.workflows.request.data import Asking, Decision, Opinion, Plan, Request, Spec, Triage
from seats.text import one_line

_MAP = 12_000  # characters for this repository, and half as many for each related one


def repositories(context: Context[Request]) -> dict[str | None, Related]:
    """By name. None is this one."""
    factory = context.factory
    others: dict[str | None, Related] = {
        name: open_related(factory.project.checkout, factory.config, name) for name in factory.config.related
    }
    return {None: Related(factory.repository, factory.config, factory.trunk), **others}


def brief(context: Context[Request]) -> dict[str, object]:
    factory, places, data = context.factory, repositories(context), context.data
    related = {name: str(place.repository.checkout) for name, place in places.items() if name}
    about = "\n".join([data.text, showing.spec(data)])
    maps = {}
    for name, place in places.items():
        cache = factory.project.state / f"{name}-{CACHE}"  # its own, so that a cold build holds up no ticket
        atlas = Atlas(place.repository, cache, factory.leave) if name else factory.atlas
        maps[name or "this repository"] = atlas.slice(
            place.trunk.tip(), about, _MAP // 2 if name else _MAP, wait=True
        )
    labels = sorted({label for place in places.values() for label in _labels(place)})
    shown = {"spec": showing.spec(data), "plan": showing.plan(data)}
    return {"related": related, "maps": maps, "labels": labels, **shown}


def _labels(place: Related) -> set[str]:
    """Those that choose an agent. Any other, such as a task's, is not the planner's to give."""
    return {label.casefold() for route in place.config.routes for label in route.labels}


def begin(context: Context[Request]) -> str:
    if not context.data.origin:  # a spec ticket brings its own title
        context.data.title = one_line(context.data.text.lstrip("# "), 80)
    context.write("ticket.md", context.data.text)
    context.factory.forge.heads([])  # fetches the trunk, which the planner reads
    return "opened"


def triaged(context: Context[Request], triage: Triage) -> str:
    data = context.data
    data.triage, data.title = triage, one_line(triage.title, 80)
    _raise_risk(context, [*triage.paths, *risk.paths_in(data.text)], triage.risk, data.floor)
    data.short = triage.size == "small" and data.risk != "high"
    context.decide(f"Triage: a {triage.size} {triage.type} of {data.risk} risk")
    return "short" if data.short else "long"


def asked(context: Context[Request], asking: Asking) -> str:
    context.data.question, context.data.answer = asking.question, ""
    return "asked" if asking.question else "settled"


def record(context: Context[Request]) -> str:
    data = context.data
    assert data.question
    data.settled.append(Decision(question=data.question, answer=context.signal["text"]))
    data.question, data.answer = None, context.signal["text"]
    return "recorded"


def checkable(context: Context[Request], spec: Spec) -> str | None:
    """Its criteria meet the standard of a ticket's."""
    whole = gate.Slice(id=1, title="Spec", what="The spec.", criteria=spec.criteria)
    return (
        "\n".join(fault.removeprefix("Ticket 1: ") for fault in gate.faults([whole], 0, {None: ()})) or None
    )


def specified(context: Context[Request], spec: Spec) -> str:
    context.data.spec = spec
    showing.present(context, "spec")
    return "written"


def sent_back(context: Context[Request]) -> str:
    data = context.data
    data.objection = context.signal.get("note") or "No reason was given."
    data.objections.append(data.objection)
    data.shown = showing.plan(data) if context.run.step == "replan" else showing.spec(data)
    return "noted"


def sound(context: Context[Request], plan: Plan) -> str | None:
    spec, paths = context.data.spec, {}
    if plan.respec and spec and context.data.objection:
        return None
    if not plan.tickets:
        return "Give at least one ticket."
    for name, place in repositories(context).items():
        files = place.repository.git.paths("ls-tree", "-r", "-t", "-z", "--name-only", place.trunk.tip())
        paths[name] = set(files)
    return "\n".join(gate.faults(plan.tickets, len(spec.criteria) if spec else 0, paths)[:30]) or None


def planned(context: Context[Request], plan: Plan) -> str:
    data = context.data
    if plan.respec and data.spec and data.objection:
        data.plan, data.opinion, data.shown = None, None, showing.spec(data)
        return "respec"
    places = repositories(context)
    for each in plan.tickets:
        each.labels = sorted({label.casefold() for label in each.labels} & _labels(places[each.repository]))
    named = "\n".join(each.body([]) for each in plan.tickets if not each.repository)
    _raise_risk(
        context,
        [
            *(path for each in plan.tickets if not each.repository for path in each.paths),
            *risk.paths_in(named),
        ],
    )
    if data.short and (len(plan.tickets) > 1 or data.risk == "high"):
        data.short, data.plan, data.shown = False, None, ""
        context.decide("It is more than one small ticket after all, so it takes every step")
        return "larger"
    data.plan, data.opinion = plan, None
    return "short" if data.short else "planned"


def weighed(context: Context[Request], opinion: Opinion) -> str:
    context.data.opinion = opinion
    return "given"


def policy(context: Context[Request]) -> str:
    """On the short way the ticket is the spec, and a person always approves that."""
    data = context.data
    waived = context.factory.config.planning.approve == "above-low" and data.risk == "low"
    doubted = data.opinion is not None and bool(data.opinion.concerns)
    flags = unknown_edges(context)
    through = waived and not (data.short or data.shown or doubted or flags)
    showing.present(context, "plan", flags)
    if through:
        context.decide("The plan is of low risk, and the configuration lets that through")
    return "through" if through else "ask"


def unknown_edges(context: Context[Request]) -> list[str]:
    """A ticket can wait only for a repository that its own configuration names."""
    assert context.data.plan
    places, tickets = repositories(context), context.data.plan.tickets
    homes = {each.id: places[each.repository] for each in tickets}
    edges = ((each.id, homes[each.id], homes[number]) for each in tickets for number in each.blocked_by)
    return [
        f"For ticket {number} to wait for it, name {other.repository.checkout}"
        f" under `related:` in {own.repository.checkout / CONFIG}"
        for number, own, other in edges
        if other is not own and own.name_for(other.repository) is None
    ]


def _raise_risk(context: Context[Request], paths: list[str], *said: risk.Risk | None) -> None:
    data = context.data
    data.risk = risk.highest(data.risk, risk.of_paths(context.factory.config.risk, paths), *said)
