"""The stats and the retro as blocks of text, for their screen and their commands. Textual is not loaded."""

from collections.abc import Mapping, Sequence

from alf_tui.store.board import money
from alf_tui.store.leaks import Leak
from alf_tui.store.stats import Cost, Record, Stats, mean
from seats.text import one_line
from widgets.plot import Bar, Bars, Beside, Figure, Figures, Grid, Series, Titled
from widgets.text import Para, Rule, para, plain
lazy from widgets.page import Block

_UNITS = (("d", 86400, 2), ("h", 3600, 1), ("min", 60, 1))  # and how many of each it takes to use it
_MOST_BARS = 8
_WAITS = {"parked": "parked runs", "asked": "questions, plans", "drafts": "open drafts"}
_RECORD = ("AGENT", "ROLES", "BUILT", "FIRST TIME", "MERGED", "SENT BACK", "COST")
_CALLS = ("CALLS", "STARTS", "FAILED", "CORRECTED", "TIME")


def page(stats: Stats) -> list[Block]:
    if not (stats.stages or stats.parks):
        return [
            para("There are no figures yet. They come with the first ticket that the line builds.", "muted")
        ]
    days = [(f"{day.date.day} {day.date:%b}", day) for day in stats.days]
    spent = Series(
        [Bar(label, day.cost.usd, _usd(day.cost)) for label, day in days],
        unsure=[bool(day.cost.unpriced) for day in stats.days],
    )
    drafted = Series([Bar(label, day.drafted, f"{day.drafted:,}") for label, day in days], "success")
    stages = [Bar(one_line(each.name), each.seconds, _time(each.seconds)) for each in stats.stages]
    costs = sorted((each for each in stats.stages if any(each.cost)), key=lambda each: -each.cost.usd)
    waits = [Bar(_WAITS[name], seconds, _time(seconds)) for name, seconds in stats.waiting.items()]
    leaks = {leak.stage: leak.times for leak in stats.leaks}
    pairs: list[dict[str, Block]] = [
        {"Leaks by stage": _counts(leaks, "warning"), "Parks by reason": _counts(stats.parks, "error")},
        {"Cost a day": spent, "Drafts a day": drafted},
        {
            "Time by stage": Bars(stages, "secondary"),
            "Cost by stage": Bars(
                [Bar(one_line(each.name), each.cost.usd, _usd(each.cost)) for each in costs]
            ),
        },
        {
            "Tickets by agent calls": _spread(stats.calls, "call"),
            "Tickets by review rounds": _spread(stats.rounds, "round"),
        },
        {"Waiting for you, summed over runs": Bars(waits, "warning")},
        {"Agents": Grid((*_RECORD, *_CALLS), [_record(each) for each in stats.agents], words=2)},
    ]
    return [*_headline(stats), *(Beside([Titled(*each) for each in pair.items()]) for pair in pairs)]


def retro(leaks: Sequence[Leak]) -> list[Block]:
    if not leaks:
        return [para("Nothing has been reworked or parked, so no stage has leaked.", "muted")]
    blocks: list[Block] = [
        Rule("Leaks by stage"),
        _counts({leak.stage: leak.times for leak in leaks}, "warning"),
    ]
    for leak in leaks:
        blocks += [para(), Rule(leak.stage)]
        for symptom in leak.symptoms:
            blocks.append(para(one_line(symptom.what), "bold", ((f"{symptom.times:,} × ", "warning"),)))
            blocks += [
                Para(
                    ((one_line(case.run) + " ", "muted"), (one_line(case.text, 600), "")),
                    (("    ", ""),),
                    (("      ", ""),),
                )
                for case in symptom.cases
            ]
    return blocks


def text(blocks: Sequence[Block], room: int) -> str:
    return "\n".join(plain(row).rstrip() for block in blocks for row in block.rows(room))


def _headline(stats: Stats) -> list[Block]:
    rate, waiting = stats.merge_rate, stats.drafted - stats.merged - stats.closed
    figures = [
        Figure(_usd(stats.cost), "spent in all"),
        Figure(_usd(stats.cost.each(stats.drafted)), "a drafted ticket"),
        Figure(_usd(stats.cost.each(stats.merged)), "a merged ticket"),
        Figure("-" if rate is None else f"{rate:.0%}", "merge rate", "success"),
        Figure(_decimal(stats.starts_per_ticket), "starts a ticket", "secondary"),
        Figure(_decimal(mean(stats.calls)), "calls a ticket", "secondary"),
        Figure(_decimal(mean(stats.rounds)), "rounds a ticket", "secondary"),
        Figure(_time(sum(stats.waiting.values())), "waiting for you", "warning"),
    ]
    fates = f"{stats.merged:,} merged, {stats.closed:,} closed, {waiting:,} open"
    said = [para(f"Tickets: {stats.tickets:,} begun, {stats.drafted:,} drafted ({fates})")]
    if unpriced := stats.cost.unpriced:
        calls = f"{unpriced:,} agent call{'s' * (unpriced > 1)}"
        said.append(para(f"The cost of {calls} is unknown, so a sum with a ? is too low.", "warning"))
    return [*said, para(), Figures(figures)]


def _record(agent: Record) -> list[str]:
    numbers = (agent.calls, agent.starts, agent.failed, agent.corrections)
    shares = (
        f"{part / agent.built:.0%}" if agent.built else "-" for part in (agent.first_time, agent.merged)
    )
    return [
        one_line(agent.name),
        one_line(", ".join(map(str, agent.roles))),
        f"{agent.built:,}",
        *shares,
        f"{agent.sent_back:,}",
        _usd(agent.cost),
        *(f"{number:,}" for number in numbers),
        _time(agent.seconds),
    ]


def _counts(counts: Mapping[str, int], tone: str) -> Bars:
    return Bars([Bar(one_line(name), number, f"{number:,}") for name, number in counts.items()], tone)


def _spread(spread: Mapping[int, int], noun: str) -> Bars:
    """A long tail is one bar."""
    first = min(spread, default=0)
    last = first + _MOST_BARS - 1
    counts = {
        f"{value} {noun}{'s' * (value != 1)}": spread.get(value, 0)
        for value in range(first, min(max(spread, default=-1) + 1, last))
    }
    if tail := sum(number for value, number in spread.items() if value >= last):
        counts[f"{last} or more"] = tail
    return _counts(counts, "secondary")


def _usd(cost: Cost | None) -> str:
    return "-" if cost is None else money(cost.usd, bool(cost.unpriced)) or "$0.00"


def _decimal(value: float | None) -> str:
    return "-" if value is None else f"{value:.1f}"


def _time(seconds: float) -> str:
    """A sum, to be compared at a glance: one unit."""
    if not seconds:
        return "none"
    name, size = next(((name, size) for name, size, least in _UNITS if seconds >= size * least), ("s", 1))
    return f"{seconds / size:,.{int(seconds < 100 * size)}f} {name}"
