"""Drafts as pull requests. No write takes an idempotency key, so each one looks first."""

import re
import threading
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from alf_tui.errors import Delayed, UsageError
from alf_tui.forges.forge import CiCheck, Listed, Opened, Proposal, Pull, Seen, Thread
from alf_tui.forges.hosted import threads
from alf_tui.forges.hosted.host import Host, PullState, login, marked, unmarked
from alf_tui.forges.hosted.pacing import RECHECK, Pace
from alf_tui.forges.hosted.polled import Polled
from alf_tui.forges.hosted.remote import Remote
from alf_tui.forges.markup import defuse, digest, inline
from alf_tui.project import CONFIG
from seats.git import GitError
from seats.repository import Repository
from seats.text import one_line, printable

_LOG_END = 20_000  # characters
_LOG_NOISE = re.compile(r"^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z |(?:\x1b|\^\[)\[[\d;]*[A-Za-z]", re.M)
_STARTING = 5  # polls in which CI may yet start on a new head


@dataclass
class _Read:
    pull: PullState
    seen: Seen
    stamp: object  # the host's, from before it was read
    at: float
    head_since: float


class HostedForge:
    """A draft's id is its number."""

    hosted = True

    def __init__(self, host: Host, repository: Repository, trunk: str) -> None:
        self.host, self.name = host, host.name
        self.remote = Remote(repository, trunk, host.credential_helper, host.poll)
        self._pace = Pace(host.poll, host.requests_a_poll)
        self._pulls: Polled[Sequence[Listed]] = Polled(host, self._list, ())
        self._reads: dict[str, _Read] = {}
        self._polled: dict[str, float] = {}
        self._refused: tuple[float, str] = 0, ""
        self._looking, self._writing = threading.RLock(), threading.RLock()

    def access(self) -> str:
        """Try the sign-in and git, and write nothing."""
        host = self.host
        if not host.wire.get(host.path)["permissions"]["push"]:
            raise UsageError(f"{host.me()} may not push to {host.origin.repo}. Ask for write access.")
        self.heads([])
        return f"{host.title}: {host.me()} may push to {host.origin.site}/{host.origin.repo}"

    def heads(self, branches: Sequence[str]) -> dict[str, str]:
        return self.remote.heads(branches)

    def place(self, branch: str, sha: str, expect: str | None) -> None:
        self.host.wire.before_write()
        with self._changing(branch):
            try:
                self.remote.push(branch, sha, expect)
            except GitError:
                if self.heads([branch]).get(branch) != sha:
                    raise

    def open(self, proposal: Proposal) -> Opened:
        host, branch = self.host, proposal.branch
        # Gitea would close the issue on a merge into any branch.
        link = "Closes" if proposal.base == proposal.trunk else "Ticket:"
        body = (f"{link} #{proposal.issue}\n\n" if proposal.issue else "") + marked(proposal.body, "draft")
        with self._writing, self._changing(branch):
            found = self._open_from(branch)
            number = str((found or self._create(proposal, body))["number"])
            path = f"{host.path}/pulls/{number}"
            base = found["base"]["ref"] if found and proposal.was_on == proposal.base else proposal.base
            if found:
                now = {"base": found["base"]["ref"], "body": (found["body"] or "").replace("\r\n", "\n")}
                # What the person has written below the line's text stays.
                wanted = {"base": base, "body": body + "".join(now["body"].split(marked("", "draft"), 1)[1:])}
                if changes := {name: value for name, value in wanted.items() if value != now[name]}:
                    host.wire.write("PATCH", path, changes)
            pull = host.wire.get(path)
            prefixed = host.draft_prefix and pull["title"].startswith(host.draft_prefix)
            if not pull.get("draft") and (prefixed or not found):
                host.wire.write("PATCH", path, {"state": "closed"})
                raise self._no_drafts(f"{pull['html_url']} came back as ready, and was closed at once")
            head = self.heads([branch]).get(branch)  # the pull request's own may lag behind a push
            if (pull["state"], pull["base"]["ref"], head) != ("open", base, proposal.sha):
                raise UsageError(f"The draft {pull['html_url']} does not read back as it was published")
        return Opened(number, pull["html_url"], pull["html_url"])

    def _open_from(self, branch: str) -> Any:
        for pull in self.host.open_pulls(branch):
            if _own_branch(pull) == branch:
                if login(pull["user"]) != self.host.me():
                    raise UsageError(
                        f"{pull['html_url']} is somebody else's, from {branch}\nClose it, then unpark."
                    )
                return pull
        return None

    def _create(self, proposal: Proposal, body: str) -> Any:
        host = self.host
        title = host.draft_prefix + defuse(one_line(proposal.title))
        fields = {"title": title, "head": proposal.branch, "base": proposal.base, "body": body, "draft": True}
        answer = host.wire.write("POST", f"{host.path}/pulls", fields, ok=(409, 422))
        if answer.status < 300 and (made := answer.json()):
            return made
        if answer.status < 300 or "already exists" in answer.message():
            raise Delayed(f"{host.title} does not list the new draft yet", time.time() + min(host.poll, 5))
        if "draft pull requests" in answer.message().lower():
            raise self._no_drafts(answer.message())
        raise host.wire.refusal(f"a draft of {proposal.branch}", answer)

    def _no_drafts(self, why: str) -> UsageError:
        return UsageError(
            f"{self.host.origin.repo} cannot have draft pull requests, and the line opens no ready one\n"
            f"{why}\nAllow drafts there, or set `forge: local` in {CONFIG}. Then unpark."
        )

    def look(self, ids: Sequence[str], *, fresh: bool = False) -> dict[str, Seen]:
        with self._looking:
            now = time.time()
            due = [
                id
                for id in ids
                if fresh or id not in self._reads or abs(now - self._polled[id]) >= self.host.poll
            ]
            if due and not fresh and now < self._refused[0]:
                raise UsageError(self._refused[1])
            if due:
                try:
                    self._poll(ids, fresh)
                except UsageError as error:
                    self._refused = now + self.host.poll, str(error)
                    raise
                self._polled |= dict.fromkeys(ids, now)
            return {id: self._reads[id].seen for id in ids}

    def _poll(self, ids: Sequence[str], fresh: bool) -> None:
        host, reads = self.host, self._reads
        stamp = None if fresh else host.stamp()
        known = [] if fresh else [id for id in ids if id in reads]
        heads = self.heads([reads[id].pull.branch for id in known]) if known else {}
        moved = {id for id in known if heads.get(reads[id].pull.branch) != reads[id].seen.head}
        stale = {id for id in known if self._is_stale(reads[id], stamp)} if self._pace.affords() else set()
        if not (wanted := [id for id in ids if id not in known or id in moved or id in stale]):
            return
        before = host.wire.spent
        self._read(wanted, stamp)
        # One that is merged and deleted between the two questions must not pass for abandoned.
        if odd := [id for id in wanted if reads[id].seen.state == "open" and not reads[id].seen.head]:
            self._read(odd, stamp)
        if stale:
            self._pace.spend(host.wire.spent - before)

    def _is_stale(self, read: _Read, stamp: object) -> bool:
        now, poll, ci = time.time(), self.host.poll, read.seen.ci or ()
        running = any(check.state == "pending" for check in ci) or now - read.head_since < _STARTING * poll
        return (
            read.stamp != stamp or now - read.at > RECHECK * poll or (running and read.seen.state == "open")
        )

    def _read(self, ids: Sequence[str], stamp: object) -> None:
        host, now = self.host, time.time()
        found = host.pulls([id for id in ids if id.isdecimal()])
        # After their states, so that the trunk holds whatever was seen as merged.
        heads = self.heads([pull.branch for pull in found.values()])
        for id in ids:
            pull = found.get(id) or PullState("closed", "", "", "")
            head, last = heads.get(pull.branch), self._reads.get(id)
            seen = Seen(
                pull.state,
                head,
                pull.base or None,
                pull.hold,
                tuple(threads.owed(host, pull.talks)),
                tuple(check.seen for check in pull.checks) if head == pull.head else (),
                threads.voices(host, pull.talks),
            )
            since = last.head_since if last and last.seen.head == head else now
            self._reads[id] = _Read(pull, seen, stamp, now, since)

    @contextmanager
    def _changing(self, name: str) -> Iterator[None]:
        """Around a write to a draft, by id or branch. One that raises may have landed all the same."""
        try:
            yield
        finally:
            with self._looking:
                self._reads = {id: r for id, r in self._reads.items() if name not in (id, r.pull.branch)}

    def _state(self, id: str) -> PullState:
        if not (pull := self.host.pulls([id]).get(id)):
            raise UsageError(f"{self.host.origin.repo} has no pull request {id}.")
        return pull

    def log(self, draft_id: str, check: CiCheck) -> str:
        for each in self._state(draft_id).checks:
            same = (each.seen.name, each.seen.url) == (check.name, check.url)
            if same and (text := self.host.log(each) or each.summary):
                return printable(_LOG_NOISE.sub("", text[-_LOG_END * 3 :]))[-_LOG_END:]
        return f"{self.host.title} has no log of {check.name}." + (f" See {check.url}" if check.url else "")

    def reply(self, draft_id: str, thread: Thread, text: str, *, key: str, resolve: bool = False) -> None:
        host, marker = self.host, threads.reply_marker(thread, key)
        with self._writing, self._changing(draft_id):
            talks = self._state(draft_id).talks
            if not (talk := next((talk for talk in talks if talk.id == thread.id), None)):
                return  # it was deleted
            if not any(host.marker(comment) == marker for each in talks for comment in each.comments):
                if talk.file:
                    host.answer(draft_id, talk, marked(text, marker))
                else:
                    first = talk.comments[0]
                    quoted = f"> {first.author}: {inline(one_line(first.body, 120))}"
                    host.comment(draft_id, marked(f"{quoted}\n\n{text}", marker))
            last = [comment.id for comment in threads.spoken(host, talk)[-1:]]
            if resolve and talk.file and not talk.resolved and last == [thread.last]:
                host.resolve(talk)

    def comment(self, pull_id: str, text: str, *, key: str, verbatim: bool = False) -> None:
        host, marker = self.host, f"comment/{digest(key)}"
        with self._writing, self._changing(pull_id):
            if not any(host.marker(comment) == marker for comment in host.comments(pull_id)):
                host.comment(pull_id, marked(text, marker, verbatim=verbatim))

    def pull(self, name: str) -> Pull:
        host = self.host
        place = rf"https?://\S+/{re.escape(host.origin.repo)}/pulls?/"
        named = re.fullmatch(rf"(?:#|{place})?0*(\d{{1,9}})(?:[/?#]\S*)?", name.strip(), re.I)
        if not named or not (pull := host.wire.get(f"{host.path}/pulls/{named[1]}", ok=(404,))):
            raise UsageError(
                f"{host.origin.repo} has no pull request {name}. Give its number or its address."
            )
        base = pull["base"]["ref"]
        if not (base_tip := self.heads([base]).get(base)):
            raise UsageError(f"The base of {pull['html_url']}, {base}, is gone. Give it another base.")
        head = self.remote.pull_head(named[1])
        if (branch := _own_branch(pull)) and pull["state"] == "open":
            head = self.heads([branch]).get(branch, head)
        trusted = host.trusts(login(pull["user"]))
        title, body = (pull["title"], unmarked(pull["body"] or "")) if trusted else ("", "")
        return Pull(named[1], pull["html_url"], title, body, head, base, base_tip, branch)

    def pulls(self) -> Sequence[Listed]:
        return self._pulls.read()

    def _list(self) -> Sequence[Listed]:
        host, path = self.host, f"{self.host.path}/pulls"
        found = host.wire.pages(f"{path}?state=open")
        # Second, so that one which is merged in between is in this list.
        found += host.wire.get(f"{path}?state=closed&{host.latest_first}&per_page=50&limit=50")
        return tuple(
            Listed(
                str(number),
                pull["title"].removeprefix(host.draft_prefix) if trusted else "",
                "merged" if pull["merged_at"] else "open",
                pull["head"]["sha"],
                frozenset(label["name"].casefold() for label in pull["labels"] or ()),
                trusted,
                bool(pull.get("draft")),
            )
            for number, pull in sorted({pull["number"]: pull for pull in found}.items())
            if pull["state"] == "open" or pull["merged_at"]
            for trusted in [host.trusts(login(pull["user"]))]
        )

    def label(self, pull_id: str, add: Collection[str] = (), remove: Collection[str] = ()) -> None:
        with self._writing:
            try:
                self.host.label(pull_id, add, remove)
            finally:
                self._pulls.expire()


def _own_branch(pull: Any) -> str | None:
    """None if it comes from a fork, whose branch may have any name."""
    own = (pull["head"].get("repo") or {}).get("id") == pull["base"]["repo"]["id"]
    return str(pull["head"]["ref"]) if own and not pull["head"]["ref"].startswith("refs/pull/") else None
