"""Lines of toned text, measured in terminal cells. Nothing here is ever read as markup."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from rich.cells import cell_len, chop_cells, set_cell_size

Span = tuple[str, str]  # printable text, and its tone: words that `Ink` knows, such as "error bold"
Line = tuple[Span, ...]


class Para(NamedTuple):
    """A line that wraps."""

    spans: Line = ()
    lead: Line = ()  # before its first row
    hang: Line | None = None  # before its other rows; by default, blanks as wide as the lead
    fill: str = ""  # a tone for the whole of each row

    def rows(self, room: int) -> list[Line]:
        indent = cells(self.lead)
        hang = ((" " * indent, ""),) if self.hang is None else self.hang
        rows = [
            (hang if place else self.lead) + row
            for place, row in enumerate(wrap(self.spans, max(room - indent, 2)))
        ]
        return [tinted(fit(row, room), self.fill) for row in rows] if self.fill else rows


class Rule(NamedTuple):
    """A heading across the page."""

    text: str
    tone: str = "primary bold"

    def rows(self, room: int) -> list[Line]:
        heading = clip(((self.text, self.tone), (" " * bool(self.text), "")), room)
        return [(*heading, ("─" * (room - cells(heading)), "faint"))]


def para(text: str = "", tone: str = "", lead: Line = ()) -> Para:
    return Para(((text, tone),), lead)


def paras(text: str, tone: str = "", lead: Line = ()) -> list[Para]:
    return [Para(((line.expandtabs(4), tone),), lead, lead) for line in text.split("\n")]


def plain(line: Line) -> str:
    return "".join([text for text, _ in line])


def cells(line: Line) -> int:
    return sum([len(text) if text.isascii() else cell_len(text) for text, _ in line])


def tinted(line: Line, tone: str) -> Line:
    return tuple([(text, f"{own} {tone}") for text, own in line])


def clip(line: Line, room: int) -> Line:
    """At most `room` cells, with an ellipsis where something was left out."""
    if cells(line) <= room:
        return line
    kept: list[Span] = []
    for text, tone in line:
        size = cell_len(text)
        if size >= room:
            return (*kept, (set_cell_size(text, room - 1) + "…", tone)) if room > 0 else ()
        kept.append((text, tone))
        room -= size
    raise AssertionError("a line that is too wide has a span that does not fit")


def fit(line: Line, room: int, *, right: bool = False) -> Line:
    """Exactly `room` cells."""
    spare = room - cells(line)
    if spare <= 0:
        return clip(line, room) if spare else line
    return ((" " * spare, ""), *line) if right else (*line, (" " * spare, ""))


def spread(left: Line, right: Line, room: int) -> Line:
    """One at each end. The left gives way."""
    right = clip(right, room)
    return fit(left, room - cells(right)) + right


def joined(parts: Sequence[Line], between: Span = (" · ", "faint")) -> Line:
    return tuple(span for part in parts if cells(part) for span in (between, *part))[1:]


def cut(line: Line, start: int, end: int) -> Line:
    """By characters, as a slice of its plain text."""
    kept = []
    for text, tone in line:
        if piece := text[max(start, 0) : max(end, 0)]:
            kept.append((piece, tone))
        start, end = start - len(text), end - len(text)
    return tuple(kept)


def wrap(line: Line, room: int) -> list[Line]:
    """Rows of at most `room` cells, broken at spaces where there are some."""
    if cells(line) <= room:
        return [line]
    text = plain(line)
    rows = []
    for start, end in pairwise(_breaks(text, room)):
        rows.append(cut(line, start, end - (end < len(text) and text[end - 1] == " ")))
    return rows


def _breaks(text: str, room: int) -> Iterator[int]:
    start = 0
    while start < len(text):
        yield start
        row = text[start : start + room]
        if not text[start : start + room + 1].isascii():
            row = chop_cells(text[start : start + room * 4], room)[0] or text[start]
        end = start + len(row)
        if end < len(text):
            space = text.rfind(" ", start + len(row) // 3, end + 1)
            end = space + 1 if space > start else end
        start = end
    yield len(text)


def tail(text: str, room: int) -> str:
    """At most `room` cells from the end, which is what tells paths apart."""
    if cell_len(text) <= room:
        return text
    kept = text[-room:] if room > 0 else ""
    while kept and cell_len(kept) >= room:
        kept = kept[1:]
    return f"…{kept}" if room > 0 else ""
