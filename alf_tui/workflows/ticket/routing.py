"""A ticket's risk, and the agents that the configuration's routes give it."""

from collections.abc import Sequence

from alf_tui.engine.context import Context
from alf_tui.gates import risk
from alf_tui.workflows.ticket.data import TicketData


def route(context: Context[TicketData], changed: Sequence[str] = ()) -> None:
    """Its paths are those that it names and, once it is built, those that it changed."""
    config, data, traits = context.factory.config, context.data, context.data.ticket.traits
    paths = [*risk.paths_in(data.ticket.text), *changed] if config.risk or config.routes else []
    said, by_path = risk.stated(traits.risk, traits.labels), risk.of_paths(config.risk, paths)
    data.risk = risk.highest(said or "medium", by_path)
    data.crew.routes = {}
    for rule in reversed(config.routes):  # so the first that fits has the last word
        labelled = not rule.labels or {label.casefold() for label in rule.labels} & set(traits.labels)
        placed = not rule.paths or risk.touches(rule.paths, paths)
        if labelled and placed and risk.highest(data.risk, rule.risk) == data.risk:
            data.crew.routes |= rule.agents
    # Whoever has begun the work finishes it, in the conversation that knows it.
    if begun := data.crew.conversations.get("developer"):
        routed = data.crew.routes.get("developer")
        data.crew.routes |= {"developer": list(dict.fromkeys([begun.agent, *routed]))} if routed else {}
    if named := named_agent(context):
        data.crew.routes["developer"] = [named]


def named_agent(context: Context[TicketData]) -> str | None:
    """By its name in the configuration, or else by its CLI."""
    wanted, agents = context.data.ticket.traits.agent.casefold(), context.factory.config.agents
    named = [name for name in agents if name.casefold() == wanted]
    return next(iter(named or [name for name, agent in agents.items() if agent.cli == wanted]), None)
