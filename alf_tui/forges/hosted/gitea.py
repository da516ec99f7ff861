"""Gitea and Forgejo, through their REST API."""

import os
import re
import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from email.utils import parsedate_to_datetime
from functools import cached_property
from itertools import count
from typing import Any, Literal
from urllib.parse import quote, urlsplit

lazy import httpx  # slow to load, and `serves` is asked of every `origin` that is not on GitHub

from alf_tui.errors import Delayed, UsageError
from alf_tui.forges.forge import CiCheck
from alf_tui.forges.hosted.host import (
    Act,
    Check,
    Host,
    Issue,
    PullState,
    Said,
    Talk,
    login,
    moment,
    said,
)
from alf_tui.forges.hosted.pacing import RECHECK
from alf_tui.forges.hosted.wire import DEADLINE, Answer, Wire
from alf_tui.forges.marks import NOTE_LABEL
from alf_tui.forges.origin import Origin
from alf_tui.project import CONFIG
from alf_tui.store.facts import Facts

_CLOSES = re.compile(r"(?<![^\s(\[])(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +#(\d+)\b", re.I)
_DROPPED = re.compile(r"(?:.*/)?(?:won'?t[ -]?(?:fix|do)|not[ -]planned|duplicate|invalid|abandoned)", re.I)
_CI: dict[str, Literal["passed", "failed", "pending"] | None] = {
    "success": "passed",
    "warning": "passed",
    "failure": "failed",
    "error": "failed",
    "skipped": None,
}


def _site(origin: Origin) -> str:
    """An ssh address does not say where the pages are, so GITEA_URL may."""
    given = os.environ.get("GITEA_URL", "").strip().rstrip("/")
    return given if urlsplit(given).hostname == origin.host else origin.site


def _is_gitea(origin: Origin) -> bool:
    """Asked without the token."""
    try:
        answer = httpx.get(f"{_site(origin)}/api/v1/version", timeout=10)
        if answer.is_server_error:
            answer.raise_for_status()
    except httpx.HTTPError as error:
        # To go on as the local forge would strand any drafts that are open there.
        raise UsageError(
            f"Cannot tell whether {origin.host} is a Gitea: {error}\n"
            f"Set `forge:` in {CONFIG} to gitea or local."
        ) from None
    version = r'\s*\{\s*"(?:version"\s*:\s*"[^"]+"\s*\}|message"\s*:\s*"Only signed in user)'
    return bool(re.match(version, answer.text))


class Gitea(Host):
    name, title = "gitea", "Gitea"
    requests_a_poll = 60
    draft_prefix = "WIP: "
    has_sub_issues = False
    label_key = "id"
    latest_first = "sort=recentupdate"
    credential_helper = """!f() { printf 'username=alf-tui\\npassword=%s\\n' "$GITEA_TOKEN"; }; f"""

    def __init__(self, origin: Origin, poll: float, bots: Sequence[str], vouched: Facts | None) -> None:
        super().__init__(origin, poll, bots, vouched)
        self.wire = Wire(self.title, self._send, poll, sign_in="Set GITEA_TOKEN to a valid token.")
        self._now = 0.0  # by the server's clock, as of its last answer
        self._changes, self._since = 0, 0.0
        self._details: dict[int, tuple[str, list[str], list[Act]]] = {}

    @staticmethod
    def serves(origin: Origin) -> bool:
        return bool(os.environ.get("GITEA_TOKEN")) and _is_gitea(origin)

    @cached_property
    def _client(self) -> httpx.Client:
        token = os.environ.get("GITEA_TOKEN", "").strip()
        if not re.fullmatch(r"[!-~]+", token):
            raise UsageError(
                f"Set GITEA_TOKEN to a token from {_site(self.origin)}/user/settings/applications "
                "that may write to repositories and issues, and read the user."
            )
        headers = {"Authorization": f"token {token}"}
        return httpx.Client(base_url=f"{_site(self.origin)}/api/v1/", headers=headers, timeout=DEADLINE)

    def _send(self, method: str, path: str, body: Any, headers: Mapping[str, str]) -> Answer:
        try:
            answer = self._client.request(method, path, json=body, headers=headers)
        except httpx.HTTPError as error:
            return Answer(0, {}, str(error) or type(error).__name__)
        date = answer.headers.get("date")
        self._now = parsedate_to_datetime(date).timestamp() if date else time.time()
        return Answer(answer.status_code, dict(answer.headers), answer.text)

    def _writers(self) -> Collection[str]:
        return {login(user) for user in self.wire.get(f"{self.path}/assignees")}

    def writes(self, author: str) -> bool:
        def confirmed() -> bool:
            # A team that may only read pull requests can be assigned too. Only an admin may ask.
            found = self.wire.get(f"{self.path}/collaborators/{quote(author)}/permission", ok=(403,))
            return not found or found["permission"] in ("write", "admin", "owner")

        return author == self.me() or (
            super().writes(author) and self.kept(f"writes {author}", self.poll * RECHECK, confirmed)
        )

    def _stamp(self) -> object:
        since = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(self._since))
        self._changes += bool(self.wire.get(f"{self.path}/issues?state=all&limit=1&since={since}"))
        self._since = self._now - 1  # its times are whole seconds
        return self._changes

    def listed(self, kind: str, name: str) -> list[Issue] | None:
        # For a name that it does not know, Gitea lists every issue.
        key = "name" if kind == "label" else "title"
        known = self._labels() if kind == "label" else self.wire.pages(f"{self.path}/milestones?state=all")
        if not (named := [each for each in known if each[key].casefold() == name.casefold()]):
            return None
        wanted = min(named, key=lambda each: each[key] != name)
        only = (
            "" if "," in name else f"&{kind}s={quote(wanted[key], safe='')}"
        )  # a comma would part two names
        found = self.wire.pages(f"{self.path}/issues?state=all&type=issues{only}")

        def belongs(issue: Any) -> bool:
            held = issue["labels"] or [] if kind == "label" else filter(None, [issue["milestone"]])
            return any(each[key] == wanted[key] for each in held)

        return self._issues({str(issue["number"]): issue for issue in found if belongs(issue)})

    def open_issues(self) -> list[Issue]:
        found = self.wire.pages(f"{self.path}/issues?state=open&type=issues")
        return self._issues({str(issue["number"]): issue for issue in found})

    def issues(self, ids: Collection[str]) -> dict[str, Issue]:
        paths = {id: "repos/{}/issues/{}".format(*self.split(id)) for id in sorted(ids)}
        found = {id: issue for id, path in paths.items() if (issue := self.wire.get(path, ok=(403, 404)))}
        return {issue.id: issue for issue in self._issues(found)}

    def _issues(self, found: Mapping[str, Any]) -> list[Issue]:
        listed_at, closing = self._now, defaultdict(list)
        for pull in self.open_pulls("") if found else ():
            for number in _CLOSES.findall(f"{pull['title']}\n{pull['body']}"):
                closing[number].append(Said(str(pull["number"]), login(pull["user"]), pull["body"]))
        return [replace(self._issue(id, each, listed_at), pulls=closing[id]) for id, each in found.items()]

    def _issue(self, id: str, issue: Any, listed_at: float) -> Issue:
        labels, pull = [label["name"] for label in issue["labels"] or ()], issue["pull_request"]
        dropped = not pull["merged"] if pull else any(map(_DROPPED.fullmatch, labels))
        blockers, labellings = self._detail(issue, listed_at) if id.isdecimal() and not pull else ([], [])
        return Issue(
            id=id,
            url=issue["html_url"],
            title=issue["title"],
            body=issue["body"],
            author=login(issue["user"]),
            state="open" if issue["state"] == "open" else "dropped" if dropped else "done",
            labels=labels,
            assignees=[login(user) for user in issue["assignees"] or ()],
            blockers=blockers,
            labellings=labellings,
            # Any change may have been an edit. Labelling is one too, and may end in the next second.
            edits=[Act("", moment(issue["updated_at"]) - 1)] if labellings else [],
            is_pull=bool(pull),
        )

    def _detail(self, issue: Any, listed_at: float) -> tuple[list[str], list[Act]]:
        """Gitea lists neither dependencies nor events in bulk, so they are kept until the issue changes."""
        number, updated = issue["number"], issue["updated_at"]
        if (known := self._details.get(number)) and known[0] == updated:
            return known[1:]
        path = f"{self.path}/issues/{number}"
        linked = self._dependencies(path) if issue["state"] == "open" and self._has_dependencies() else ()
        blockers = [self.id_of(each["repository"]["full_name"], each["number"]) for each in linked]
        events = self._timeline(path) if issue["labels"] and not self.trusts(login(issue["user"])) else ()
        labellings = [
            Act(login(event["user"]), moment(event["created_at"]), event["label"]["name"])
            for event in events
            if event["type"] == "label" and event["body"] == "1" and event["label"]
        ]
        if moment(updated) < listed_at - 1:  # a second change in the same second would leave the same time
            self._details[number] = updated, blockers, labellings
        return blockers, labellings

    def _has_dependencies(self) -> bool:
        settings = self.kept("settings", self.poll * RECHECK, lambda: self.wire.get(self.path))
        return bool((settings.get("internal_tracker") or {}).get("enable_issue_dependencies"))

    def _dependencies(self, path: str) -> Iterator[Any]:
        # One that the token may not see comes without its number or repository.
        return (
            each for each in self._unnumbered(f"{path}/dependencies") if each["number"] and each["repository"]
        )

    def _timeline(self, path: str) -> Iterator[Any]:
        return self._unnumbered(f"{path}/timeline")

    def _unnumbered(self, path: str, key: str = "") -> Iterator[Any]:
        """A list that does not say whether it goes on."""
        settings = self.kept("paging", 3600, lambda: self.wire.get("settings/api"))
        size = min(settings["max_response_items"], 50)
        for page in count(1):
            found = self.wire.get(f"{path}?limit={size}&page={page}", ok=(404,))
            yield from (items := (found[key] if key and found else found) or [])
            if len(items) != size:
                return

    def _labels(self) -> list[Any]:
        shared = self.wire.pages(f"orgs/{self.origin.repo.partition('/')[0]}/labels", ok=(403, 404))
        return [*self.wire.pages(f"{self.path}/labels"), *shared]

    def labels_named(self, names: Collection[str]) -> list[Any]:
        known = {each["name"].casefold(): each["id"] for each in reversed(self._labels())} if names else {}
        for name in names:
            if name.casefold() not in known:
                fields = {"name": name, "color": "#d93f0b" if name == NOTE_LABEL else "#ededed"}
                known[name.casefold()] = self.wire.write("POST", f"{self.path}/labels", fields).json()["id"]
        return [known[name.casefold()] for name in names]

    def comments(self, number: str) -> list[Said]:
        return [said(each) for each in self.wire.get(f"{self.path}/issues/{number}/comments")]  # not paged

    def open_pulls(self, branch: str) -> list[Any]:
        return self.wire.pages(f"{self.path}/pulls?state=open&sort=oldest")

    def pulls(self, numbers: Sequence[str]) -> dict[str, PullState]:
        found = {number: self.wire.get(f"{self.path}/pulls/{number}", ok=(404,)) for number in numbers}
        if not all(found.values()):
            self.wire.get(self.path)  # so that lost access does not pass for deleted pull requests
        return {number: self._pull(number, pull) for number, pull in found.items() if pull}

    def _pull(self, number: str, pull: Any) -> PullState:
        reviews = [
            each for each in self._reviews(number) if each["state"] not in ("PENDING", "REQUEST_REVIEW")
        ]
        talks = [Talk(f"r{review.id}", [review]) for review in map(said, reviews)]
        talks += [Talk(f"c{comment.id}", [comment]) for comment in self.comments(number)]
        verdicts = {login(each["user"]): each for each in reviews if each["state"] != "COMMENT"}
        approved = any(
            each["state"] == "APPROVED" and not each["dismissed"] and self.trusts(who)
            for who, each in verdicts.items()
        )
        checks = [
            Check(CiCheck(each["context"], state, each["target_url"] or None), each["description"])
            for each in self._unnumbered(f"{self.path}/commits/{pull['head']['sha']}/status", "statuses")
            if (state := _CI.get(each["status"], "pending"))
        ]
        return PullState(
            "merged" if pull["merged"] else pull["state"],
            pull["head"]["label"],  # its `ref` changes once the branch is deleted
            pull["head"]["sha"],
            pull["base"]["ref"],
            "is approved" if approved else None,
            [*talks, *self._at_lines(number, reviews)],
            checks,
        )

    def _reviews(self, number: str) -> list[Any]:
        return self.wire.pages(f"{self.path}/pulls/{number}/reviews")

    def _at_lines(self, number: str, reviews: Sequence[Any]) -> Iterator[Talk]:
        """Gitea has no threads: comments belong together if they are at the same line."""
        paths = (
            f"{self.path}/pulls/{number}/reviews/{r['id']}/comments" for r in reviews if r["comments_count"]
        )
        comments = sorted(
            (each for path in paths for each in self.wire.get(path)), key=lambda each: each["id"]
        )
        lines: dict[object, list[list[Any]]] = defaultdict(list)
        for comment in comments:
            groups = lines[comment["path"], comment["position"], comment["original_position"]]
            # A resolved one does not swallow what is said later about other code at that line.
            if not groups or (
                groups[-1][0]["resolver"] and groups[-1][0]["commit_id"] != comment["commit_id"]
            ):
                groups.append([])
            groups[-1].append(comment)
        for group in (group for groups in lines.values() for group in groups):
            first = group[0]
            place = {
                "path": first["path"],
                "new_position": first["position"],
                "old_position": first["original_position"],
            }
            line = first["position"] or first["original_position"] or None
            yield Talk(
                f"t{first['id']}", list(map(said, group)), first["path"], line, bool(first["resolver"]), place
            )

    def answer(self, number: str, talk: Talk, body: str) -> None:
        # A new review would submit the one that the person is still writing under the same login.
        pending = [
            r for r in self._reviews(number) if r["state"] == "PENDING" and login(r["user"]) == self.me()
        ]
        if pending:
            raise Delayed(f"Replies on #{number} wait until you submit your review", time.time() + self.poll)
        review = {"event": "COMMENT", "comments": [{**talk.place, "body": body}]}
        self.wire.write("POST", f"{self.path}/pulls/{number}/reviews", review)

    def resolve(self, talk: Talk) -> None:
        """Gitea 1.25 has no call for it."""

    def log(self, check: Check) -> str | None:
        if "/actions/runs/" not in (url := check.seen.url or ""):
            return None
        failed = self.wire.get(f"{self.path}/actions/jobs?status=failure&limit=50", ok=(400, 403, 404)) or {}
        for job in failed.get("jobs") or ():
            if job["html_url"].endswith(url):
                answer = self.wire.ask("GET", f"{self.path}/actions/jobs/{job['id']}/logs", ok=(403, 404))
                return answer.text if answer.status == 200 else None
        return None
