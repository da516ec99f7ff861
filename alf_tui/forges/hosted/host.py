"""What the shared logic needs from GitHub or Gitea, and the calls that the two have in common."""

import re
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal
from urllib.parse import quote

from alf_tui.forges.forge import CiCheck
from alf_tui.forges.hosted.pacing import RECHECK
from alf_tui.forges.hosted.wire import Wire
from alf_tui.forges.markup import defuse
from alf_tui.forges.origin import Origin
from alf_tui.store.facts import Facts
from seats.text import printable

FILED = "filed/"
EVERY_WORKFLOW = "github-actions[bot]"  # the login that all of a repository's workflows share
_MAX_BODY = 60_000  # GitHub stops at 65,536 characters
_MARKER = re.compile(r"^<!-- alf:(\S+) -->\r?$", re.M)


@dataclass(frozen=True)
class Said:
    """A comment, a review's summary, or a pull request's body."""

    id: str
    author: str  # an app's ends in `[bot]`
    body: str


@dataclass(frozen=True)
class Remark:
    said: Said
    number: str  # of its issue or pull request
    at: float


@dataclass(frozen=True)
class Talk:
    """The comments at one line, or one that stands alone."""

    id: str
    comments: Sequence[Said]
    file: str | None = None
    line: int | None = None
    resolved: bool = False
    place: Any = None  # what its host needs to reply there


@dataclass(frozen=True)
class Check:
    seen: CiCheck
    summary: str
    job: str | None = None


@dataclass(frozen=True)
class PullState:
    state: Literal["open", "merged", "closed"]
    branch: str
    head: str
    base: str
    hold: str | None = None
    talks: Sequence[Talk] = ()
    checks: Sequence[Check] = ()


@dataclass(frozen=True)
class Act:
    by: str  # empty if the host does not say
    at: float
    label: str = ""


@dataclass(frozen=True)
class Issue:
    """Other issues are named as tickets are: `5` here, and `owner/repo#5` elsewhere."""

    id: str
    url: str
    title: str
    body: str
    author: str
    state: Literal["open", "done", "dropped"]
    labels: Sequence[str] = ()
    assignees: Sequence[str] = ()
    pulls: Sequence[Said] = ()  # the open ones that would close it
    blockers: Sequence[str] = ()  # by the host's own links
    parent: str | None = None
    has_children: bool = False
    labellings: Sequence[Act] = ()  # needed only if its author is not trusted, as are the edits
    edits: Sequence[Act] = ()
    is_pull: bool = False


class Host(ABC):
    """One repository on one host. Making one makes no request."""

    name: str
    title: str
    requests_a_poll: int  # what one reader may spend, over time
    draft_prefix = ""  # of a title, where that is what makes a draft
    has_sub_issues = True
    label_key = "name"  # by which a path names a label
    latest_first = "sort=updated&direction=desc"  # of pull requests
    credential_helper: str
    wire: Wire

    def __init__(self, origin: Origin, poll: float, bots: Sequence[str], vouched: Facts | None) -> None:
        self.origin, self.poll, self._vouched = origin, poll, vouched
        self._remembered: dict[str, Any] = {}
        self.path = f"repos/{origin.repo}"
        self._bots = {bot.removeprefix("@").lower(): bot for bot in bots}
        self._kept: dict[str, tuple[float, Any]] = {}

    def kept[T](self, name: str, seconds: float, ask: Callable[[], T]) -> T:
        if name not in self._kept or abs(time.time() - self._kept[name][0]) >= seconds:
            self._kept[name] = time.time(), ask()
        found: T = self._kept[name][1]
        return found

    def recall(self, name: str) -> Any:
        """What is known of a stranger's issue. Without a store, it lasts as long as this process."""
        return self._vouched.get(name) if self._vouched else self._remembered.get(name)

    def remember(self, name: str, value: Any) -> None:
        if self._vouched:
            self._vouched.set(name, value)
        else:
            self._remembered[name] = value

    def me(self) -> str:
        return self.kept("me", 3600, self._me)

    def _me(self) -> str:
        return login(self.wire.get("user"))

    def bot(self, author: str) -> str | None:
        """A trusted bot's name as the configuration has it."""
        return self._bots.get(author.lower()) or self._bots.get(author.lower().removesuffix("[bot]"))

    def writes(self, author: str) -> bool:
        if author in ("", EVERY_WORKFLOW):  # another workflow may label or quote what a stranger wrote
            return False
        return author == self.me() or author in self.kept("writers", self.poll * RECHECK, self._writers)

    def trusts(self, author: str) -> bool:
        return bool(self.bot(author)) or self.writes(author)

    def marker(self, said: Said) -> str | None:
        """Of something that the line wrote. Anyone can paste a marker, and the person may share its login."""
        found = _MARKER.findall(said.body) if "<!-- alf:" in said.body else None
        return found[-1] if found and said.author == self.me() else None

    def filed(self, author: str, body: str) -> str:
        """The key that an issue was filed under, by this line or by a colleague's."""
        found = (marker for marker in _MARKER.findall(body) if marker.startswith(FILED))
        marker: str = next(found, "")
        return marker.removeprefix(FILED) if marker and (self.writes(author) or author == self.me()) else ""

    def stamp(self) -> object:
        """Differs once an issue or pull request has changed. Checks and a few other things go unannounced."""
        return self.kept("stamp", self.poll / 2, self._stamp)

    def comments(self, number: str) -> list[Said]:
        return [said(each) for each in self.wire.pages(f"{self.path}/issues/{number}/comments")]

    def comments_since(self, since: float) -> list[Remark]:
        """On all issues and pull requests, oldest first. An older one that was edited is left out."""
        stamp = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(since))
        found = (
            Remark(said(each), place.rpartition("/")[2], moment(each["created_at"]))
            for each in self.wire.pages(f"{self.path}/issues/comments?since={stamp}")
            for place in [each["issue_url"] or each["pull_request_url"]]
        )
        return sorted((each for each in found if each.at >= since), key=lambda each: int(each.said.id))

    def comment(self, number: str, body: str) -> None:
        self.wire.write("POST", f"{self.path}/issues/{number}/comments", {"body": body})

    def keep_comment(self, number: str, marker: str, text: str | None) -> None:
        """Have just one comment of the line's with this marker, or with no text none."""
        own = [comment for comment in self.comments(number) if self.marker(comment) == marker]
        if text:
            body = marked(text, marker)
            if not own:
                self.comment(number, body)
            elif own[0].body.replace("\r\n", "\n") != body:
                self.wire.write("PATCH", f"{self.path}/issues/comments/{own[0].id}", {"body": body})
        for comment in own[bool(text) :]:
            self.wire.write("DELETE", f"{self.path}/issues/comments/{comment.id}", ok=(404,))

    def labels(self, number: str) -> dict[str, Any]:
        """As of now, by their case-folded names. A deleted issue has none."""
        issue = self.wire.get(f"{self.path}/issues/{number}", ok=(404, 410))
        return {label["name"].casefold(): label for label in (issue and issue["labels"]) or ()}

    def label(self, number: str, add: Collection[str] = (), remove: Collection[str] = ()) -> None:
        """Of an issue or a pull request. What is so already is not written."""
        path, held = f"{self.path}/issues/{number}", self.labels(number)
        if new := [name for name in add if name.casefold() not in held]:
            self.wire.write("POST", f"{path}/labels", {"labels": self.labels_named(new)})
        gone = {name.casefold() for name in remove} - {name.casefold() for name in add}
        for name in sorted(gone & held.keys()):
            which = quote(str(held[name][self.label_key]), safe="")
            self.wire.write("DELETE", f"{path}/labels/{which}", ok=(404,))

    def id_of(self, repo: str, number: object) -> str:
        return str(number) if repo.lower() == self.origin.repo.lower() else f"{repo.lower()}#{number}"

    def split(self, id: str) -> tuple[str, int]:
        repo, _, number = id.rpartition("#")
        return repo or self.origin.repo, int(number)

    @staticmethod
    @abstractmethod
    def serves(origin: Origin) -> bool:
        """Whether `origin` is on such a host. With no sign-in for one, it makes no request."""

    @abstractmethod
    def _writers(self) -> Collection[str]: ...

    @abstractmethod
    def _stamp(self) -> object: ...

    @abstractmethod
    def listed(self, kind: str, name: str) -> list[Issue] | None:
        """The issues of a `milestone` or `label`, open or not. None if there is no such thing."""

    @abstractmethod
    def issues(self, ids: Collection[str]) -> dict[str, Issue]:
        """Those that exist and can be seen."""

    def children(self, id: str) -> list[Issue]:
        return []

    @abstractmethod
    def open_issues(self) -> list[Issue]: ...

    @abstractmethod
    def labels_named(self, names: Collection[str]) -> list[Any]:
        """As a write names them. One that the repository lacks is made, now or by that write."""

    @abstractmethod
    def open_pulls(self, branch: str) -> list[Any]:
        """At least those from this branch."""

    @abstractmethod
    def pulls(self, numbers: Sequence[str]) -> Mapping[str, PullState]:
        """Those that exist."""

    @abstractmethod
    def answer(self, number: str, talk: Talk, body: str) -> None:
        """Reply at a line."""

    @abstractmethod
    def resolve(self, talk: Talk) -> None:
        """If it can be done."""

    @abstractmethod
    def log(self, check: Check) -> str | None: ...


def marked(text: str, marker: str, *, verbatim: bool = False) -> str:
    text = printable(text[: _MAX_BODY * 2]).strip()
    text = text if verbatim else defuse(text)
    if len(text) > _MAX_BODY:
        text = text[:_MAX_BODY] + "\n\n[The rest is left out for length.]"
    return f"{text}\n\n<!-- alf:{marker} -->"


def refiled(text: str, filed: str) -> str:
    """An issue's new body, which keeps the key that it was filed under, if it has one."""
    body = marked(unmarked(text), FILED + filed)
    return body if filed else unmarked(body)


def unmarked(body: str) -> str:
    return _MARKER.sub("", body).strip()


def login(user: Any) -> str:
    """Empty for a deleted account. GraphQL leaves the suffix off an app's name, which a person could take."""
    return (user.get("login") or "") + "[bot]" * (user.get("__typename") == "Bot") if user else ""


def said(comment: Any) -> Said:
    return Said(str(comment["id"]), login(comment["user"]), comment["body"] or "")


def moment(text: str) -> float:
    return datetime.fromisoformat(text).timestamp()
