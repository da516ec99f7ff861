"""Which agent takes a role now: fallback, usage limits, and keeping the reviewer's vendor apart."""

import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from alf_tui.config.schema import Config, Role
from alf_tui.engine.context import Context
from alf_tui.engine.workflow import Again, Stop
from seats.agents.adapter import Agent
from seats.agents.registry import ADAPTERS


@dataclass(frozen=True)
class Cast:
    agent: Agent
    passed: Mapping[str, str]  # why those before it on the list were passed over


def installed(config: Config, names: Sequence[str]) -> list[Agent]:
    agents = (config.agents[name].pinned(name) for name in names if name in config.agents)
    return [agent for agent in agents if ADAPTERS[agent.cli].installed(agent)]


def cast(context: Context[Any], name: str, role: Role, *, writes: bool, reviews: bool) -> Cast | Again:
    factory, crew = context.factory, context.data.crew
    names = [crew.pins[name]] if name in crew.pins else crew.routes.get(name) or role.agents
    present = installed(factory.config, names)
    unfit = {each: "not installed" for each in names if all(agent.name != each for agent in present)}
    unfit |= {
        agent.name: obstacle
        for agent in present
        if (obstacle := _obstacle(context, agent, role, judges=reviews or not writes))
    }
    unfit |= factory.signed_out
    able = [agent for agent in present if agent.name not in unfit]
    if not able:
        reasons = "\n".join(f"{each}: {unfit[each]}" for each in names)
        # The board shows only the first line.
        briefly = ", ".join(f"{each} is {unfit[each].partition(' (')[0]}" for each in names)
        remedy = "`alf-tui doctor` says how to mend each. Then unpark this."
        said = f"No agent can be the {name.title()}: {briefly}\n{reasons}\n{remedy}"
        if not crew.spent.get(name):  # else the last one that was tried would go first from here on
            crew.conversations.pop(name, None)
        raise Stop("cannot_start", said, pause=names == role.agents)
    vendors = [hand.vendor for hand in crew.authors]
    if reviews:
        able = _apart(able, vendors) or _apart(able, vendors[-1:]) or able
    if current := crew.conversations.get(name):
        able.sort(key=lambda agent: agent.name != current.agent)
    if writes:
        # A stand-in for an agent at its limit must not leave the work without a second vendor.
        judges = installed(
            factory.config,
            crew.routes.get("reviewer") or factory.config.role("reviewer", writes=False).agents,
        )
        judges = [agent for agent in judges if agent.name not in factory.signed_out]
        if _apart(judges, [*vendors, able[0].vendor]):
            able = [agent for agent in able if _apart(judges, [*vendors, agent.vendor])]
    now = time.time()
    limits = {each: until for each, until in factory.facts("limit").all().items() if until > now}
    for agent in able:
        if agent.name not in limits:
            why = dict.fromkeys(limits, "at its usage limit") | unfit
            return Cast(agent, {each: why[each] for each in names[: names.index(agent.name)] if each in why})
    first = min(able, key=lambda agent: limits[agent.name]).name
    clock = time.strftime("%a %H:%M", time.localtime(limits[first]))
    return Again(f"{first} is at its usage limit until {clock}", at=limits[first])


def _obstacle(context: Context[Any], agent: Agent, role: Role, *, judges: bool) -> str | None:
    adapter, work = ADAPTERS[agent.cli], context.data.work
    if role.mcp and not adapter.takes_mcp:
        return "unable to use the role's MCP servers"
    if judges and adapter.obeys and work.base:
        # From the trunk, since the drafts that this one stands on are agents' work too.
        repository = context.factory.repository
        start = repository.fork(context.factory.trunk.tip(), work.tip) or work.base.commit
        for path in repository.changed(start, work.tip):
            if path.rpartition("/")[2].casefold() in adapter.obeys:
                return f"bound to obey {path}, which the work changes"
    return None


def _apart(agents: Sequence[Agent], vendors: Collection[str]) -> list[Agent]:
    return [agent for agent in agents if agent.vendor not in vendors]
