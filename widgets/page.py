"""Scrolling text of any length. Only what is on the screen is ever wrapped or drawn."""

from collections.abc import Sequence
from typing import Protocol

from widgets.canvas import Pane
from widgets.text import Line, Para

_TALLEST = 200  # no terminal is, so a page need not be measured further

Spot = tuple[int, int]  # a paragraph's place in its source, and a row of that paragraph


class Source(Protocol):
    """Paragraphs at rising places, from 0 up to `end`."""

    @property
    def end(self) -> int: ...

    def after(self, place: int) -> int: ...

    def before(self, place: int) -> int: ...

    def rows(self, place: int, room: int) -> Sequence[Line]: ...


class Block(Protocol):
    def rows(self, room: int) -> Sequence[Line]:
        """At least one."""


class Blocks:
    """A source in memory."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        self.blocks = blocks
        self._wrapped: dict[tuple[int, int], Sequence[Line]] = {}  # a minified file's one line takes a while

    @property
    def end(self) -> int:
        return len(self.blocks)

    def after(self, place: int) -> int:
        return place + 1

    def before(self, place: int) -> int:
        return place - 1

    def rows(self, place: int, room: int) -> Sequence[Line]:
        if (place, room) not in self._wrapped:
            if len(self._wrapped) > 2 * _TALLEST:
                self._wrapped.clear()
            self._wrapped[place, room] = self.blocks[place].rows(room)
        return self._wrapped[place, room]


class Page(Pane):
    def __init__(self, heading: str = "", id: str | None = None) -> None:
        super().__init__(heading, id)
        self.source: Source = Blocks(())
        self.top: Spot = (0, 0)
        self.empty = Para()  # shown for a source with nothing in it
        self.more: Line = ()  # if given, the footing while there is more below

    def show(self, content: Sequence[Block], *, keep_place: bool = False) -> None:
        self.source = Blocks(content)
        if not keep_place:
            self.top = (0, 0)
        self.redraw()

    def reveal(self, place: int, row: int = 0) -> None:
        """Scroll a row of a paragraph into the upper part of the page."""
        self.top = self._back((place, row), self.room.height // 3)
        self.redraw()

    def step(self, rows: int) -> None:
        self.top = self._back(self.top, -rows) if rows < 0 else min(self._on(self.top, rows), self.last_top())
        self.redraw()

    def jump(self, *, end: bool) -> None:
        self.top = self.last_top() if end else (0, 0)
        self.redraw()

    def height_at(self, width: int) -> int:
        height = place = 0
        while place < self.source.end and height < _TALLEST:
            height, place = height + len(self.source.rows(place, width - 4)), self.source.after(place)
        return height + 2

    def last_top(self) -> Spot:
        return self._back((self.source.end, 0), self.room.height)

    def body(self, width: int, height: int) -> Sequence[Line]:
        lines, place = self._from_top(height)
        if len(lines) < height and self.top != (0, 0):  # it has grown taller, or its text shorter
            self.top = self.last_top()
            lines, place = self._from_top(height)
        end = self.source.end
        if not end:
            lines = self.empty.rows(width - 2)
        more = 0.5 * (len(lines) > height)
        self.shown = ((self.top[0] + 0.5 * (self.top[1] > 0)) / end, (place - more) / end) if end else (0, 1)
        if self.more:
            self.footing = self.more * (self.shown[1] < 1)
        return [((" ", ""), *line) for line in lines[:height]]

    def _rows(self, place: int) -> Sequence[Line]:
        return self.source.rows(place, self.room.width - 2)

    def _from_top(self, height: int) -> tuple[list[Line], int]:
        place, skip = self.top
        lines: list[Line] = []
        room = self.room.width - 2
        while len(lines) < height and place < self.source.end:
            lines += self.source.rows(place, room)[skip:]
            place, skip = self.source.after(place), 0
        return lines, place

    def _back(self, spot: Spot, rows: int) -> Spot:
        place, row = spot[0], spot[1] - rows
        while row < 0 < place:
            place = self.source.before(place)
            row += len(self._rows(place))
        return place, max(row, 0)

    def _on(self, spot: Spot, rows: int) -> Spot:
        place, row = spot[0], spot[1] + rows
        while place < self.source.end and row >= (height := len(self._rows(place))):
            place, row = self.source.after(place), row - height
        return place, row
