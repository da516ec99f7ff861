"""`alf-tui stats`."""

import json
import shutil
import time
from collections.abc import Sequence

import click

lazy from alf_tui.project import Project
lazy from alf_tui.store import stats
lazy from alf_tui.store.stats import Cost, Stats, mean
lazy from screens import figures
lazy from widgets.page import Block

_WIDEST = 120


@click.command("stats")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
def command(as_json: bool) -> None:
    """Print what the line costs, what it makes, and each agent's record."""
    found = stats.read(Project.find(), time.time())
    if as_json:
        click.echo(json.dumps(_as_json(found)))
    else:
        show(figures.page(found))


def show(blocks: Sequence[Block]) -> None:
    click.echo(figures.text(blocks, min(shutil.get_terminal_size().columns, _WIDEST)))


def _as_json(stats: Stats) -> dict[str, object]:
    def usd(cost: Cost | None) -> float | None:
        return _rounded(None if cost is None else cost.known)

    def priced(cost: Cost) -> dict[str, object]:
        return {"cost_usd": usd(cost), "unpriced_calls": cost.unpriced}

    def fields(record: object) -> dict[str, object]:
        given = dict(vars(record))
        cost = given.pop("cost")
        return {name: _rounded(each) if name == "seconds" else each for name, each in given.items()} | priced(
            cost
        )

    return {
        "tickets": stats.tickets,
        "drafted": stats.drafted,
        "merged": stats.merged,
        "closed": stats.closed,
        "merge_rate": _rounded(stats.merge_rate),
        "agent_starts_per_ticket": _rounded(stats.starts_per_ticket),
        "agent_calls_per_ticket": _rounded(mean(stats.calls)),
        "rounds_per_ticket": _rounded(mean(stats.rounds)),
        **priced(stats.cost),
        "cost_per_drafted_usd": usd(stats.cost.each(stats.drafted)),
        "cost_per_merged_usd": usd(stats.cost.each(stats.merged)),
        "tickets_by_calls": stats.calls,
        "tickets_by_rounds": stats.rounds,
        "parks": stats.parks,
        "leaks": {leak.stage: leak.times for leak in stats.leaks},
        "waiting_seconds": {name: _rounded(seconds) for name, seconds in stats.waiting.items()},
        "stages": [fields(stage) for stage in stats.stages],
        "agents": [fields(agent) for agent in stats.agents],
        "days": [fields(day) | {"date": day.date.isoformat()} for day in stats.days],
    }


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(value, 6)
