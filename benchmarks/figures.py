"""What a benchmark yields, and how it is printed."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median


@dataclass(frozen=True)
class Figure:
    """Less is better. A ratio has one sample for each pair of runs, taken in turn."""

    what: str
    samples: Sequence[float]
    unit: str = "×"
    must: float | None = None
    aim: float | None = None
    note: str = ""  # such as the two times behind a ratio

    @property
    def missed(self) -> bool:
        return self.must is not None and median(self.samples) > self.must

    def __str__(self) -> str:
        value, low, high = median(self.samples), min(self.samples), max(self.samples)
        spread = f" ({_short(low)} to {_short(high)})" if low < high else ""
        goals = [
            f"{name} {goal:g}" for name, goal in (("must", self.must), ("aim", self.aim)) if goal is not None
        ]
        verdict = "MISSED" if self.missed else "aim met" if self.aim is not None and value <= self.aim else ""
        cells = (self.what, f"{_short(value)}{self.unit}{spread}", ", ".join(goals), verdict, self.note)
        return f"| {' | '.join(cells)} |"


def against(what: str, pairs: Sequence[tuple[float, float]], must: float | None, aim: float | None) -> Figure:
    """Our seconds over a peer's."""
    ours, theirs = (median(each) * 1000 for each in zip(*pairs, strict=True))
    note = f"{ours:,.0f} ms against {theirs:,.0f}; {len(pairs)} pairs"
    return Figure(what, [one / other for one, other in pairs], "×", must, aim, note)


def _short(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"
