"""From a target's issues to tickets: which they are, whose text may be read, and what blocks each."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from urllib.parse import urlsplit

from alf_tui.errors import UsageError
from alf_tui.forges.files import MAX_DOCUMENTS, bounded
from alf_tui.forges.hosted.host import Host, Issue
from alf_tui.forges.hosted.trust import is_trusted
from alf_tui.forges.marks import NOTE_LABEL
from alf_tui.forges.tracker import Listing
from alf_tui.gates.readiness import assess
from alf_tui.tickets.blockers import Directory, Statement, id_order, resolve
from alf_tui.tickets.markdown import scan
from alf_tui.tickets.parse import Parsed, parse_ticket
from alf_tui.tickets.ticket import Problem, Ticket

_REPO = r"[\w-][\w.-]{0,99}/[\w.-]{1,100}"
_REFERENCE = re.compile(
    rf"(?P<site>https?://[^\s()<>]{{1,200}}?)/(?P<at>{_REPO})/(?:issues|pulls?)/(?P<page>\d{{1,9}})(?!\d)"
    rf"|(?<![\w./#-])(?P<repo>{_REPO})#(?P<number>\d{{1,9}})(?!\d)"
)
_TASK = re.compile(r"[\[*_<]*(?:#|https://host/issues/)(\d{1,11})(?!\w)")
# The gate knows tickets by number, so another repository's issue goes through it under one that none has.
_ALIASES = 10**10
_UNTRUSTED = Problem(
    "untrusted",
    "Its author has no write access, so its text reaches no agent. Read it, and if it is safe to build, "
    "give it a label. If it has one, it has changed since: take the label off and put it on again.",
)


class Reader:
    """One thread at a time."""

    def __init__(self, host: Host, target: str) -> None:
        self._host, self._target = host, target
        self._aliases: dict[str, str] = {}
        self._named: dict[str, str] = {}  # the other way round
        self._parsed: dict[str, tuple[Issue, bool, Parsed, list[str]]] = {}
        self._issues: dict[str, Issue] = {}
        self._asked: set[str] = set()

    def read(self, followed: Collection[str]) -> tuple[Listing, dict[str, str]]:
        """The listing, and the documents."""
        self._issues, self._asked = {}, set()
        inside, parents = self._walk(self._roots())
        self._look_up(followed)
        whole = {id for id in {*inside, *followed} if id.isdecimal() and id in self._issues}
        above = [parent for id in inside if (parent := self._issues[id].parent)]
        self._look_up([*above, *self._blockers(whole)])
        parsed = [self.parse(issue) for issue in self._issues.values()]
        # What blocks a mere blocker is not looked up, so nothing can be said of it.
        parsed = [
            p if self._id(p.id) in whole else replace(p, statements=(Statement("None"),)) for p in parsed
        ]
        tickets = sorted(map(self._finish, assess(parsed)), key=lambda ticket: id_order(ticket.id))
        documents = {
            f"Issue {issue.id}": bounded(self.parse(issue).text)
            for id in dict.fromkeys([*parents, *above])
            if (issue := self._issues.get(id)) and issue.body.strip() and is_trusted(self._host, issue)
        }
        listing = Listing(
            tuple(ticket for ticket in tickets if ticket.id in inside),
            tuple(ticket for ticket in tickets if ticket.id not in inside),
        )
        return listing, dict(list(documents.items())[:MAX_DOCUMENTS])

    def _roots(self) -> list[Issue]:
        host = self._host
        if self._target.startswith("#"):
            self._look_up([id := str(int(self._target[1:]))])
            if not (issue := self._issues.get(id)):
                raise UsageError(f"{host.origin.repo} has no issue {self._target}.")
            if issue.is_pull:
                raise UsageError(f"{self._target} is a pull request. To review it: alf-tui review {id}")
            return [issue]
        kind, _, name = self._target.partition(":")
        if (found := host.listed(kind, name.strip())) is None:
            raise UsageError(f'{host.origin.repo} has no {kind} "{name.strip()}".')
        self._issues |= {issue.id: issue for issue in found}
        return found

    def _walk(self, level: list[Issue]) -> tuple[set[str], list[str]]:
        """The tickets and the parents. Only a parent that is the target brings its children in."""
        host, named = self._host, self._target.startswith("#")
        inside: set[str] = set()
        parents: list[str] = []
        while level:
            below: list[str] = []
            for issue in level:
                listed = self._task_list(issue)
                depended_on = named and not parents and not host.has_sub_issues and issue.blockers
                if (
                    depended_on
                    and not listed
                    and is_trusted(self._host, issue)
                    and not self.parse(issue).criteria
                ):
                    listed = list(issue.blockers)
                if not (issue.has_children or listed):
                    inside.add(issue.id)
                    continue
                parents.append(issue.id)
                if named and issue.has_children:
                    children = {child.id: child for child in host.children(issue.id)}
                    self._issues |= children
                    below += children
                below += listed if named else []
            self._look_up(below)
            if absent := [id for id in below if id.isdecimal() and id not in self._issues]:
                raise UsageError(f"{self._target} lists #{absent[0]}, and there is no such issue.")
            fresh = [id for id in dict.fromkeys(below) if id not in inside and id not in parents]
            level = [self._issues[id] for id in fresh if id.isdecimal() and not self._issues[id].is_pull]
        return inside, parents

    def _task_list(self, issue: Issue) -> list[str]:
        self.parse(issue)
        return self._parsed[issue.id][3]

    def _look_up(self, ids: Iterable[str]) -> None:
        wanted = {id for id in ids if re.fullmatch(rf"(?:{_REPO}#)?\d{{1,9}}", id)}
        if wanted := wanted - self._issues.keys() - self._asked:
            self._asked |= wanted
            self._issues |= self._host.issues(wanted)

    def _blockers(self, ids: Iterable[str]) -> set[str]:
        directory = Directory((p.id, p.title, "") for p in map(self.parse, self._issues.values()))
        parsed = [self.parse(self._issues[id]) for id in ids]
        found = {self._id(id) for each in parsed for id in resolve(each.statements, each.id, directory).ids}
        # A range holds the issues between its ends, whether or not they are in the target.
        for statement in (statement for each in parsed for statement in each.statements):
            for first, last in re.findall(
                r"(\d{1,9}) ?(?:[-–—~]|\.{2,3}|to|through|thru) ?#?(\d{1,9})", statement.text
            ):
                if {first, last} <= found and int(last) - int(first) <= 100:
                    found.update(map(str, range(int(first), int(last))))
        return found

    def parse(self, issue: Issue) -> Parsed:
        trusted, known = is_trusted(self._host, issue), self._parsed.get(issue.id)
        if known and known[:2] == (issue, trusted):
            return known[2]
        id, tasks = self._alias(issue.id), []
        links = tuple(Statement(f"#{self._alias(blocker)}") for blocker in issue.blockers)
        if trusted:
            parsed = parse_ticket(issue.body, id, title=issue.title)
            said = tuple(replace(each, text=self._local(each.text)) for each in parsed.statements)
            tasks = self._tasks(parsed, said)
            text, essence = (
                f"# {issue.title}\n\n{parsed.text}",
                " ".join([*issue.title.split(), parsed.essence]),
            )
            parsed = replace(parsed, text=text, essence=essence, statements=(*links, *said))
        else:
            parsed = Parsed(id, f"Issue {issue.id}", "", statements=links, unreadable=_UNTRUSTED.message)
        parsed = replace(parsed, done=issue.state != "open")
        self._parsed[issue.id] = issue, trusted, parsed, tasks
        return parsed

    def _tasks(self, parsed: Parsed, said: tuple[Statement, ...]) -> list[str]:
        """The children in a parent's task list. A ticket's criterion may start with a number too."""
        boxes = (self._local(line.text) for line in scan(parsed.text) if line.box)
        blockers = {each.text for each in said}
        tasks = [found[1] for box in boxes if box not in blockers and (found := _TASK.match(box))]
        is_ticket = said and not all(_TASK.match(self._local(each)) for each in parsed.criteria)
        return [] if is_ticket else [self._id(str(int(task))) for task in tasks]

    def _local(self, text: str) -> str:
        """With each reference that names a repository as one that the gate can read."""

        def plain(found: re.Match[str]) -> str:
            if found["repo"]:
                return "#" + self._alias(self._host.id_of(found["repo"], int(found["number"])))
            host = (urlsplit(re.sub(r"[^\w:/.-]", "", found["site"])).hostname or "").removeprefix("www.")
            repo = found["at"] if host == self._host.origin.host else f"{host}/{found['at']}"
            return "https://host/issues/" + self._alias(self._host.id_of(repo, int(found["page"])))

        return _REFERENCE.sub(plain, text)

    def _alias(self, id: str) -> str:
        if not id.isdecimal() and id not in self._aliases:
            self._aliases[id] = str(_ALIASES + len(self._aliases))
            self._named[self._aliases[id]] = id
        return self._aliases.get(id, id)

    def _id(self, alias: str) -> str:
        return self._named.get(alias, alias)

    def _finish(self, ticket: Ticket) -> Ticket:
        issue = self._issues[self._id(ticket.id)]
        blockers = tuple(map(self._id, ticket.blocked_by))
        labels = [label.casefold() for label in issue.labels if label != NOTE_LABEL]
        alias = r"(?:https://host/issues/|#)?(\d{11})"
        problems = [
            _UNTRUSTED
            if problem.code == "unreadable"
            else replace(
                problem, message=re.sub(alias, lambda n: self._named.get(n[1], n[0]), problem.message)
            )
            for problem in ticket.problems
        ]
        problems += [
            Problem(
                "dropped_blocker",
                f"Its blocker {id} was closed without being built. "
                "Reopen that, or take it out of the blockers.",
            )
            for id in blockers
            if id in self._issues and self._issues[id].state == "dropped"
        ]
        return replace(
            ticket,
            id=issue.id,
            source=issue.url,
            blocked_by=blockers,
            problems=tuple(problems),
            taken=self._taken(issue),
            traits=replace(ticket.traits, labels=(*ticket.traits.labels, *labels)),
        )

    def _taken(self, issue: Issue) -> str:
        if issue.state != "open":
            return ""
        if issue.assignees and self._host.me() not in issue.assignees:
            return f"assigned to {', '.join(issue.assignees)}"
        # A draft of the line's counts too, for a clone that did not make it.
        return next((f"in pull request #{pull.id} by {pull.author}" for pull in issue.pulls), "")
