"""What the shared logic needs from GitHub or Gitea, and the calls that the two have in common."""

import re
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, TypeVar

from alf_tui.forges.forge import CiCheck
from alf_tui.forges.hosted.pacing import RECHECK
from alf_tui.forges.hosted.wire import Wire
from alf_tui.forges.markup import defuse
from alf_tui.forges.origin import Origin
from alf_tui.store.facts import Facts
from seats.text import printable

NOTE_LABEL = "alf:needs-you"
_MAX_BODY = 60_000  # GitHub stops at 65,536 characters
_MARKER = re.compile(r"^<!-- alf:(\S+) -->\r?$", re.M)

T = TypeVar("T")


@dataclass(frozen=True)
class Said:
    """A comment, a review's summary, or a pull request's body."""

    id: str
    author: str  # an app's ends in `[bot]`
    body: str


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
    credential_helper: str
    wire: Wire

    def __init__(self, origin: Origin, poll: float, bots: Sequence[str], vouched: Facts | None) -> None:
        self.origin, self.poll, self.vouched = origin, poll, vouched
        self.path = f"repos/{origin.repo}"
        self._bots = {bot.removeprefix("@").lower(): bot for bot in bots}
        self._kept: dict[str, tuple[float, Any]] = {}

    def kept(self, name: str, seconds: float, ask: Callable[[], T]) -> T:
        if name not in self._kept or abs(time.time() - self._kept[name][0]) >= seconds:
            self._kept[name] = time.time(), ask()
        found: T = self._kept[name][1]
        return found

    def me(self) -> str:
        return self.kept("me", 3600, lambda: login(self.wire.get("user")))

    def bot(self, author: str) -> str | None:
        """A trusted bot's name as the configuration has it."""
        return self._bots.get(author.lower()) or self._bots.get(author.lower().removesuffix("[bot]"))

    def writes(self, author: str) -> bool:
        return author == self.me() or (
            bool(author) and author in self.kept("writers", self.poll * RECHECK, self._writers)
        )

    def trusts(self, author: str) -> bool:
        return bool(self.bot(author)) or self.writes(author)

    def marker(self, said: Said) -> str | None:
        """Of something that the line wrote. Anyone can paste a marker, and the person may share its login."""
        found = _MARKER.findall(said.body) if "<!-- alf:" in said.body else None
        return found[-1] if found and said.author == self.me() else None

    def stamp(self) -> object:
        """Differs once an issue or pull request has changed. Checks and a few other things go unannounced."""
        return self.kept("stamp", self.poll / 2, self._stamp)

    def comments(self, number: str) -> list[Said]:
        return [said(each) for each in self.wire.pages(f"{self.path}/issues/{number}/comments")]

    def comment(self, number: str, body: str) -> None:
        self.wire.write("POST", f"{self.path}/issues/{number}/comments", {"body": body})

    def id_of(self, repo: str, number: object) -> str:
        return str(number) if repo.lower() == self.origin.repo.lower() else f"{repo.lower()}#{number}"

    def split(self, id: str) -> tuple[str, int]:
        repo, _, number = id.rpartition("#")
        return repo or self.origin.repo, int(number)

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
    def label(self, number: str, on: bool) -> None:
        """Put NOTE_LABEL on an issue, or take it off."""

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


def unmarked(body: str) -> str:
    return _MARKER.sub("", body).strip()


def login(user: Any) -> str:
    """Empty for a deleted account. GraphQL leaves the suffix off an app's name, which a person could take."""
    return (user.get("login") or "") + "[bot]" * (user.get("__typename") == "Bot") if user else ""


def said(comment: Any) -> Said:
    return Said(str(comment["id"]), login(comment["user"]), comment["body"] or "")


def moment(text: str) -> float:
    return datetime.fromisoformat(text).timestamp()
