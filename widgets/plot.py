"""Plots as blocks of text, at any width. They need no terminal, so a command can print them too."""

from collections.abc import Sequence
from itertools import batched, zip_longest
from typing import NamedTuple

from widgets.text import Line, Rule, cells, clip, fit, spread
lazy from widgets.page import Block

_ACROSS = " ▏▎▍▌▋▊▉"
_UPWARD = " ▁▂▃▄▅▆▇█"
_GAP = 4
_SPACE: Line = (("  ", ""),)


def _eighths(value: float, most: float, room: int) -> int:
    """Nothing is drawn for zero, and something for anything else."""
    return max(round(value / most * room * 8), 1) if value > 0 else 0


class Bar(NamedTuple):
    label: str
    value: float
    text: str  # the value, in words


class Bars(NamedTuple):
    """Across the page, on one scale from zero."""

    bars: Sequence[Bar]
    tone: str = "primary"
    empty: str = "none"

    def rows(self, room: int) -> list[Line]:
        if not self.bars:
            return [clip(((self.empty, "muted"),), room)]
        left = min(max(cells(((bar.label, ""),)) for bar in self.bars), room // 2)
        right = max(cells(((bar.text, ""),)) for bar in self.bars)
        length, most = max(room - left - right - 3, 1), max(bar.value for bar in self.bars)
        rows = []
        for bar in self.bars:
            whole, part = divmod(_eighths(bar.value, most, length), 8)
            drawn = "▇" * (whole + (part >= 4)) if whole else _ACROSS[part].strip()
            label, text = fit(((bar.label, ""),), left), fit(((bar.text, "muted"),), right + 2, right=True)
            rows.append(clip((*label, *text, (" ", ""), (drawn, self.tone)), room))
        return rows


class Series(NamedTuple):
    """Upright, oldest first. Where there is no room for all, the latest are shown."""

    points: Sequence[Bar]
    tone: str = "primary"
    unsure: Sequence[bool] = ()  # those that are more than their value, by an unknown amount
    height: int = 5

    def rows(self, room: int) -> list[Line]:
        margin = max(len(point.text) for point in self.points) + 1
        points = self.points[-max(room - margin - 1, 1) :]
        unsure = self.unsure[-len(points) :] or [False] * len(points)
        wide = max((room - margin - 1) // len(points), 1)
        top = max(points, key=lambda point: point.value)
        heights = [_eighths(point.value, top.value, self.height) for point in points]
        rows: list[Line] = []
        for level in reversed(range(self.height)):
            marks = (_UPWARD[max(min(height - level * 8, 8), 0)] for height in heights)
            drawn = "".join((mark * max(wide - 1, 1)).ljust(wide) for mark in marks)
            scale = top.text if level == self.height - 1 and top.value else ""
            rows.append(((scale.rjust(margin - 1) + " ", "muted"), ("│", "faint"), (drawn, self.tone)))
        axis = [span for mark in unsure for span in (("?" * mark, "warning"), ("─" * (wide - mark), "faint"))]
        ends = spread(((points[0].label, "muted"),), ((points[-1].label, "muted"),), wide * len(points))
        rows += [((" " * margin + "└", "faint"), *axis), ((" " * (margin + 1), ""), *ends)]
        return [clip(row, room) for row in rows]


class Figure(NamedTuple):
    value: str
    label: str
    tone: str = "primary"


class Figures(NamedTuple):
    """Headline numbers, each over its name, in rows of equal length."""

    figures: Sequence[Figure]

    def rows(self, room: int) -> list[Line]:
        widest = max(len(text) for figure in self.figures for text in figure[:2]) + 2
        lines = -(-len(self.figures) // max((room + 2) // widest, 1))
        across = -(-len(self.figures) // lines)
        width, rows = (room + 2) // across, list[Line]()
        for some in batched(self.figures, across, strict=False):
            values = [
                span
                for each in some
                for span in fit(((each.value, f"{each.tone} bold"),), width - 2) + _SPACE
            ]
            labels = [span for each in some for span in fit(((each.label, "muted"),), width - 2) + _SPACE]
            rows += [(), tuple(values[:-1]), tuple(labels[:-1])]
        return rows[1:]


class Grid(NamedTuple):
    """A table of figures. Columns that do not fit go on below, after the first column again."""

    headings: Sequence[str]
    records: Sequence[Sequence[str]]
    words: int = 1  # how many of the first columns hold words, and stand to the left

    def rows(self, room: int) -> list[Line]:
        table = [self.headings, *self.records]
        widths = [
            min(max(cells(((text, ""),)) for text in each), room // 3) for each in zip(*table, strict=True)
        ]
        parts = [[0]]
        for column in range(1, len(widths)):
            if len(parts[-1]) > 1 and sum(widths[each] + 2 for each in parts[-1]) + widths[column] > room:
                parts.append([0])
            parts[-1].append(column)

        def cell(place: int, column: int) -> Line:
            tone = "muted" if not place else "" if column else "bold"
            return (
                *_SPACE * bool(column),
                *fit(((table[place][column], tone),), widths[column], right=column >= self.words),
            )

        def row(place: int, part: Sequence[int]) -> Line:
            return clip(tuple(span for column in part for span in cell(place, column)), room)

        return [line for part in parts for line in ((), *(row(place, part) for place in range(len(table))))][
            1:
        ]


class Titled(NamedTuple):
    title: str
    plot: Block

    def rows(self, room: int) -> list[Line]:
        return [(), *Rule(self.title).rows(room), *self.plot.rows(room)]


class Beside(NamedTuple):
    """Side by side where each can have `least` cells, or else one under another."""

    blocks: Sequence[Block]
    least: int = 35

    def rows(self, room: int) -> list[Line]:
        width = (room + _GAP) // len(self.blocks) - _GAP
        if width < self.least:
            return [row for block in self.blocks for row in block.rows(room)]
        columns: list[Sequence[Line]] = [block.rows(width) for block in self.blocks]
        return [
            tuple(span for part in parts for span in (*fit(part, width), (" " * _GAP, "")))[:-1]
            for parts in zip_longest(*columns, fillvalue=())
        ]
