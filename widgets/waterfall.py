"""Stretches of time as bars on one scale."""

from widgets.text import Line, fit

_SLIVERS = "▏▎▍▌▋▊▉"
_STEPS = (
    0.01,
    0.02,
    0.05,
    0.1,
    0.2,
    0.5,
    1,
    2,
    5,
    10,
    15,
    30,
    60,
    120,
    300,
    600,
    900,
    1800,
    3600,
    7200,
    21600,
)


def bar(start: float, length: float, whole: float, room: int, tone: str) -> Line:
    """Exactly `room` cells, and never invisible, however short."""
    scale = room / max(whole, 1e-9)
    first = max(0, min(int(start * scale), room - 1))
    eighths = max(1, min(round(length * scale * 8), (room - first) * 8))
    drawn = (
        _SLIVERS[eighths - 1]
        if eighths < 8
        else "▇" * max(min(round((start + length) * scale), room) - first, 1)
    )
    return fit(((" " * first, ""), (drawn, tone)), room)


def moment(at: float, whole: float, room: int, mark: str, tone: str) -> Line:
    return fit(((" " * max(0, min(int(at * room / max(whole, 1e-9)), room - 1)), ""), (mark, tone)), room)


def axis(whole: float, room: int) -> Line:
    """Round times, at least ten cells apart."""
    whole = max(whole, 1e-9)
    step = next((each for each in _STEPS if each * room / whole >= 10), whole)
    text = ""
    for number in range(int(whole / step) + 1):
        at = number * step
        label = f"▏{at / 3600:.3g}h" if step >= 3600 else f"▏{at / 60:g}m" if step >= 60 else f"▏{at:g}s"
        if (x := int(at * room / whole)) + len(label) <= room:
            text = text.ljust(x) + label
    return fit(((text, "muted"),), room)
