"""A question over the screen: choose, type, or both."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from textual import events
from textual.app import ComposeResult
from textual.screen import ModalScreen

from screens import touch
from seats.text import printable
from widgets.field import Field
from widgets.page import Block, Page
from widgets.table import Table
from widgets.text import Line, cells, fit, joined, plain, spread, wrap

_STEPS = {
    "down": 1,
    "up": -1,
    "ctrl+n": 1,
    "ctrl+p": -1,
    "tab": 1,
    "shift+tab": -1,
    "pagedown": 10,
    "pageup": -10,
}
_VI_STEPS = {"j": 1, "k": -1}
_WIDTH, _MARGINS = 76, 7  # of a dialog; its frame and a choice's key
_TEXT_STEP = 6  # lines of a text that is too long to show at once


class Choice(NamedTuple):
    label: Line
    take: Callable[[], None] = lambda: None
    key: str = ""  # takes it at once, where nothing is being typed
    note: Line = ()
    preview: Callable[[], None] = lambda: None  # as the cursor comes to it


class Overlay(ModalScreen[None]):
    DEFAULT_CSS = """
    Overlay { align: center middle; background: $background 55%; overflow: hidden hidden; }
    Overlay:ansi { background: transparent; }
    Overlay > Pane { width: 76; max-width: 100%; height: auto; max-height: 90%; }
    """
    field: Field | None = None  # what is being typed

    def press(self, key: str, character: str | None) -> None:
        raise NotImplementedError

    def paste(self, text: str) -> None:
        """Pasted text is never read as keys."""

    def click(self, name: str) -> None:
        self.press("enter" if name == "open" else name, None)

    def on_click(self, event: events.Click) -> None:
        """A phone has no escape key, so a tap outside stands for it, unless that would lose some text."""
        outside = event.widget is self and event.chain == 1 and self.is_current
        if outside and touch.upright(self.app.size) and not (self.field and self.field.text):
            self.press("escape", None)

    def close(self) -> None:
        self.app.pop_screen()


class Menu(Table):
    CLICKS = 1


class Dialog(Overlay):
    """With a field and choices, typing narrows the choices. `typed` gets text that is none of them."""

    DEFAULT_CSS = """
    Dialog.-search { align: center top; }
    Dialog.-search > Pane { width: 96; max-width: 95%; margin-top: 2; max-height: 80%; }
    Dialog.-upright.-typed { align: center top; }
    Dialog.-upright.-typed > Pane { max-width: 100%; margin-top: 3; }
    """

    def __init__(
        self,
        heading: str,
        text: Sequence[Block] = (),
        choices: Sequence[Choice] = (),
        field: Field | None = None,
        typed: Callable[[str], None] | None = None,
        dropped: Callable[[], None] = lambda: None,
        start: int = 0,
    ) -> None:
        super().__init__(classes="-search" if field and choices else "")
        # On a phone a choice is three lines high, and a field lies between the text box and the keyboard.
        self._upright = touch.upright(self.app.size)
        self.set_class(self._upright, "-upright").set_class(bool(field), "-typed")
        self._text, self.field, self._typed, self._dropped = text, field, typed, dropped
        self._choices = self._offered = choices
        self._lines: list[tuple[int, Line]] = []  # a long choice has several
        self._widest = self._scrolled = self._hidden = 0
        self._menu = Menu(self._line, lambda: self._chosen.preview(), self._above, heading)
        self._menu.lit = True
        self._menu.footing = _hints(("enter", "choose" if choices else "confirm"), ("esc", "cancel"))
        self.suggest(choices)
        self._go(start)

    def compose(self) -> ComposeResult:
        yield self._menu

    def suggest(self, choices: Sequence[Choice]) -> None:
        """Choices that took a while to find."""
        self._choices = choices
        self._widest = max((cells(each.label) for each in choices), default=0)
        self._offer()

    @property
    def _chosen(self) -> Choice:
        return self._offered[self._lines[self._menu.index][0]]

    def _go(self, choice: int) -> None:
        self._menu.index = next((y for y, (index, _) in enumerate(self._lines) if index == choice), 0)

    def press(self, key: str, character: str | None) -> None:
        if key in ("escape", "ctrl+c"):
            self.close()
            self._dropped()
        elif key == "enter":
            self._take()
        elif key in ("pageup", "pagedown") and self._hidden:
            self._scrolled = max(0, min(self._scrolled + _TEXT_STEP * _STEPS[key] // 10, self._hidden))
            self._menu.redraw()
        elif key in _STEPS:
            self._menu.step(_STEPS[key])
        elif self.field:
            self.field.press(key, character)
            self._offer()
        elif hot := [index for index, choice in enumerate(self._offered) if choice.key == character]:
            self._go(hot[0])
            self._take()
        elif key in _VI_STEPS:
            self._menu.step(_VI_STEPS[key])

    def paste(self, text: str) -> None:
        if self.field:
            self.field.insert(pasted(text))
            self._offer()

    def _take(self) -> None:
        text = self.field.text.strip() if self.field else ""
        if self._offered:
            self.close()
            self._chosen.take()
        elif self._typed and text:
            self.close()
            self._typed(text)

    def _offer(self) -> None:
        text = self.field.text.strip() if self.field else ""
        self._offered = offered = _matching(self._choices, text)
        if (
            (typed := self._typed)
            and text
            and self._choices
            and text not in [plain(each.label) for each in offered]
        ):
            self._offered = [
                *offered,
                Choice(((text, ""),), lambda: typed(text), note=(("as typed", "muted"),)),
            ]
        room, padding = min(_WIDTH, self.app.size.width) - _MARGINS, [()] * self._upright
        self._lines = [
            (index, line)
            for index, choice in enumerate(self._offered)
            for line in (*padding, *([choice.label] if self.field else wrap(choice.label, room)), *padding)
        ]
        self._menu.keys = ()
        self._menu.show([str(index) for index, _ in self._lines], asked=True)
        if text and self._offered:
            self._offered[0].preview()

    def _above(self, room: int) -> Sequence[Line]:
        lines: list[Line] = []
        if self.field:
            lines += self.field.rows(room)
            lines += [(("─" * room, "faint"),)] * bool(self._choices)
            lines += [(("Nothing matches.", "muted"),)] * bool(self._choices and not self._offered)
        text = [row for block in self._text for row in block.rows(room)]
        tallest = self.app.size.height * 9 // 10 - 3  # less the frame, and the line under the text
        most = max(tallest - len(lines) - min(len(self._lines), tallest // 2), _TEXT_STEP)
        self._hidden = max(len(text) - most, 0)
        top = min(self._scrolled, self._hidden)
        more = (
            *(("pgup ", "accent bold @pageup"), ("pgdn", "accent bold @pagedown")),
            (f" {top} lines above", "muted @pageup"),
            (f", {self._hidden - top} below", "muted @pagedown"),
        )
        return [*text[top : top + most], *[more * bool(self._hidden)] * bool(text), *lines]

    def _line(self, place: int, room: int) -> Line:
        index, text = self._lines[place]
        if self._upright and not text:
            return ()
        choice, before = self._offered[index], place - 1 - self._upright
        first = before < 0 or self._lines[before][0] != index
        widest = max(min(self._widest, room // 2), cells(text))
        label = (*fit(text, widest), *(("  ", ""), *choice.note) * bool(choice.note))
        key = ((choice.key * first, "accent bold"),)
        if self.field:
            return spread(label, ((" ", ""), *key), room)
        return fit((*fit(key, 3), *label), room)


class Sheet(Overlay):
    """Something to read."""

    DEFAULT_CSS = "Sheet > Pane { width: 104; max-height: 100%; }"

    def __init__(self, heading: str, text: Sequence[Block]) -> None:
        super().__init__()
        self._page = Page(heading)
        self._page.lit, self._page.footing = True, _hints(("↑↓", "scroll"), ("esc", "close"))
        self._page.show(text)

    def compose(self) -> ComposeResult:
        yield self._page

    def press(self, key: str, character: str | None) -> None:
        if rows := (_STEPS | _VI_STEPS | {"space": 10}).get(key):
            self._page.step(rows)
        elif key in ("g", "G", "home", "end"):
            self._page.jump(end=key in ("G", "end"))
        else:
            self.close()


def pasted(text: str) -> str:
    return printable(text.replace("\r\n", "\n").replace("\r", "\n"))


def _hints(*hints: tuple[str, str]) -> Line:
    links = {"esc": " @escape", "enter": " @enter"}
    return joined(
        [
            ((key, f"accent bold{links.get(key, '')}"), (f" {does}", f"muted{links.get(key, '')}"))
            for key, does in hints
        ]
    )


def _matching(choices: Sequence[Choice], text: str) -> Sequence[Choice]:
    """Those that hold every word, with the ones whose label matches best first."""
    text = text.casefold()
    labels = [(plain(each.label).casefold(), each) for each in choices]
    found = [
        (label, each)
        for label, each in labels
        if all(word in f"{label} {plain(each.note).casefold()}" for word in text.split())
    ]
    found.sort(key=lambda pair: (pair[0] != text, not pair[0].startswith(text), text not in pair[0]))
    return [each for _, each in found]
