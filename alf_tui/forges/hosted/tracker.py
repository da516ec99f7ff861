"""The tracker for a host's issues: a parent, one issue, a milestone or a label."""

import threading
import time
from collections.abc import Collection, Mapping

from alf_tui.errors import Delayed, UsageError
from alf_tui.forges import markup
from alf_tui.forges.files import slug
from alf_tui.forges.hosted.host import NOTE_LABEL, Host, marked
from alf_tui.forges.hosted.issues import Reader
from alf_tui.forges.hosted.pacing import RECHECK, Pace
from alf_tui.forges.tracker import Listing


class IssueTracker:
    hosted = True

    def __init__(self, host: Host, target: str) -> None:
        self.name = slug(host.origin.repo.partition("/")[2])
        self.home = f"{host.origin.host}/{host.origin.repo}".lower()
        self.target = target
        self._host, self._reader = host, Reader(host, target)
        self._pace = Pace(host.poll, host.requests_a_poll)
        self._reading, self._writing = threading.RLock(), threading.Lock()
        self._followed: frozenset[str] = frozenset()
        self._listing = Listing(())
        self._documents: Mapping[str, str] = {}
        self._fault = ""
        self._last: tuple[object, float] | None = None  # the host's stamp and the time; None to read at once

    def follow(self, ids: Collection[str]) -> None:
        with self._reading:
            new = set(ids) - self._followed
            self._followed |= new
            if new - {ticket.id for ticket in self._listing.tickets}:
                self._last = None

    def read(self) -> Listing:
        with self._reading:
            if self._pace.due() or not self._last:
                try:
                    self._poll()
                except Delayed:
                    self._pace.again()
                    raise
                except UsageError as error:  # kept, so that a wrong target is not asked for every second
                    self._fault, self._last = str(error), (None, time.time())
            if self._fault:
                raise UsageError(self._fault)
            return self._listing

    def _poll(self) -> None:
        host, now = self._host, time.time()
        stamp = host.stamp()
        if self._last:
            unchanged = stamp == self._last[0] and now - self._last[1] < RECHECK * host.poll
            if unchanged or not self._pace.affords():
                return
        before = host.wire.spent
        try:
            listing, self._documents = self._reader.read(self._followed)
        finally:
            self._pace.spend(host.wire.spent - before)
        self._last, self._fault = (stamp, now), ""
        if listing != self._listing:
            self._listing = listing

    def documents(self) -> Mapping[str, str]:
        with self._reading:
            if not self._last:
                self.read()
            return self._documents

    def owns(self, path: str) -> bool:
        return False

    def note(self, ticket_id: str | None, text: str | None) -> None:
        if not (ticket_id and ticket_id.isdecimal()):  # nothing is written to another repository
            return
        host = self._host
        with self._writing:
            own = [comment for comment in host.comments(ticket_id) if host.marker(comment) == "note"]
            if text:
                body = marked(f"**alf-tui:** {markup.block(text)}", "note")
                if not own:
                    host.comment(ticket_id, body)
                elif own[0].body.replace("\r\n", "\n") != body:
                    host.wire.write("PATCH", f"{host.path}/issues/comments/{own[0].id}", {"body": body})
            for comment in own[bool(text) :]:
                host.wire.write("DELETE", f"{host.path}/issues/comments/{comment.id}", ok=(404,))
            labels = host.wire.get(f"{host.path}/issues/{ticket_id}")["labels"] or ()
            if bool(text) != any(label["name"].lower() == NOTE_LABEL for label in labels):
                host.label(ticket_id, bool(text))

    def rewrite(self, ticket_id: str, old: str, new: str) -> None:
        path = f"{self._host.path}/issues/{ticket_id}"
        issue = self._host.wire.get(path)
        heading = f"# {issue['title']}\n\n"
        if (heading + (issue["body"] or "")).split() == old.split():
            self._host.wire.write("PATCH", path, {"body": markup.defuse(new.removeprefix(heading))})
        with self._reading:
            self._last = None

    def close(self, ticket_id: str) -> None:
        host = self._host
        path = f"{host.path}/issues/{ticket_id}"
        if not ticket_id.isdecimal() or host.wire.get(path)["state"] == "closed":
            return
        try:
            if host.wire.write("PATCH", path, {"state": "closed"}, ok=(412,)).status == 412:
                raise UsageError(f"Cannot close #{ticket_id} while an issue that it depends on is open.")
        finally:
            with self._reading:
                self._last = None
