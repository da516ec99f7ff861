"""What each tone looks like in the current theme."""

from functools import lru_cache
from typing import Any

from rich.segment import Segment
from rich.style import Style
from textual.app import App
from textual.color import Color
from textual.strip import Strip
from textual.theme import Theme

from widgets.text import Line

_HUES = ("primary", "secondary", "accent", "success", "warning", "error")
_PENS = {f"{pen}{weight}" for pen in (*_HUES, "muted", "faint") for weight in ("", " bold")}
_EFFECTS = {name: Style.parse(name) for name in ("bold", "italic", "underline", "strike", "reverse")}


class Ink:
    def __init__(self, theme: Theme, *, colour: bool) -> None:
        self._tones = _EFFECTS | (_terminal(theme, colour) if theme.ansi or not colour else _blended(theme))
        self.style = lru_cache(512)(self._style)
        self.strip = lru_cache(1024)(self._strip)

    def _style(self, tone: str) -> Style:
        return Style.combine(self._tones[word] for word in ("plain", *tone.split()) if word[0] != "@")

    def _strip(self, line: Line, width: int) -> Strip:
        # Each segment costs the compositor and the terminal, so plain blanks join what comes before them.
        segments: list[Segment] = []
        open_tone = None
        for text, tone in line:
            if open_tone is not None and (
                tone == open_tone or (not tone and text.isspace() and open_tone in _PENS)
            ):
                segments[-1] = Segment(segments[-1].text + text, segments[-1].style)
            elif text:
                segments.append(Segment(text, self.style(tone)))
                open_tone = tone
        return Strip(segments, width)


_inks: dict[tuple[str, bool], Ink] = {}


def ink_of(app: App[Any]) -> Ink:
    key = app.theme, app.no_color
    if key not in _inks:
        _inks[key] = Ink(app.current_theme, colour=not app.no_color)
    return _inks[key]


def _blended(theme: Theme) -> dict[str, Style]:
    variables = theme.to_color_system().generate()
    paper = Color.parse(variables["background"])
    pen = paper + Color.parse(variables["foreground"])
    hues = {name: paper + Color.parse(variables[f"text-{name}"]) for name in _HUES}

    def wash(colour: Color, strength: float) -> Style:
        return Style(bgcolor=paper.blend(colour, strength).rich_color)

    return {
        **{name: Style(color=hue.rich_color) for name, hue in hues.items()},
        "plain": Style(color=pen.rich_color, bgcolor=paper.rich_color),
        "muted": Style(color=paper.blend(pen, 0.68).rich_color),
        "faint": Style(color=paper.blend(pen, 0.36).rich_color),
        "selected": wash(hues["primary"], 0.2),
        "resting": wash(pen, 0.09),
        "bar": wash(pen, 0.06),
        "added": wash(hues["success"], 0.13),
        "removed": wash(hues["error"], 0.13),
        "match": Style(color=paper.rich_color, bgcolor=hues["warning"].rich_color),
    }


def _terminal(theme: Theme, colour: bool) -> dict[str, Style]:
    """With the terminal's own colours, or none, there is nothing to blend."""
    hues = {name: Color.parse(getattr(theme, name) or theme.primary).rich_color for name in _HUES}
    return {
        **{name: Style(color=hue if colour else None) for name, hue in hues.items()},
        **dict.fromkeys(("resting", "bar", "added", "removed"), Style()),
        "plain": Style(color="default", bgcolor="default"),
        "muted": Style(dim=True),
        "faint": Style(dim=True),
        "selected": Style(color="default", reverse=True, dim=False),
        "match": Style(reverse=True, bold=True, dim=False),
    }
