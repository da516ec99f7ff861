"""A phone held upright: one column, and buttons that a finger can hit."""

from collections.abc import Sequence

from textual.geometry import Size

from widgets.text import Line, cells, fit, tinted, wrap

NARROWEST = 60  # below this width, a screen has one column
BUTTONS = 6
_SHORTEST = 30  # lines, which leave room for buttons
_ACROSS, _TALL = 3, 3  # a row of buttons; three lines are about 9 mm


def upright(size: Size) -> bool:
    return size.width < NARROWEST and size.height >= _SHORTEST


def buttons(named: Sequence[tuple[str, str]], room: int) -> list[Line]:
    """From each one's action and label. Their lines are always as many, so none moves under a finger."""
    width, lines = (room + 1) // _ACROSS - 1, []
    for first in range(0, BUTTONS, _ACROSS):
        row = [_button(name, label, width) for name, label in named[first : first + _ACROSS]]
        lines += [(), *(tuple(span for each in row for span in (*each[y], (" ", ""))) for y in range(_TALL))]
    return lines


def _button(name: str, label: str, width: int) -> list[Line]:
    text = [(), *wrap(((label, ""),), width), (), ()][:_TALL]
    centred = (fit(((" " * ((width - cells(line)) // 2), ""), *line), width) for line in text)
    return [tinted(line, f"accent bold selected @{name}") for line in centred]
