"""A list with a cursor, of any length. The cursor belongs to a key, not to a position."""

import time
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from textual import events

from widgets.canvas import Pane
from widgets.text import Line, Para, Span, fit, tinted

GLANCE_SECONDS = 0.6  # how long it takes to notice that something has moved
GAP = 2


def lately(at: float) -> bool:
    """Whether what happened then, by `time.monotonic`, may not have been noticed yet."""
    return time.monotonic() - at < GLANCE_SECONDS


class Column(NamedTuple):
    heading: str
    least: int
    share: int = 0  # of the room that is left over
    needs: int = 0  # it is left out of a table narrower than this
    right: bool = False


class Columns(NamedTuple):
    all: tuple[Column, ...]

    def widths(self, room: int) -> Sequence[int]:
        """Zero for a column that is left out."""
        return _widths(self.all, room)

    def line(self, values: Sequence[Line], room: int) -> Line:
        spans: list[Span] = []
        for column, width, value in zip(self.all, self.widths(room), values, strict=True):
            if width:
                spans += (*fit(value, width, right=column.right), (" " * GAP, ""))
        return tuple(spans[:-1])

    def headings(self, room: int) -> Sequence[Line]:
        return [self.line([((column.heading, "muted bold"),) for column in self.all], room)]


@lru_cache(32)
def _widths(columns: tuple[Column, ...], room: int) -> Sequence[int]:
    kept = [column for column in columns if column.needs <= room]
    spare = max(0, room + GAP - sum(column.least + GAP for column in kept))
    shares = sum(column.share for column in kept)
    widths = []
    for column in columns:
        extra = spare * column.share // shares if column.share and column in kept else 0
        widths.append(column.least + extra if column in kept else 0)
        spare, shares = spare - extra, shares - column.share * (column in kept)
    return widths


class Table(Pane):
    """Each line has a key. Neighbouring lines with the same key are one row."""

    CLICKS = 2  # that it takes to open a row

    def __init__(
        self,
        line: Callable[[int, int], Line],
        moved: Callable[[], None] = lambda: None,
        above: Callable[[int], Sequence[Line]] = lambda room: (),
        heading: str = "",
        id: str | None = None,
    ) -> None:
        """`line` draws one, given its index and the room. `moved` is called when the cursor is moved."""
        super().__init__(heading, id)
        self._line, self._moved, self._above = line, moved, above
        self._first_row = 0
        self.keys: Sequence[str] = ()
        self.index = 0  # of the selected row's first line
        self.empty: Sequence[Para] = ()
        self._top, self._in_use = 0, False
        self._seen: Sequence[str] = ()  # the order that the person may still have in mind
        self._shuffled = self._surprised = float("-inf")

    @property
    def key(self) -> str | None:
        return self.keys[self.index] if self.keys else None

    @property
    def steady(self) -> bool:
        """False while the cursor is on a row that came there by itself, too lately to have been seen."""
        return not lately(self._surprised)

    def show(self, keys: Sequence[str], *, asked: bool = False) -> None:
        """`asked` says that the person caused the change, and so expects it."""
        if keys != self.keys:
            before, selected, now = self.keys, self.key, time.monotonic()
            if before and not asked:
                self._seen = self._seen if lately(self._shuffled) else before
                self._shuffled = now
            self.keys = keys
            if selected in keys:
                self.index = keys.index(selected)
            else:
                self.index = self._first_line(0 if asked else min(self.index, len(keys) - 1)) if keys else 0
                self._surprised = now if self._in_use and not asked else self._surprised
        self._in_use = True
        self.redraw()

    def select(self, key: str) -> None:
        self._go(self.keys.index(key))

    def step(self, rows: int) -> None:
        if self.keys:
            seen, key = self._seen, self.key
            index = _stepped(self.keys, self.index, rows)
            if lately(self._shuffled) and key in seen:
                self._expect(seen[_stepped(seen, seen.index(key), rows)], index)
            self._go(index)

    def jump(self, *, end: bool) -> None:
        self.step(len(self.keys) * (1 if end else -1))

    def height_at(self, width: int) -> int:
        return 2 + len(self._above(width - 4)) + len(self.keys)

    def on_click(self, event: events.Click) -> None:
        y = event.y - 1 - self._first_row
        index = self._top + y
        if y < 0 or event.y > self.room.height or index >= len(self.keys):
            return
        if lately(self._shuffled):
            self._expect(self._seen[min(index, len(self._seen) - 1)], index)
        again = self.keys[index] == self.key
        self._go(index)
        if event.chain >= self.CLICKS and (again or event.chain == 1):
            self.post_message(self.Clicked(self.screen, "open"))

    def body(self, width: int, height: int) -> Sequence[Line]:
        room, margin = width - 2, (" ", "")
        if self.empty and not self.keys:
            self.shown = (0, 1)
            return [(margin, *row) for each in self.empty for row in each.rows(room)]
        lines = [(margin, *line) for line in self._above(room)][-max(height - min(len(self.keys), 4), 1) :]
        self._first_row = len(lines)
        height, count, selected = max(height - len(lines), 1), len(self.keys), self.key
        context = min(2, (height - 1) // 2)
        self._top = max(self._top, self.index + context + 1 - height)
        self._top = max(0, min(self._top, self.index - context, count - height))
        bottom = min(self._top + height, count)
        self.shown = (self._top / count, bottom / count) if count else (0, 1)
        for index in range(self._top, bottom):
            line = self._line(index, room)
            if self.keys[index] == selected:
                marked = (("▌", "primary" if self.lit else "muted"), *fit(line, room), margin)
                lines.append(tinted(marked, "selected" if self.lit else "resting"))
            else:
                lines.append((margin, *line))
        return lines

    def _expect(self, meant: str, index: int) -> None:
        if self.keys[index] != meant:
            self._surprised = time.monotonic()

    def _first_line(self, index: int) -> int:
        while index and self.keys[index - 1] == self.keys[index]:
            index -= 1
        return index

    def _go(self, index: int) -> None:
        index = self._first_line(index)
        if index != self.index:
            self.index = index
            self._moved()
            self.redraw()


def _stepped(keys: Sequence[str], index: int, rows: int) -> int:
    found = max(0, min(index + rows, len(keys) - 1))
    while rows > 0 and found < len(keys) - 1 and keys[found] == keys[index]:
        found += 1
    return found
