"""The tracker for tickets kept as Markdown: a folder of them, one file in such a folder, or a plan."""

import os
import re
import threading
import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path

from alf_tui.errors import UsageError
from alf_tui.forges.textfile import TextFile
from alf_tui.forges.tracker import Listing, Plan, Tracker
from alf_tui.gates.readiness import assess
from alf_tui.tickets.blockers import NUMBER, id_order, ticket_id
from alf_tui.tickets.notes import join_notes, line_starts, new_note, split_notes, without_notes
from alf_tui.tickets.parse import Parsed, parse_ticket
from alf_tui.tickets.plan import ParsedPlan, parse_plan
from alf_tui.tickets.status import set_status
from seats.text import printable

MAX_TICKET_MB = 2
MAX_PLAN_MB = 10
MAX_TICKETS = 20_000
MAX_DOCUMENT = 100_000  # characters
MAX_DOCUMENTS = 6

_GENERIC = {"issues", "tickets", "tasks"}
_TICKET_FILE = re.compile(rf"\s*({NUMBER})(.*)\.(?:md|markdown)\s*", re.I | re.S)
_BACKUP = re.compile(r"(?:\.(?:bak|orig|old|tmp)|~|_(?:BACKUP|BASE|LOCAL|REMOTE)_\d+)$")
_DOCUMENT = re.compile(r"(?:.*[-_. ])?(?:spec|specification|prd|decisions|design|context|plan)\.md", re.I)
_HINT = 'A ticket is a file named like 01-first-step.md, and a plan has headings like "## Task 1: Title".'


def open_files(target: Path) -> Tracker:
    path = Path(os.path.abspath(target))
    try:
        path.stat()
    except FileNotFoundError, NotADirectoryError, ValueError:
        raise UsageError(f"There is no {target}. Name a ticket folder, a ticket file or a plan.") from None
    except OSError as error:
        raise UsageError(f"Cannot read {target}: {error.strerror}.") from None
    tracker: Tracker
    if path.is_dir():
        tracker = _Folder(path.resolve())
    else:
        path = path.parent.resolve() / path.name
        tracker = _PlanFile(path)
        if _number(path.name) and not tracker.is_plan():
            tracker = _Folder(path.parent, only=path.name)
    tracker.read()
    return tracker


class TicketFile:
    def __init__(self, path: str, name: re.Match[str]) -> None:
        self.id = ticket_id(name[1])
        self.order = (id_order(self.id), path)
        self.file = TextFile(path, MAX_TICKET_MB)
        words = " ".join(re.split(r"[-_\s]+", printable(unicodedata.normalize("NFC", name[2])))).strip(" .")
        self._title = words[:1].upper() + words[1:] or f"Ticket {self.id}"
        self._seen: tuple[str, str] | None = None

    def parsed(self) -> Parsed:
        """As of the file's last refresh; the same object until it says something else."""
        if self._seen != (seen := (self.file.text, self.file.fault)):
            if self.file.fault:
                parsed = Parsed(self.id, self._title, self.file.path, unreadable=self.file.fault)
            else:
                parsed = self.parse(self.file.text)
            if self._seen is None or parsed != self._parsed:
                self._parsed: Parsed = parsed
            self._seen = seen
        return self._parsed

    def note(self, message: str | None) -> str:
        text = without_notes(self.file.text)
        place = line_starts(text)[self.parsed().top]
        return join_notes(text, [new_note(text, place, message)] if message else [])

    def close(self) -> str:
        if self.parsed().done:
            return self.file.text
        closed = set_status(*split_notes(self.file.text), self.parsed(), "done")
        _check_closed(self.parsed(), self.parse(closed))
        return closed

    def parse(self, text: str) -> Parsed:
        return parse_ticket(text, self.id, self.file.path, default_title=self._title)


def ticket_files(folder: str, known: dict[str, TicketFile]) -> dict[str, TicketFile]:
    """By name, in their order. Those that are `known` keep what they have read."""
    try:
        with os.scandir(folder) as entries:
            found = (e.name for e in entries if (e.name in known or _number(e.name)) and not _is_folder(e))
            names = set(islice(found, MAX_TICKETS + 1))
    except OSError as error:
        raise UsageError(f"Cannot read the ticket folder {folder}: {error.strerror}.") from error
    _check_count(len(names), folder)
    if names == known.keys():
        return known
    files = {
        name: known.get(name) or TicketFile(os.path.join(folder, name), number)
        for name in names
        if (number := _number(name))
    }
    return dict(sorted(files.items(), key=lambda item: item[1].order))


def _is_folder(entry: os.DirEntry[str]) -> bool:
    """A link that leads nowhere is one unreadable ticket, and no fault of the folder's."""
    return os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()


def folder_slug(folder: Path) -> str:
    return slug((folder.parent if folder.name.lower() in _GENERIC else folder).name)


class _Files:
    hosted = False

    def expire(self) -> None:
        """Every read looks at the files."""

    def follow(self, ids: Collection[str]) -> None:
        """Every ticket of the folder or plan is in the listing already."""


class _Folder(_Files):
    def __init__(self, folder: Path, only: str | None = None) -> None:
        self._folders = [folder, folder.parent] if folder.name.lower() in _GENERIC else [folder]
        self.name = folder_slug(folder)
        self.home = str(folder)
        self.target = str(folder / only) if only else self.home
        self._only = only
        self._lock = threading.RLock()
        self._files: dict[str, TicketFile] = {}
        self._parsed: list[Parsed] = []
        self._listing = Listing(())

    def read(self) -> Listing:
        with self._lock:
            self._list()
            for ticket in self._files.values():
                ticket.file.refresh()
            parsed = [ticket.parsed() for ticket in self._files.values()]
            if parsed != self._parsed:
                tickets = assess(parsed)
                self._parsed = parsed
                self._listing = Listing(
                    tuple(t for t in tickets if not self._only or t.source == self.target),
                    tuple(t for t in tickets if self._only and t.source != self.target),
                )
            return self._listing

    def _list(self) -> None:
        files = ticket_files(self.home, self._files)
        if self._only and self._only not in files:
            raise UsageError(f"The ticket {self.target} is gone. Put it back, or name another target.")
        if not files:
            raise UsageError(f"There are no tickets in {self.home}. {_suggestion(Path(self.home))}")
        self._files = files

    def documents(self) -> Mapping[str, str]:
        paths = (path for folder in self._folders for path in _children(folder, _DOCUMENT.fullmatch))
        return _documents((path for path in paths if not _number(path.name)), {})

    def owns(self, path: str) -> bool:
        folder, name = os.path.split(path)
        return bool(_number(name)) and os.path.realpath(folder) == self.home

    def note(self, ticket_id: str | None, text: str | None) -> None:
        with self._lock:
            for ticket in self._holders(ticket_id):
                ticket.file.edit(partial(ticket.note, text))

    def rewrite(self, ticket_id: str, old: str, new: str) -> None:
        with self._lock:
            for ticket in self._holders(ticket_id):
                ticket.file.rewrite(old, new)

    def close(self, ticket_id: str) -> None:
        with self._lock:
            holders = self._holders(ticket_id)
            _check_single(len(holders), ticket_id, self.home)
            for ticket in holders:
                ticket.file.edit(ticket.close)

    def _holders(self, ticket_id: str | None) -> list[TicketFile]:
        self._list()
        return [ticket for ticket in self._files.values() if ticket.id == ticket_id]


class _PlanFile(_Files):
    def __init__(self, path: Path) -> None:
        self.name = slug(path.stem)
        self.home = self.target = str(path)
        self._lock = threading.RLock()
        self._file = TextFile(self.target, MAX_PLAN_MB)
        self._seen = self._bare = ""
        self._plan = parse_plan("")
        self._listed: ParsedPlan | None = None
        self._listing = Listing(())

    def is_plan(self) -> bool:
        """For a file named like a ticket, as `2026-03-02-export.md` is: do its tasks have the blockers?"""
        self._file.refresh()
        plan = self._parsed()
        tasks = sum(bool(task.ticket.statements) for task in plan.tasks)
        # A ticket's own title may read like a task's heading, and then nothing stands above it.
        return not plan.frame.statements and tasks > (0 if plan.frame.title else 1)

    def _parsed(self) -> ParsedPlan:
        if self._file.text != self._seen:
            bare = without_notes(self._file.text)
            if bare != self._bare:
                _check_count(len(re.findall(r"(?i)# task \S*\d", bare)), self.target)
                self._plan = parse_plan(bare, self.target)
            self._seen, self._bare = self._file.text, bare
        return self._plan

    def read(self) -> Listing:
        with self._lock:
            self._file.refresh()
            if self._file.fault:
                raise UsageError(f"Cannot read the plan {self.target}. {self._file.fault}")
            plan = self._parsed()
            if plan.fault:
                raise UsageError(f"In {self.target}, {plan.fault}")
            if not plan.tasks:
                raise UsageError(f"{self.target} is neither a ticket nor a plan. {_HINT}")
            _check_count(len(plan.tasks), self.target)
            if plan is not self._listed:
                whole = Plan(plan.frame.title or Path(self.target).stem, self.target, plan.text, plan.essence)
                self._listing = Listing(tuple(assess([task.ticket for task in plan.tasks])), plan=whole)
                self._listed = plan
            return self._listing

    def documents(self) -> Mapping[str, str]:
        path = Path(self.target)
        with self._lock:
            self.read()
            own = {path.name: bounded(self._plan.frame.text)} if self._plan.frame.text.strip() else {}
        folders = [path.parent, path.parent.parent] if path.parent.name.lower() in _GENERIC else [path.parent]
        # Another plan in the same folder is other work.
        others = (p for folder in folders for p in _children(folder) if not p.stem.lower().endswith("plan"))
        return _documents((p for p in others if p != path and _is_about(p, path)), own)

    def owns(self, path: str) -> bool:
        return os.path.realpath(path) == os.path.realpath(self.target)

    def note(self, ticket_id: str | None, text: str | None) -> None:
        with self._lock:
            self._file.edit(lambda: self._noted(ticket_id, text))

    def _noted(self, ticket_id: str | None, message: str | None) -> str:
        plan = self._parsed()
        text, notes = split_notes(self._file.text)
        starts = line_starts(text)
        # A note right above a task's heading is the previous section's, since a task's own is below it.
        places = [starts[task.start] for task in plan.tasks]

        def owner(place: int) -> str | None:
            n = bisect_left(places, place) - 1
            return plan.tasks[n].ticket.id if n >= 0 else None

        notes = [note for note in notes if owner(note[0]) != ticket_id]
        tickets = [t.ticket for t in plan.tasks if t.ticket.id == ticket_id] if ticket_id else [plan.frame]
        if message:
            notes += [new_note(text, starts[ticket.top], message) for ticket in tickets]
        return join_notes(text, notes)

    def rewrite(self, ticket_id: str, old: str, new: str) -> None:
        with self._lock:
            self._file.rewrite(old, new)

    def close(self, ticket_id: str) -> None:
        with self._lock:
            self._file.edit(lambda: self._closed(ticket_id))

    def _closed(self, ticket_id: str) -> str:
        holders = [task.ticket for task in self._parsed().tasks if task.ticket.id == ticket_id]
        _check_single(len(holders), ticket_id, self.target)
        if not holders or holders[0].done:
            return self._file.text
        closed = set_status(*split_notes(self._file.text), holders[0], "done")
        plan = parse_plan(closed, self.target)
        _check_closed(
            holders[0], next((t.ticket for t in plan.tasks if t.ticket.id == ticket_id), holders[0])
        )
        self._plan, self._seen, self._bare = plan, closed, without_notes(closed)
        return closed


def _number(name: str) -> re.Match[str] | None:
    found = _TICKET_FILE.fullmatch(name)
    return found if found and not _BACKUP.search(found[2]) else None


def _check_count(count: int, where: str) -> None:
    if count > MAX_TICKETS:
        raise UsageError(f"{where} holds more than {MAX_TICKETS:,} tickets. Split it into smaller targets.")


def _check_single(count: int, ticket_id: str, where: str) -> None:
    if count > 1:
        raise UsageError(f"Cannot mark {ticket_id} done: {count} tickets in {where} have that number.")


def _check_closed(before: Parsed, after: Parsed) -> None:
    if not after.done or after.essence != before.essence:
        raise UsageError(f'Cannot mark {before.id} done in {before.source}. Give it a line "Status: done".')


def slug(name: str) -> str:
    """Safe as one component of a git ref."""
    return (
        "-".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", name).lower()))[:48].strip("-")
        or "tickets"
    )


def _children(folder: Path, wanted: Callable[[str], object] = bool) -> list[Path]:
    try:
        return [folder / name for name in sorted(filter(wanted, os.listdir(folder)))]
    except OSError:
        return []


def _suggestion(folder: Path) -> str:
    """The nearest target below a folder that has no tickets itself."""
    queue = [folder]
    for current in islice(queue, 200):
        children = [p for p in _children(current) if p.name not in (".git", ".venv", "node_modules")]
        if any(_number(path.name) and os.path.isfile(path) for path in children):
            return f"Did you mean {current}?"
        if plan := next((path for path in children if path.name.lower() == "plan.md"), None):
            return f"Did you mean {plan}?"
        queue += filter(os.path.isdir, children)
    return _HINT


def _is_about(document: Path, plan: Path) -> bool:
    """`spec.md` is about any plan beside it, and `export-spec.md` only about one named for the export."""
    return set(slug(document.stem).split("-")[:-1]) <= set(slug(plan.stem).split("-"))


def _documents(paths: Iterable[Path], found: dict[str, str]) -> dict[str, str]:
    for path in paths:
        if len(found) < MAX_DOCUMENTS and _DOCUMENT.fullmatch(path.name) and not path.name.startswith("."):
            with suppress(OSError):
                if path.is_file():
                    with path.open(encoding="utf-8-sig", errors="replace") as file:
                        name = f"../{path.name}" if path.name in found else path.name
                        found[name] = bounded(file.read(MAX_DOCUMENT + 1))
    return found


def bounded(text: str) -> str:
    return (
        text
        if len(text) <= MAX_DOCUMENT
        else text[:MAX_DOCUMENT] + "\n\n[The rest is left out for length.]\n"
    )
