"""The Verifier's matrix, with the selected cell's evidence under it."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from textual.widget import Widget

from alf_tui.store import history, matrix
from alf_tui.store.matrix import Cell, Matrix
from screens import words
from screens.actions import action
from screens.client import Client
from screens.dialog import Choice, Dialog, Sheet
from screens.proposal import spaced
from screens.proving import Proving
from screens.triage import RunView
from screens.words import count, prose, said
from widgets.page import Block, Page
from widgets.table import GAP, Table
from widgets.text import Line, Para, Rule, cells, fit, joined, para, tinted, wrap

_MARKS = {"PASS": "success", "FAIL": "error bold", "NOT RUN": "warning bold", "N/A": "muted"}
_VERDICTS = {"verified": "success bold", "failed": "error bold"}
# The agent names its files, so only what a viewer shows and never runs is handed to one.
_VIEWED = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".mp4", ".webm", ".mov")
_COLUMN = 9, 18  # cells, at least and at most
_JOURNEY = 28  # cells, at least
_HEADING_ROWS = 3
_GLIMPSE = 4000  # bytes of each file, under the matrix
_WHOLE = 2 << 20


def _a_cell(view: MatrixScreen) -> str | None:
    return None if view.shown else "nothing has been walked"


class MatrixScreen(Proving, RunView):
    """Each journey in each flag state, over what the Verifier saw in the selected cell."""

    DEFAULT_CSS = "MatrixScreen #cells { height: auto; min-height: 5; max-height: 55%; }"
    TAB = "matrix"
    HINTS = ("open", "trouble", "right", "verify", "back", "left", "pane", "next")

    def __init__(self, client: Client, key: str) -> None:
        super().__init__(client, key)
        self._table = Table(self._line, self._describe, self._headings, id="cells")
        self._table.empty = [para("Nothing has been walked.", "muted")]
        self._page = Page()
        self.panes, self._table.lit = (self._table, self._page), True
        self.shown: Matrix | None = None
        self._column = self._width = 0
        self._names: Sequence[str] = ()  # of the columns

    def body(self) -> Iterable[Widget]:
        return self._table, self._page

    def tabs(self) -> Sequence[str]:
        return "board", "matrix", "log", "trace"

    @property
    def cell(self) -> Cell:
        assert self.shown
        return self.shown.cell(self._table.index, self._column)

    def reread(self) -> None:
        row, before, shown = self.row, self.shown, matrix.read(self.client.store, self.run_key)
        self._table.corner = (*words.flag(row), (" ", ""), *said(row.next, "muted")) if row else ()
        self._table.redraw()
        if not shown or shown == before:
            return
        self.shown, self._column = shown, min(self._column, len(shown.states) - 1)
        self._names = [_short(name) for name in shown.states]
        longest = max(cells(said(part)) for name in self._names for part in name.split(", "))
        self._width = min(max(longest, _COLUMN[0]), _COLUMN[1])
        verdict = f"{shown.verdict.capitalize()}: {shown.why}" if shown.verdict else "No verdict yet"
        self._table.heading = said(verdict, _VERDICTS.get(shown.verdict or "", "warning bold"))
        self._table.footing = said(f"{count(len(shown.drafts), 'draft')} at {shown.commit[:7]}", "muted")
        self._table.show([str(number) for number in range(len(shown.journeys))])
        if not before and (troubled := self._troubled()):
            self._select(troubled[0])
        self._describe()

    def _troubled(self) -> list[Cell]:
        found = self.shown.cells if self.shown else ()
        return [cell for mark in ("FAIL", "NOT RUN") for cell in found if cell.result == mark]

    def _select(self, cell: Cell) -> None:
        self._column = cell.state
        self._table.select(str(cell.journey - 1))
        self._table.redraw()
        self._describe()

    def _layout(self, room: int) -> tuple[range, int, int]:
        """The columns in sight, the width of each, and what is left for a journey."""
        states, width = self._names, self._width
        many = min(max((room - _JOURNEY) // (width + GAP), 1), len(states))
        first = max(0, min(self._column - many // 2, len(states) - many))
        return range(first, first + many), width, max(room - many * (width + GAP), 0)

    def _across(self, room: int, first: Line, values: Iterable[Line]) -> Line:
        _, width, left = self._layout(room)
        return joined([fit(first, left), *(fit(value, width) for value in values)], (" " * GAP, ""))

    def _headings(self, room: int) -> Sequence[Line]:
        if not (shown := self.shown):
            return ()
        columns, width, _ = self._layout(room)
        names = [
            wrap(said(name, "bold" if column == self._column else "muted"), width)
            for column, name in enumerate(self._names)
        ]
        hidden = len(columns) < len(shown.states)
        where = f"  (states {columns[0] + 1}-{columns[-1] + 1} of {len(shown.states)})" * hidden
        return [
            self._across(
                room,
                (("JOURNEY", "muted bold"), (where, "warning")) * (not y),
                (name[y] if y < len(name) else () for name in names[columns.start : columns.stop]),
            )
            for y in range(min(max(map(len, names)), _HEADING_ROWS))
        ]

    def _line(self, index: int, room: int) -> Line:
        assert self.shown
        marks = []
        for column in self._layout(room)[0]:
            result = self.shown.cell(index, column).result
            here = (index, column) == (self._table.index, self._column)
            mark = ((f"[{result}]" if here else f" {result}", _MARKS[result]),)
            marks.append(tinted(mark, "bold reverse") if here else mark)
        number = f"{index + 1:>{len(str(len(self.shown.journeys)))}} "
        return self._across(room, ((number, "muted"), *said(self.shown.journeys[index])), marks)

    def _describe(self) -> None:
        if not (shown := self.shown):
            return
        cell = self.cell
        self._page.heading = joined(
            [
                said(cell.result, _MARKS[cell.result]),
                said(f"journey {cell.journey}"),
                said(shown.states[cell.state]),
            ]
        )
        blame = joined(
            [
                said(cell.stage and f"the {cell.stage} stage should have caught it", "warning"),
                said(cell.ticket and f"filed as {cell.ticket}", "warning"),
            ]
        )
        about = [*prose(shown.journeys[cell.journey - 1], "muted"), *[Para(blame)] * bool(cells(blame))]
        files = [[Rule(_name(name)), *self._contents(name, _GLIMPSE)] for name in self.exhibits()]
        self._page.show(spaced(about, prose(cell.saw), *files))

    def exhibits(self) -> list[str]:
        """The cell's own evidence, and then what the server printed in that state."""
        if not self.shown:
            return []
        log = self.shown.logs[self._column]
        printed = bool(history.excerpt(self.client.store, self.run_key, log, 1))
        return list(dict.fromkeys([*self.cell.evidence, *[log] * printed]))

    def _contents(self, name: str, most: int) -> Iterator[Block]:
        if text := history.excerpt(self.client.store, self.run_key, name, most):
            yield from prose(text)
        else:
            yield from prose(
                f"Not text. It is at {self.client.project.artefacts(self.run_key) / name}", "muted"
            )

    def _open(self, name: str) -> None:
        path = self.client.project.artefacts(self.run_key) / name
        if not name.lower().endswith(_VIEWED):
            self.ask(Sheet(_name(name), [*self._contents(name, _WHOLE), para(), *prose(str(path), "muted")]))
        elif self.client.host.in_browser:
            self.client.say(f"A browser cannot open the server's files. It is {path}", "warning")
        else:
            self._browse(path.as_uri())

    @action(
        "enter",
        "open the evidence",
        "Text in full here; a screenshot or a recording in your viewer",
        lambda view: None if view.exhibits() else "this cell has none",
    )
    def do_open(self) -> None:
        names = self.cell.evidence or self.exhibits()
        if len(names) == 1:
            self._open(names[0])
        else:
            self.ask(
                Dialog(
                    "Evidence", (), [Choice(said(_name(each)), partial(self._open, each)) for each in names]
                )
            )

    @action("left [", "previous state", "The cell to the left", _a_cell)
    def do_left(self) -> None:
        self._select(self.cell._replace(state=max(self._column - 1, 0)))

    @action("right ]", "next state", "The cell to the right", _a_cell)
    def do_right(self) -> None:
        assert self.shown
        self._select(self.cell._replace(state=min(self._column + 1, len(self.shown.states) - 1)))

    @action(
        "n",
        "next failure",
        "The next cell that failed or was not run",
        lambda view: None if view._troubled() else "no cell failed or was skipped",
    )
    def do_trouble(self) -> None:
        troubled = self._troubled()
        here = troubled.index(self.cell) if self.cell in troubled else -1
        self._select(troubled[(here + 1) % len(troubled)])


def _short(state: str) -> str:
    """Of several flags, a column names the one that is not off."""
    parts = state.split(", ")
    if len(parts) == 1:
        return state
    named = [part for part in parts if not part.endswith(" off")]
    return "all off" if not named else named[0] if len(named) == 1 else "all on"


def _name(artefact: str) -> str:
    return said(artefact.partition("/evidence/")[2] or artefact.rpartition("/")[2])[0][0]
