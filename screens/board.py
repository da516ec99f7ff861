"""The board: every run, what needs the person first, with the selected row's story under it."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from textual.widget import Widget

from alf_tui.store import previews
from alf_tui.store.board import Row
from alf_tui.store.runs import Flag
from screens import words
from screens.actions import action
from screens.client import Client
from screens.detail import detail
from screens.errands import Errands
from screens.proving import Proving
from screens.triage import a_row
from screens.words import said
from widgets.canvas import Bar, Group
from widgets.field import Field
from widgets.page import Page
from widgets.table import Column, Columns, Table
from widgets.text import Line, Para, cells, clip, fit, joined, para, spread

COLUMNS = Columns(
    (
        Column("FLAG", 6),
        Column("TICKET", 16, share=5),
        Column("PR / SHA", 13, needs=112),
        Column("SEAT", 11, needs=70),
        Column("STATE", 14, share=4),
        Column("NEXT", 12, share=2, needs=92),
        Column("COST", 7, needs=50, right=True),
    )
)
ROW_KEYS = (  # the likeliest first, since a small terminal shows only seven
    "plan", "approve", "answer", "repair", "retry", "note", "hand", "ship", "take_over", "draft", "copy",
    "browse", "matrix", "reject", "edit", "preview", "cancel", "restart", "restack", "adopt", "ticket", "log",
    "trace",
)  # fmt: skip
_FEW = 12  # rows, which leave the panes under them more room
_DEEPEST = 4  # a stack is indented no further
_COUNT_TONES = {
    "need you": "error bold",
    "needs you": "error bold",
    "to check": "warning bold",
    "advancing": "primary",
    "done": "success",
}


class _Key(NamedTuple):
    """One line of the keys pane, which explains the key where it has the room."""

    hint: Line
    does: str

    def rows(self, room: int) -> Sequence[Line]:
        return _key_rows(self, room)


@lru_cache(128)
def _key_rows(key: _Key, room: int) -> Sequence[Line]:
    return Para(((key.does, "muted"),), fit(key.hint, 25)).rows(room) if room > 50 else [clip(key.hint, room)]


class BoardScreen(Errands, Proving):
    """Every run as a row, with what needs you first. Under it are the selected row's evidence and keys."""

    DEFAULT_CSS = """
    BoardScreen #rows { height: 4fr; }
    BoardScreen #under { height: 3fr; max-height: 16; }
    BoardScreen #under.-roomy { max-height: 50%; }
    BoardScreen #keys { width: 27; }
    BoardScreen.-wide #keys { width: 61; }
    BoardScreen.-phone #keys { display: none; }
    """
    TAB = "board"
    HINTS = ("open", "next", "request", "start", "quit", "filter", "pause", "log", "trace", "palette")
    TAPS = ("open", "approve", "answer", "retry", "note", "repair", "next", "request", "start")

    def __init__(self, client: Client) -> None:
        super().__init__(client)
        self.table = Table(self._line, self._describe, COLUMNS.headings, id="rows")
        self._detail, self._key_pane = Page(), Page("Keys", id="keys")
        self._under = Group(self._detail, self._key_pane, id="under", classes="across")
        self._summary = Bar(self._summarise)
        self.panes, self.table.lit = (self.table, self._detail), True
        self._filter = ""
        self._lines: dict[str, tuple[Row, int, Line]] = {}
        self._described: str | None = None
        self._whole_keys = False
        self._second = 0
        self._glimpsed = False  # whether the rest of the board is yet to come
        self._previews = False  # whether any is configured

    def body(self) -> Iterable[Widget]:
        return self.table, self._under, self._summary

    @property
    def row(self) -> Row | None:
        return self.client.board.by_key.get(self.table.key or "")

    @property
    def steady(self) -> bool:
        return super().steady and self.table.steady

    def reread(self) -> None:
        board, self._previews = self.client.board, previews.offered(self.client.store)
        if self._whole_keys == board.one_target:
            self._whole_keys = not self._whole_keys
            self._lines.clear()
        self._list(asked=False)
        self._summary.redraw()

    def tick(self) -> None:
        if self.client.board.live and self._second != int(words.now()):
            self._second = int(words.now())
            self.table.redraw()
            if self.row and self.row.job:
                self._describe()

    def visit(self, row: Row) -> None:
        if row.key not in self.table.keys:
            self._narrow("")
        self.light(self.table)
        self.table.select(row.key)

    def _list(self, *, asked: bool) -> None:
        board = self.client.board
        rows = board.matching(self._filter)
        keys = [row.key for row in rows]
        for row in board.live:
            if row.job and row.flag is not Flag.CHECK and row.key in keys:
                keys.insert(keys.index(row.key), row.key)  # a second line, for what it is doing
        self.table.heading = (
            ("Board", "bold"),
            *((("  /", "muted"), *said(self._filter, "warning")) if self._filter else ()),
        )
        self.table.corner = said(f"{len(rows):,} of {len(board.rows):,}" if self._filter else "", "muted")
        self.table.empty = () if keys else self._advice()
        self._under.display = bool(board.rows) or not board.whole
        self._under.set_class(len(board.rows) <= _FEW and board.whole, "-roomy")
        self.table.show(keys, asked=asked or self._glimpsed)
        self._glimpsed = not board.whole
        self._describe()

    def _advice(self) -> list[Para]:
        if not self.client.board.whole:
            return [para("Reading…", "muted")]
        if self._filter:
            return [para(), para("No row matches.", "bold"), Para(self.hint("back", "clears the filter"))]
        if self.client.board.running and (targets := self.client.board.line.targets):
            return [
                para(),
                Para(said(f"Watching {', '.join(targets)} for open tickets.", "bold")),
                para(),
                Para(self.hint("request", "takes a new request")),
                Para(self.hint("start", "starts another target")),
            ]
        return [
            para(),
            para("Nothing is on the line yet.", "bold"),
            para(),
            Para(self.hint("request", "takes a request, in your words, through a spec and a plan")),
            Para(self.hint("start", "picks a folder of tickets, one ticket or a plan, and starts it")),
            para(),
            para("A ticket is a Markdown file, such as tickets/01-export.md:", "muted"),
            para(),
            *words.prose(
                "# Export orders as CSV\n\n"
                "## What to build\nAn `export` command that writes every order.\n\n"
                "## Acceptance criteria\n- [ ] It writes a header and one line an order\n\n"
                "## Blocked by\nNone",
                lead=(("▎ ", "faint"),),
            ),
        ]

    def _line(self, index: int, room: int) -> Line:
        keys = self.table.keys
        row = self.client.board.by_key[keys[index]]
        if row.job and index and keys[index - 1] == row.key:
            doing = (
                *said(words.worker(row.job), "primary"),
                (" ▸ ", "faint"),
                *said(words.doing(self.client.project, row.job), "muted"),
            )
            return spread(
                ((" " * 8, ""), *doing), (("  ", ""), *words.pace(self.client.project, row.job)), room
            )
        kept = self._lines.get(row.key)
        if not kept or kept[0] is not row or kept[1] != room:
            kept = self._lines[row.key] = row, room, COLUMNS.line(self._cells(row), room)
        return kept[2]

    def _cells(self, row: Row) -> Sequence[Line]:
        tone, card = words.FLAGS[row.flag][0], row.card
        quiet = "muted" if tone == "muted" else ""
        stack = f"{'  ' * (min(row.depth, _DEEPEST) - 1)}└ " if row.depth else ""
        name = said(row.key if self._whole_keys else row.id, "muted")
        return (
            words.flag(row),
            ((stack, "success"), *name, (" ", ""), *said(row.title, "bold" if row.needs_person else quiet)),
            joined(
                [said(card.pr if card.url else "", quiet), said((card.sha or "")[:7], "muted")], (" ", "")
            ),
            said(row.seat, "primary"),
            said(row.says or row.state, tone if row.needs_person or row.flag is Flag.CHECK else quiet),
            said(row.next, "muted"),
            said(row.cost, "muted"),
        )

    def _describe(self) -> None:
        row = self.row
        self._detail.heading = words.titled(row) if row else ()
        self._detail.corner = (
            said(row.reason.code, "error") if row and row.reason and row.flag is Flag.PARK else ()
        )
        self._detail.show(
            detail(self.client, row) if row else (), keep_place=self.table.key == self._described
        )
        self._described = self.table.key
        names = [*["verify"] * bool(row and "verify" in row.accepts), *ROW_KEYS]  # no other row suggests it
        if row and row.unstarted:
            names.insert(0, "start")
        if not self._previews:
            names.remove("preview")
        self._key_pane.show(
            [_Key(self.hint(name), self.actions[name].does) for name in names if not self.why_not(name)],
            keep_place=True,
        )
        if self.upright:
            self.footer.redraw()

    def _summarise(self, room: int) -> Sequence[Line]:
        board = self.client.board
        if not board.whole:
            return [()]
        counts = joined(
            [
                ((part, _COUNT_TONES.get(part.partition(" ")[2], "muted")),)
                for part in board.counts().split(" · ")
            ]
        )
        gauges = joined(
            [((part, "bold" if "$" in part else "muted"),) for part in board.gauges().split(" · ")]
        )
        return (
            [spread(counts, gauges, room)]
            if cells(counts) + cells(gauges) + 2 <= room or not counts
            else [counts, gauges]
        )

    def _narrow(self, text: str | None) -> None:
        self._filter = (text or "").strip()
        self._list(asked=True)

    @action("enter", "open", "Open the row: its live log, plan, draft or evidence", a_row)
    def do_open(self) -> None:
        super().visit(self.chosen)

    @action(
        "/",
        "filter",
        "Show only the rows that hold some words",
        lambda view: None if view.client.board.rows else "the board is empty",
    )
    def do_filter(self) -> None:
        self.light(self.table)
        self.type_in_footer(
            Field(self._filter, "a title, key, flag, seat or state"), self._narrow, self._narrow
        )

    def do_back(self) -> None:
        self.light(self.table)
        self._narrow("")
