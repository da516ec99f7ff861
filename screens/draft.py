"""A draft, to be read before it is merged."""

from collections.abc import Iterable, Sequence
from functools import partial

from textual.widget import Widget

from alf_tui.store import commands, history, notes
from alf_tui.store.history import Finding
from alf_tui.store.notes import DraftNote
from screens import words
from screens.actions import action
from screens.client import Client
from screens.detail import finding_para
from screens.dialog import Choice, Dialog
from screens.proposal import spaced
from screens.proving import Proving
from screens.triage import RunView
from screens.words import count, prose, rendered, said
from seats.text import printable
from widgets import diff
from widgets.canvas import Group
from widgets.field import Field
from widgets.page import Block, Page
from widgets.table import Table
from widgets.text import Line, Para, Rule, cells, joined, para, spread, tail

_UNFINISHED = "There is no draft yet. The files are the run's saved work, against its base."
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


def _has_findings(view: DraftScreen) -> str | None:
    return None if view.findings else "the review found nothing"


def _takes_notes(view: DraftScreen) -> str | None:
    if view.row and view.row.card.url:
        return f"comment on its page, which {view.key('browse')} opens"
    return None if view.row and view.row.card.pr else "it is not a draft of the line's"


def _thread(note: DraftNote, *, placed: bool) -> list[Para]:
    """The person's note, and the replies to it."""
    bar = (("▎ ", "accent"),)
    where = "" if placed else ":".join(str(part) for part in (note.file, note.line) if part)
    head = [
        said("Your note", "accent bold"),
        said(where, "muted"),
        said("no reply yet" * (not note.replies), "muted"),
    ]
    lines = [Para(joined(head), bar, bar), *prose(note.text, lead=bar)]
    for reply in note.replies.values():
        lines += [para("Reply", "primary bold", bar), *prose(reply, lead=bar)]
    return lines


class DraftScreen(Proving, RunView):
    """A draft's body and diff, with findings, notes and replies at their lines; or a parked run's work."""

    DEFAULT_CSS = """
    DraftScreen #files { width: 28%; max-width: 56; }
    DraftScreen.-narrow #files { display: none; }
    """
    TAB = "draft"
    HINTS = ("later", "next_finding", "comment", "copy", "reject", "browse", "back", "earlier", "next")

    def __init__(self, client: Client, key: str) -> None:
        super().__init__(client, key)
        self._page = Page()
        self._list = Table(self._line, self._open, id="files")
        self.panes, self._page.lit = (self._page,), True
        self.findings: Sequence[Finding] = ()
        self._files: Sequence[diff.File] = ()
        self._notes: Sequence[DraftNote] = ()
        self._text: Sequence[Block] = ()  # the open page's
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
        self._notes = notes.of(store, row.card.pr) if row and row.card.pr else ()
        stamp = row and (row.card.sha, row.version, self._notes)
        if stamp == self._stamp and self._list.keys:
            return
        self._stamp = stamp
        if self.unfinished:
            self._show(_UNFINISHED, "")
            host = self.client.host
            host.background(partial(host.factory.saved_work, key), partial(self._show_work, stamp))
        else:
            self._show(history.artefact(store, key, "draft.md"), history.artefact(store, key, "draft.diff"))

    def _show_work(self, stamp: object, patch: str) -> None:
        if stamp == self._stamp:
            self._show(_UNFINISHED, patch)
            self._list.step(1)

    def _show(self, body: str | None, patch: str | None) -> None:
        self._body, self._files = body or "", diff.files(patch or "")
        order = {file.path: place for place, file in enumerate(self._files)}
        self.findings = sorted(
            history.findings(self.client.store, self.run_key),
            key=lambda each: (order.get(each.file or "", -1), each.line or 0),
        )
        self._list.heading = said(count(len(self._files), "file"), "bold")
        self._list.corner = _sizes(
            sum(file.added for file in self._files), sum(file.removed for file in self._files)
        )
        # A file that becomes a link is in a diff twice, so its path alone is no key.
        self._list.show(["", *(f"{file.status} {file.path}" for file in self._files)], asked=True)
        self._open(keep_place=True)

    def _page_of(self, about: Finding | DraftNote) -> int:
        """One about no file of the diff is on the body's page."""
        return next((place for place, file in enumerate(self._files, 1) if file.path == about.file), 0)

    def _open(self, *, keep_place: bool = False) -> None:
        file, row, page = self._file, self.row, self._page
        here = {
            index: each for index, each in enumerate(self.findings) if self._page_of(each) == self._list.index
        }
        found = {index: finding_para(each, placed=True) for index, each in here.items()}
        threads = [note for note in self._notes if self._page_of(note) == self._list.index]
        text: list[Block] = list(rendered(self._body))
        placed: set[int] = set()
        if file:
            at_lines: dict[int, list[Para]] = {}
            for index, each in here.items():
                at_lines.setdefault(each.line or 0, []).append(found[index])
            for note in threads:
                at_lines.setdefault(note.line or 0, []).extend(_thread(note, placed=True))
            text, placed = diff.blocks(file, at_lines, printable)
        loose = {index: finding_para(each) for index, each in here.items() if each.line not in placed}
        if loose:
            text = (
                [*loose.values(), para(), *text]
                if file
                else [*text, para(), Rule("Findings outside the diff"), *loose.values()]
            )
        if unplaced := [_thread(note, placed=False) for note in threads if note.line not in placed]:
            text = spaced(*unplaced, text)
        self._text = text
        indexes = {id(block): index for index, block in (found | loose).items()}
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
        noted = sum(note.file == file.path for note in self._notes)
        right = (
            (" ", ""),
            *joined(
                [said(f"»{noted}" * bool(noted), "accent"), mark, _sizes(file.added, file.removed)], (" ", "")
            ),
        )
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

    @action("m", "leave a note", "At a line, for the Guardian to answer or have fixed", _takes_notes)
    def do_comment(self) -> None:
        row, path, key = self.chosen, self._file.path if self._file else None, f"note {self.run_key}"

        def leave(line: int | None, text: str) -> None:
            commands.leave_note(self.client.store, row, text, path, line)
            del self.client.typed[key]
            self.client.promise("The Guardian has your note.")
            self.reread()

        def write(line: int | None = None, code: Line = ()) -> None:
            where = said(f"{path}:{line}" if line else path or "The whole draft", "bold")
            about = [Para(where), *[Para(code)] * bool(code)]
            self._write("Leave a note", key, about, partial(leave, line))

        if not (lines := diff.new_lines(self._text)):
            write()
            return
        choices = [Choice(said("The whole file"), write)]
        for _, number, text in lines:
            code = ((printable(text[:200]).expandtabs(4), "success" if text[0] == "+" else ""),)
            choices.append(
                Choice(
                    ((f"{number:<{len(str(lines[-1][1]))}} ", "muted"), *code), partial(write, number, code)
                )
            )
        start = next((at for at, line in enumerate(lines, 1) if line[0] >= self._page.top[0]), 0)
        self.ask(Dialog("At which line?", (), choices, Field(hint="its number, or words in it"), start=start))

    @action("n", "next finding", "The next finding, at its line", _has_findings)
    def do_next_finding(self) -> None:
        self._step_finding(1)

    @action("N", "previous finding", "The finding before", _has_findings)
    def do_previous_finding(self) -> None:
        self._step_finding(-1)
