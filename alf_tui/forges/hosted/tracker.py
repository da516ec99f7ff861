"""The tracker for a host's issues: a parent, one issue, a milestone or a label."""

import threading
from collections.abc import Collection, Mapping

from alf_tui.errors import UsageError
from alf_tui.forges import markup
from alf_tui.forges.files import slug
from alf_tui.forges.hosted.host import Host, login, refiled
from alf_tui.forges.hosted.issues import Reader
from alf_tui.forges.hosted.polled import Polled
from alf_tui.forges.marks import NOTE_LABEL
from alf_tui.forges.tracker import Listing


class IssueTracker:
    hosted = True

    def __init__(self, host: Host, target: str) -> None:
        self.name = slug(host.origin.repo.partition("/")[2])
        self.home = f"{host.origin.host}/{host.origin.repo}".lower()
        self.target = target
        self._host, self._reader = host, Reader(host, target)
        self._reading, self._writing = threading.RLock(), threading.Lock()
        self._followed: frozenset[str] = frozenset()
        self._listing = Polled(host, self._list, Listing(()))
        self._documents: Mapping[str, str] = {}

    def follow(self, ids: Collection[str]) -> None:
        with self._reading:
            new = set(ids) - self._followed
            self._followed |= new
            if new - {ticket.id for ticket in self._listing.value.tickets}:
                self._listing.expire()

    def expire(self) -> None:
        self._listing.expire()

    def read(self) -> Listing:
        with self._reading:
            return self._listing.read()

    def _list(self) -> Listing:
        listing, self._documents = self._reader.read(self._followed)
        return listing

    def documents(self) -> Mapping[str, str]:
        with self._reading:
            if self._listing.expired:
                self.read()
            return self._documents

    def owns(self, path: str) -> bool:
        return False

    def note(self, ticket_id: str | None, text: str | None) -> None:
        if not (ticket_id and ticket_id.isdecimal()):  # nothing is written to another repository
            return
        with self._writing:
            self._host.keep_comment(ticket_id, "note", text and f"**alf-tui:** {markup.block(text)}")
            self._host.label(ticket_id, add=[NOTE_LABEL] if text else [], remove=[NOTE_LABEL])

    def rewrite(self, ticket_id: str, old: str, new: str) -> None:
        host = self._host
        issue = host.wire.get(path := f"{host.path}/issues/{ticket_id}")
        heading, body = f"# {issue['title']}\n\n", issue["body"] or ""
        if (heading + body).split() == old.split():
            filed = host.filed(login(issue["user"]), body)
            new = new.removeprefix(heading)
            host.wire.write("PATCH", path, {"body": refiled(new, filed) if filed else markup.defuse(new)})
        self._listing.expire()

    def close(self, ticket_id: str) -> None:
        host = self._host
        path = f"{host.path}/issues/{ticket_id}"
        if not ticket_id.isdecimal() or host.wire.get(path)["state"] == "closed":
            return
        try:
            if host.wire.write("PATCH", path, {"state": "closed"}, ok=(412,)).status == 412:
                raise UsageError(f"Cannot close #{ticket_id} while an issue that it depends on is open.")
        finally:
            self._listing.expire()
