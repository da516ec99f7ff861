"""The inbox as a folder of Markdown tickets, which people write in too."""

import re
import threading
from collections.abc import Callable, Collection, Sequence

from filelock import FileLock

from alf_tui.errors import UsageError
from alf_tui.forges.files import TicketFile, folder_slug, slug, ticket_files
from alf_tui.forges.inbox import Entry, filed_as
from alf_tui.forges.markup import digest, without_markers
from alf_tui.forges.names import Names, titles_of
from alf_tui.store.database import Store
from alf_tui.store.facts import Facts
from alf_tui.tickets import notes
from alf_tui.tickets.labels import set_labels
from alf_tui.tickets.markdown import LINE_END, scan
from alf_tui.tickets.parse import Parsed, parse_ticket, title_heading
from alf_tui.tickets.status import set_status
from seats import files
from seats.files import there
from seats.text import one_line, printable

FOLDER = ".scratch/intake/issues"
_FILED = re.compile(r"^<!-- alf:filed/(\S+) -->", re.M)


class FolderInbox:
    def __init__(self, store: Store, folder: str) -> None:
        self._store, self._folder = store, (store.project.checkout / folder).resolve()
        self._lock = threading.RLock()
        self._writing = FileLock(store.project.state / "inbox.lock")  # against other processes
        self._files: dict[str, TicketFile] = {}
        self._name = ""
        self._parsed: list[Parsed] = []
        self._entries: Sequence[Entry] = ()

    def entries(self) -> Sequence[Entry]:
        with self._lock:
            parsed = [ticket.parsed() for ticket in self._read().values()]
            if parsed != self._parsed:
                found = tuple(self._entry(each) for each in parsed if not (each.done or each.unreadable))
                self._parsed, self._entries = parsed, self._entries if found == self._entries else found
            return self._entries

    def get(self, ticket_id: str) -> Entry | None:
        with self._lock:
            ticket = self._ticket(ticket_id)
            return self._entry(ticket.parsed()) if ticket else None

    def find(self, key: str) -> Entry | None:
        with self._lock:
            name = filed_as(key)
            holders = (each.parsed() for each in self._read().values() if name in each.file.text)
            return next((self._entry(each) for each in holders if _filed(each.text) == name), None)

    def file(self, title: str, body: str, labels: Collection[str], *, key: str) -> Entry:
        with self._lock, self._writing:
            if found := self.find(key):
                return found
            # A deleted ticket's number is not given again: its run is still on the board.
            last, place = Facts(self._store, "last filed"), str(self._folder)
            taken = (int(each.id) for each in self._files.values() if each.id.isdecimal())
            number = max([last.get(place) or 0, *taken]) + 1
            path = self._folder / f"{number:02}-{slug(title)}.md"
            text = _written(_heading(title), body, labels, filed_as(key))
            try:
                files.write(path, text)
            except OSError as error:
                raise UsageError(f"Cannot write to {self._folder}: {error.strerror}.") from error
            last.set(place, number)
            return self._entry(self._held(str(number)).parsed())

    def rewrite(self, ticket_id: str, body: str) -> None:
        def change(ticket: TicketFile) -> str:
            old, (text, own) = ticket.parsed(), notes.split_notes(ticket.file.text)
            rows = LINE_END.split(notes.blank_comments(text))
            head = "\n".join(rows[: old.top])
            new = _written(head, body, old.traits.labels, _filed(old.text))
            theirs = "\n".join(rows[number] for number in old.comment_lines).strip()
            for kept in [*([theirs] if theirs not in new else []), *notes.comments(text)]:
                new += f"\n{kept.rstrip()}\n"
            ending = LINE_END.search(text)
            new = LINE_END.sub(ending[0] if ending else "\n", new)
            top = notes.line_starts(new)[old.top]
            own = [(top, note) for _, note in own if note.endswith(("\r", "\n"))]
            if old.done:
                return set_status(new, own, ticket.parse(new), "done")
            return notes.join_notes(new, own)

        self._edit(ticket_id, change)

    def comment(self, ticket_id: str, text: str, *, key: str) -> None:
        self._edit(ticket_id, lambda ticket: notes.with_comment(ticket.file.text, digest(key), text))

    def label(self, ticket_id: str, add: Collection[str] = (), remove: Collection[str] = ()) -> None:
        def change(ticket: TicketFile) -> str:
            old, gone = ticket.parsed(), {label.casefold() for label in remove}
            wanted = [*(label for label in old.traits.labels if label not in gone), *add]
            text = set_labels(*notes.split_notes(ticket.file.text), old, wanted)
            new = ticket.parse(text)
            if new.essence != old.essence or set(new.traits.labels) != {each.casefold() for each in wanted}:
                raise UsageError(
                    f'Cannot change the labels of {old.source}. Put them on one line, as "Labels: one, two".'
                )
            return text

        self._edit(ticket_id, change)

    def reopen(self, ticket_id: str) -> None:
        def change(ticket: TicketFile) -> str:
            if not (old := ticket.parsed()).done:
                return ticket.file.text
            text = set_status(*notes.split_notes(ticket.file.text), old, "open")
            if ticket.parse(text).done:
                raise UsageError(f'Cannot reopen {old.source}. Give it a line "Status: open".')
            return text

        self._edit(ticket_id, change)

    def _edit(self, ticket_id: str, change: Callable[[TicketFile], str]) -> None:
        with self._lock, self._writing:
            ticket = self._held(ticket_id)
            if ticket.file.fault:
                raise UsageError(f"Cannot write to {ticket.file.path}. {ticket.file.fault}")
            ticket.file.edit(lambda: change(ticket))

    def _list(self) -> Collection[TicketFile]:
        self._files = ticket_files(str(self._folder), self._files) if there(self._folder) else {}
        return self._files.values()

    def _read(self) -> dict[str, TicketFile]:
        """By id. Of two with one number the first stands for both, and the gate will refuse it."""
        found: dict[str, TicketFile] = {}
        for ticket in self._list():
            found.setdefault(ticket.id, ticket).file.refresh()
        return found

    def _ticket(self, ticket_id: str) -> TicketFile | None:
        if ticket := next((each for each in self._list() if each.id == ticket_id), None):
            ticket.file.refresh()
        return ticket

    def _held(self, ticket_id: str) -> TicketFile:
        if not (ticket := self._ticket(ticket_id)):
            raise UsageError(f"There is no ticket {ticket_id} in {self._folder}.")
        return ticket

    def _entry(self, ticket: Parsed) -> Entry:
        if not self._name:
            home = str(self._folder)
            titles = titles_of(each.parsed() for each in self._read().values())
            self._name = Names(self._store).claim(folder_slug(self._folder), home, home, titles)
        return Entry(
            ticket.id,
            f"{self._name}/{ticket.id}",
            ticket.source,
            ticket.title,
            ticket.text,
            frozenset(ticket.traits.labels),
            not ticket.done,
            _filed(ticket.text),
        )


def _filed(text: str) -> str:
    return found[1] if (found := _FILED.search(text)) else ""


def _heading(title: str) -> str:
    """One that is a title and no more, though it be "Blocked by: none" or open an HTML comment."""
    line = one_line(title).replace("<", "\\<").replace("!-", "! -").replace("![", "!\\[")
    if not title_heading(scan(f"# {line}")):
        line = "On " + re.sub(r"[(（/]|\s[-–—]\s", ", ", line)
    return f"# {line}"


def _written(head: str, body: str, labels: Collection[str], filed: str) -> str:
    """With those labels and no others, whatever the body says."""
    body = without_markers(printable(_FILED.sub("", body))).strip()
    text = "\n\n".join(filter(None, [head, filed and f"<!-- alf:filed/{filed} -->", body])) + "\n"
    return set_labels(*notes.split_notes(text), parse_ticket(text, ""), labels)
