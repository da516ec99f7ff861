"""The base of every widget here: whole lines through the Line API, repainted only where they differ."""

from collections.abc import Callable, Sequence
from functools import lru_cache

from textual import events
from textual.geometry import Region, Size
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from widgets.ink import ink_of
from widgets.text import Line, cells, clip, fit

WHEEL_ROWS = 3


class Canvas(Widget):
    ALLOW_SELECT = False

    class Clicked(Message):
        """A span with `@name` in its tone was clicked."""

        def __init__(self, screen: Widget, name: str) -> None:
            super().__init__()
            self.screen, self.name = screen, name

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self._drawn: Sequence[Line] = ()
        self._drawn_size = Size()
        self._measured: Size | None = None

    def draw(self, width: int, height: int) -> Sequence[Line]:
        """`height` lines, each of `width` cells."""
        raise NotImplementedError

    def height_at(self, width: int) -> int:
        """For a canvas whose CSS height is `auto`."""
        raise NotImplementedError

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        self._measured = Size(width, self.height_at(width))
        return self._measured.height

    def redraw(self) -> None:
        if self._measured is not None and self.height_at(self._measured.width) != self._measured.height:
            self._drawn_size = Size()
            self.refresh(layout=True)
        if not self._drawn_size:
            return  # it is drawn when it is next shown
        before, self._drawn = self._drawn, self.draw(*self._drawn_size)
        width = self._drawn_size.width
        if changed := [Region(0, y, width, 1) for y, line in enumerate(self._drawn) if line != before[y]]:
            self.refresh(*changed)

    def on_click(self, event: events.Click) -> None:
        x = event.x
        for span in self._drawn[event.y] if 0 <= event.y < len(self._drawn) else ():
            if 0 <= x < cells((span,)) and "@" in span[1]:
                self.post_message(self.Clicked(self.screen, span[1].partition("@")[2].split()[0]))
            x -= cells((span,))

    def render_line(self, y: int) -> Strip:
        return self.render_lines(Region(0, y, self.outer_size.width, 1))[0]

    def render_lines(self, crop: Region) -> list[Strip]:
        # No border or padding comes from CSS, so Textual's own pass over each line can be skipped.
        size = self.outer_size
        if size != self._drawn_size:
            self._drawn_size, self._drawn = size, self.draw(*size)
        strip = ink_of(self.app).strip
        strips = [strip(line, size.width) for line in self._drawn[crop.y : crop.bottom]]
        return strips if crop.width == size.width else [each.crop(crop.x, crop.right) for each in strips]


class Group(Widget):
    """Only lays out its children, which cover it."""

    BLANK = True


class Bar(Canvas):
    """A few unframed lines, from a function of the width. It is as high as they are."""

    DEFAULT_CSS = "Bar { height: auto; }"

    def __init__(self, content: Callable[[int], Sequence[Line]], tone: str = "") -> None:
        super().__init__()
        self._content, self._tone = content, tone

    def height_at(self, width: int) -> int:
        return len(self._content(width - 2))

    def draw(self, width: int, height: int) -> Sequence[Line]:
        lines = [*self._content(width - 2), *[()] * height][:height]
        fitted = [fit(((" ", ""), *line), width) for line in lines]
        return [tuple([(text, f"{self._tone} {tone}") for text, tone in line]) for line in fitted]


class Pane(Canvas):
    """A frame with a heading, whose right edge shows how far its body is scrolled."""

    class Touched(Message):
        """The mouse was pressed in it."""

        def __init__(self, pane: Pane) -> None:
            super().__init__()
            self.pane = pane

    def __init__(self, heading: str = "", id: str | None = None) -> None:
        super().__init__(id)
        self.heading: Line = ((heading, "bold"),) if heading else ()
        self.corner: Line = ()  # at the right of the top edge
        self.footing: Line = ()  # in the bottom edge
        self.lit = False  # whether the movement keys go here
        self.shown = (0.0, 1.0)  # the part of the whole that `body` last drew

    @property
    def room(self) -> Size:
        """What is inside the frame."""
        width, height = self.outer_size
        return Size(max(width - 2, 4), max(height - 2, 1))

    def body(self, width: int, height: int) -> Sequence[Line]:
        raise NotImplementedError

    def step(self, rows: int) -> None:
        raise NotImplementedError

    def jump(self, *, end: bool) -> None:
        raise NotImplementedError

    def draw(self, width: int, height: int) -> Sequence[Line]:
        if width < 8 or height < 3:
            return [fit((), width)] * height
        tone, inside = "primary" if self.lit else "faint", height - 2
        body = [*self.body(width - 2, inside), *[()] * inside][:inside]
        start, end = self.shown
        length = max(1, round((end - start) * inside)) if end - start < 1 else 0
        first = inside - length if end >= 1 else min(int(start * inside), inside - length)
        return [
            _edge("╭╮", self.heading, self.corner, width, tone),
            *[_framed(line, width, tone, first <= y < first + length) for y, line in enumerate(body)],
            _edge("╰╯", self.footing, (), width, tone),
        ]

    def on_mouse_down(self) -> None:
        self.post_message(self.Touched(self))

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        event.stop()
        self.step(WHEEL_ROWS)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        event.stop()
        self.step(-WHEEL_ROWS)


@lru_cache(64)
def _edge(ends: str, heading: Line, corner: Line, width: int, tone: str) -> Line:
    gap = (" ", "")
    corner = (gap, *clip(corner, (width - 8) // 2), gap) if cells(corner) else ()
    heading = (gap, *clip(heading, width - 6 - cells(corner)), gap) if cells(heading) else ()
    rule = "─" * (width - 4 - cells(heading) - cells(corner))
    return fit(((f"{ends[0]}─", tone), *heading, (rule, tone), *corner, (f"─{ends[1]}", tone)), width)


@lru_cache(1024)
def _framed(line: Line, width: int, tone: str, thumb: bool) -> Line:
    edge = ("┃", "muted" if tone == "faint" else tone) if thumb else ("│", tone)
    return (("│", tone), *fit(line, width - 2), edge)
