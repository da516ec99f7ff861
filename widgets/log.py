"""A log on disk: follow its end, scroll anywhere in it, search it."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path

from widgets.logfile import LogFile
from widgets.page import Page
from widgets.text import Line, Para, cut, plain, tinted

Dress = Callable[[str, str], Para]  # how a line looks, given it and the line before; it makes it printable


class Lines(LogFile):
    """A log as a page's source."""

    def __init__(self, path: Path, dress: Dress) -> None:
        self._dress = dress
        self._wrapped = lru_cache(512)(self._wrap)
        self.words = ""
        self.found: int | None = None  # the line that the search is at
        super().__init__(path)

    def rows(self, place: int, room: int) -> Sequence[Line]:
        previous = self.text(self.before(place)) if place else ""
        return self._wrapped(self.text(place), previous, room, self.words, place == self.found)

    def search(self, place: int, *, back: bool, wanted: Callable[[], bool]) -> int | None:
        """The nearest line that shows the words. It may take a while, and is safe in a thread of its own."""
        own, words = LogFile(self.path), self.words
        for start, end in ((place, 0), (own.end, place)) if back else ((place, own.end), (0, place)):
            for found in own.find(words, start, back=back, wanted=wanted):
                if (found < end) if back else (found >= end):
                    break
                # A match may lie in what `dress` takes off, or across the break in a very long line.
                shown = (
                    plain(self._dress(own.text(found), "").spans)
                    + own.text(own.after(found))[: len(words) - 1]
                )
                if words.lower() in shown.lower():
                    return found
        return None

    def _wrap(self, text: str, previous: str, room: int, words: str, found: bool) -> Sequence[Line]:
        dressed = self._dress(text, previous)
        if words:
            dressed = dressed._replace(spans=_marked(dressed.spans, words), fill="selected" if found else "")
        return dressed.rows(room)


def _marked(line: Line, words: str) -> Line:
    text = plain(line)
    marked: Line = ()
    done = 0
    for hit in re.finditer(re.escape(words), text, re.I):
        marked += cut(line, done, hit.start()) + tinted(cut(line, *hit.span()), "match")
        done = hit.end()
    return marked + cut(line, done, len(text))


class Log(Page):
    def __init__(self, changed: Callable[[], None], id: str | None = None) -> None:
        """`changed` is called when scrolling starts or ends the following."""
        super().__init__(id=id)
        self._changed = changed
        self.file: Lines | None = None
        self.following = True

    def open(self, path: Path, dress: Dress) -> None:
        words = self.file.words if self.file else ""
        self.source = self.file = Lines(path, dress)
        self.file.words = words
        self.top, self.following = (0, 0), True
        self.redraw()

    def look(self) -> None:
        if self.file and self.file.look():
            self.redraw()

    def follow(self, following: bool) -> None:
        if following != self.following:
            self.following = following
            self._changed()
        self.redraw()

    def reveal(self, place: int, row: int = 0) -> None:
        """A long line wraps, so this goes to the row that has the match."""
        self.follow(False)
        rows = enumerate(self.source.rows(place, self.room.width - 2))
        marked = (number for number, spans in rows if any("match" in tone.split() for _, tone in spans))
        super().reveal(place, next(marked, row))

    def begin_at(self, place: int) -> None:
        self.top = min((place, 0), self.last_top())
        self.follow(False)

    def step(self, rows: int) -> None:
        self.following, was = False, self.following
        super().step(rows)
        self.following = was
        self.follow(self.top >= self.last_top())

    def jump(self, *, end: bool) -> None:
        self.top = (0, 0)
        self.follow(end)

    def body(self, width: int, height: int) -> Sequence[Line]:
        if self.following:
            self.top = self.last_top()
        return super().body(width, height)
