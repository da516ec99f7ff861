"""A draft, to be read before it is merged."""

from collections.abc import Iterable, Sequence

from textual.widget import Widget

from alf_tui.store import history
from alf_tui.store.history import Finding
from screens import words
from screens.actions import action
from screens.client import Client
from screens.detail import finding_para
from screens.triage import RunView
from screens.words import count, rendered, said
from seats.text import printable
from widgets import diff
from widgets.canvas import Group
from widgets.page import Block, Page
from widgets.table import Table
from widgets.text import Line, Para, Rule, cells, joined, para, spread, tail

_STATUS = {
    "added": ("A", "success"),
    "deleted": ("D", "error"),
    "renamed": ("R", "secondary"),
    "changed": ("M", "warning"),
}


def _sizes(added: int, removed: int) -> Line:
    return joined(
        [said(f"+{added}" * bool(added), "success"), said(f"-{removed}" * bool(removed), "error")], (" ", "")
    )


def _has_findings(view: "DraftScreen") -> str | None:
    return None if view.findings else "the review found nothing"


class DraftScreen(RunView):
    """A draft's body, then its diff file by file, with the review's findings at their lines."""

    DEFAULT_CSS = """
    DraftScreen #files { width: 28%; max-width: 56; }
    DraftScreen.-narrow #files { display: none; }
    """
    TAB = "draft"
    HINTS = ("later", "next_finding", "copy", "reject", "browse", "back", "earlier", "next")

    def __init__(self, client: Client, key: str) -> None:
        super().__init__(client, key)
        self._page = Page()
        self._list = Table(self._line, self._open, id="files")
        self.panes, self._page.lit = (self._page,), True
        self.findings: Sequence[Finding] = ()
        self._files: Sequence[diff.File] = ()
        self._body = ""
        self._stamp: object = None
        self._places: dict[int, int] = {}  # where the open page shows each finding, by its index
        self._at: int | None = None  # the finding that was last stepped to

    def body(self) -> Iterable[Widget]:
        yield Group(self._list, self._page, classes="body across")

    @property
    def _file(self) -> diff.File | None:
        return self._files[self._list.index - 1] if self._list.index else None

    def reread(self) -> None:
        store, key, row = self.client.store, self.run_key, self.row
        stamp = row and (row.card.sha, row.version)
        if stamp == self._stamp and self._list.keys:
            return
        self._stamp = stamp
        self._body = history.artefact(store, key, "draft.md") or ""
        self._files = diff.files(history.artefact(store, key, "draft.diff") or "")
        order = {file.path: place for place, file in enumerate(self._files)}
        self.findings = sorted(
            history.findings(store, key), key=lambda each: (order.get(each.file or "", -1), each.line or 0)
        )
        self._list.heading = said(count(len(self._files), "file"), "bold")
        self._list.corner = _sizes(
            sum(file.added for file in self._files), sum(file.removed for file in self._files)
        )
        # A file that becomes a link is in a diff twice, so its path alone is no key.
        self._list.show(["", *(f"{file.status} {file.path}" for file in self._files)], asked=True)
        self._open(keep_place=True)

    def _page_of(self, finding: Finding) -> int:
        """One about no file of the diff is on the body's page."""
        return next((place for place, file in enumerate(self._files, 1) if file.path == finding.file), 0)

    def _open(self, *, keep_place: bool = False) -> None:
        file, row, page = self._file, self.row, self._page
        here = {
            index: each for index, each in enumerate(self.findings) if self._page_of(each) == self._list.index
        }
        notes = {index: finding_para(each, placed=True) for index, each in here.items()}
        text: list[Block] = list(rendered(self._body))
        placed: set[int] = set()
        if file:
            at_lines: dict[int, list[Para]] = {}
            for index, each in here.items():
                at_lines.setdefault(each.line or 0, []).append(notes[index])
            text, placed = diff.blocks(file, at_lines, printable)
        loose = {index: finding_para(each) for index, each in here.items() if each.line not in placed}
        if loose:
            text = (
                [*loose.values(), para(), *text]
                if file
                else [*text, para(), Rule("Findings outside the diff"), *loose.values()]
            )
        indexes = {id(note): index for index, note in (notes | loose).items()}
        self._places = {indexes[id(block)]: place for place, block in enumerate(text) if id(block) in indexes}
        self._at = None
        page.heading = said(file.path, "bold") if file else words.titled(row) if row else ()
        place = (
            f"file {self._list.index}/{len(self._files)}"
            if file
            else f"then {count(len(self._files), 'file')}"
        )
        page.corner = joined([_sizes(file.added, file.removed) if file else (), said(place, "muted")])
        page.footing = (
            joined(
                [said(row.card.branch, "success"), said(row.card.base and f"on {row.card.base}", "muted")],
                (" ", ""),
            )
            if row
            else ()
        )
        page.show(text, keep_place=keep_place)
        self.footer.redraw()

    def _line(self, index: int, room: int) -> Line:
        if not index:
            return (("¶ ", "primary"), ("Body", "bold"))
        file = self._files[index - 1]
        found = [each for each in self.findings if each.file == file.path]
        mark = said(
            f"◆{len(found)}" * bool(found), "muted" if all(each.settled for each in found) else "warning"
        )
        right = ((" ", ""), *joined([mark, _sizes(file.added, file.removed)], (" ", "")))
        path = tail(said(file.path)[0][0], room - cells(right) - 2)
        return spread((_STATUS[file.status], (" ", ""), (path, "")), right, room)

    def _step_finding(self, way: int) -> None:
        if self._at is None:
            pages = [self._page_of(each) for each in self.findings]
            at = sum(page < self._list.index for page in pages) - (way < 0)
        else:
            at = self._at + way
        at %= len(self.findings)
        self._list.select(self._list.keys[self._page_of(self.findings[at])])
        self._at = at
        self._page.reveal(self._places[at])
        self.client.say(f"Finding {at + 1} of {len(self.findings)}", "muted")

    @action(
        "right ]",
        "next file",
        "The next file",
        lambda view: None if view._list.index < len(view._files) else "this is the last file",
    )
    def do_later(self) -> None:
        self._list.step(1)

    @action(
        "left [",
        "previous file",
        "The file before, or the body",
        lambda view: None if view._list.index else "this is the body",
    )
    def do_earlier(self) -> None:
        self._list.step(-1)

    @action("n", "next finding", "The next finding, at its line", _has_findings)
    def do_next_finding(self) -> None:
        self._step_finding(1)

    @action("N", "previous finding", "The finding before", _has_findings)
    def do_previous_finding(self) -> None:
        self._step_finding(-1)
