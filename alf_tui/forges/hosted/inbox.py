"""The inbox as a host's issues."""

import threading
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property
from urllib.parse import quote

from filelock import FileLock

from alf_tui.errors import UsageError
from alf_tui.forges.hosted import trust
from alf_tui.forges.hosted.host import Host, Issue, login, moment, refiled
from alf_tui.forges.hosted.issues import Reader
from alf_tui.forges.hosted.polled import Polled
from alf_tui.forges.hosted.tracker import IssueTracker
from alf_tui.forges.inbox import Entry, filed_as
from alf_tui.forges.markup import defuse, digest
from alf_tui.forges.names import Names
from alf_tui.store.database import Store
from alf_tui.store.facts import Facts
from seats.text import one_line

_OVERLAP = 300  # seconds, since a list may lag behind what was written


class IssueInbox:
    def __init__(self, store: Store, host: Host) -> None:
        self._store, self._host = store, host
        self._reader, self._parsing = Reader(host, ""), threading.Lock()
        self._entries: Polled[Sequence[Entry]] = Polled(host, self._list, ())
        self._writing = FileLock(store.project.state / "inbox.lock")  # against threads and processes
        # The issue for each key, and under "" the time up to which that is known. It only saves requests.
        self._filed = Facts(store, f"filed on {host.origin.host}/{host.origin.repo}")

    def entries(self) -> Sequence[Entry]:
        return self._entries.read()

    def _list(self) -> Sequence[Entry]:
        return tuple(map(self._entry, sorted(self._host.open_issues(), key=lambda issue: int(issue.id))))

    def get(self, ticket_id: str) -> Entry | None:
        issue = self._issue(ticket_id)
        return self._entry(issue) if issue else None

    def find(self, key: str) -> Entry | None:
        name = filed_as(key)
        if (known := self._filed.get(name)) and (entry := self.get(known)):
            return entry
        self._catch_up()
        return self.get(number) if (number := self._filed.get(name)) not in (None, known) else None

    def _catch_up(self) -> None:
        host, until = self._host, self._filed.get("")
        me = quote(host.me())
        path = f"{host.path}/issues?state=all&creator={me}&created_by={me}"  # each host knows one of the two
        if until:
            path += datetime.fromtimestamp(until - _OVERLAP, UTC).strftime("&since=%Y-%m-%dT%H:%M:%SZ")
        found = host.wire.pages(path)
        for issue in found:
            name = host.filed(login(issue["user"]), issue["body"] or "")
            if name and not issue.get("pull_request"):
                self._filed.set(name, str(issue["number"]))
        self._filed.set("", max((moment(issue["updated_at"]) for issue in found), default=until))

    def file(self, title: str, body: str, labels: Collection[str], *, key: str) -> Entry:
        host = self._host
        with self._writing:
            if found := self.find(key):
                return found
            fields = {
                "title": defuse(one_line(title)),
                "body": refiled(body, filed_as(key)),
                "labels": host.labels_named(labels),
            }
            with self._changing():
                number = str(host.wire.write("POST", f"{host.path}/issues", fields).json()["number"])
            self._filed.set(filed_as(key), number)
        return self._entry(self._held(number))

    def rewrite(self, ticket_id: str, body: str) -> None:
        host = self._host
        with self._changing():
            issue = self._held(ticket_id)
            trusted, body = trust.is_trusted(host, issue), refiled(body, host.filed(issue.author, issue.body))
            if body != issue.body:
                host.wire.write("PATCH", f"{host.path}/issues/{ticket_id}", {"body": body})
            if trusted and not host.trusts(issue.author):
                trust.vouch(host, replace(issue, body=body))

    def comment(self, ticket_id: str, text: str, *, key: str) -> None:
        with self._writing:
            # First, since on Gitea a comment hides that a person's label was the last change.
            trust.is_trusted(self._host, self._held(ticket_id))
            self._host.keep_comment(ticket_id, f"comment/{digest(key)}", text)

    def label(self, ticket_id: str, add: Collection[str] = (), remove: Collection[str] = ()) -> None:
        with self._changing():
            trust.label(self._host, self._held(ticket_id), add, remove)

    def reopen(self, ticket_id: str) -> None:
        with self._changing():
            if self._held(ticket_id).state != "open":
                self._host.wire.write("PATCH", f"{self._host.path}/issues/{ticket_id}", {"state": "open"})

    @contextmanager
    def _changing(self) -> Iterator[None]:
        """A write that raises may have landed all the same."""
        with self._writing:
            try:
                yield
            finally:
                self._entries.expire()

    def _issue(self, ticket_id: str) -> Issue | None:
        issue = self._host.issues([ticket_id]).get(ticket_id) if ticket_id.isdecimal() else None
        return None if not issue or issue.is_pull else issue

    def _held(self, ticket_id: str) -> Issue:
        if not (issue := self._issue(ticket_id)):
            raise UsageError(f"{self._host.origin.repo} has no issue #{ticket_id}.")
        return issue

    @cached_property
    def _name(self) -> str:
        tracker = IssueTracker(self._host, "")
        return Names(self._store).claim(tracker.name, tracker.home, tracker.target)

    def _entry(self, issue: Issue) -> Entry:
        with self._parsing:
            parsed = self._reader.parse(issue)
        return Entry(
            issue.id,
            f"{self._name}/{issue.id}",
            f"#{issue.id}",
            parsed.title,
            parsed.text,
            trust.trusted_labels(self._host, issue),
            issue.state == "open",
            self._host.filed(issue.author, issue.body),
        )
