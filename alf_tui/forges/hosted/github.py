"""GitHub: lists are read in batches through GraphQL, and nearly all writes go through REST."""

import os
import re
import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from itertools import batched
from typing import Any, Literal
from urllib.parse import quote

from alf_tui.errors import Delayed, UsageError
from alf_tui.forges.forge import CiCheck
from alf_tui.forges.hosted import gh
from alf_tui.forges.hosted.host import (
    EVERY_WORKFLOW,
    Act,
    Check,
    Host,
    Issue,
    PullState,
    Said,
    Talk,
    login,
    moment,
)
from alf_tui.forges.hosted.wire import Wire
from alf_tui.forges.origin import Origin
from alf_tui.store.facts import Facts

_PAGE = "pageInfo { hasNextPage endCursor }"
_ISSUES = f"{{ {_PAGE} nodes {{ ...I }} }}"
_WHO = "{ __typename login }"
_NAME = "{ number repository { nameWithOwner } }"
_SAID = f"fullDatabaseId body author {_WHO}"
# What each list holds, by the type that has it. One that is longer than a page is read on by `_all`.
_LISTS = {
    ("Issue", "blockedBy"): "number repository { nameWithOwner }",
    ("Issue", "labels"): "name",
    ("PullRequest", "comments"): _SAID,
    ("PullRequest", "reviews"): f"{_SAID} state",
    ("PullRequestReviewThread", "comments"): f"{_SAID} state",
    ("StatusCheckRollup", "contexts"): "... on StatusContext { context state targetUrl description } "
    "... on CheckRun { name status conclusion detailsUrl title summary }",
}


def _list(kind: str, field: str, size: int, after: str = "") -> str:
    return f"{field}(first: {size}{after}) {{ {_PAGE} nodes {{ {_LISTS[kind, field]} }} }}"


_LISTS["PullRequest", "reviewThreads"] = "id isResolved path line originalLine viewerCanResolve " + _list(
    "PullRequestReviewThread", "comments", 20
)
# One field a line: an Enterprise Server may lack the newer ones, whose lines are then left out.
_NEWER = {
    "blockedBy",
    "parent",
    "subIssuesSummary",
    "stack",
    "isInMergeQueue",
    "closedByPullRequestsReferences",
}
_ISSUE = f"""
fragment I on Issue {{
id number url title body state stateReason lastEditedAt author {_WHO} repository {{ nameWithOwner }}
assignees(first: 10) {{ nodes {{ login }} }}
{_list("Issue", "labels", 30)}
{_list("Issue", "blockedBy", 50)}
parent {_NAME}
subIssuesSummary {{ total }}
closedByPullRequestsReferences(first: 5) {{ nodes {{ number state body author {_WHO} }} }}
userContentEdits(first: 20) {{ totalCount nodes {{ editedAt editor {_WHO} }} }}
timelineItems(last: 30, itemTypes: [LABELED_EVENT, RENAMED_TITLE_EVENT]) {{ nodes {{
... on LabeledEvent {{ createdAt actor {_WHO} label {{ name }} }}
... on RenamedTitleEvent {{ createdAt actor {_WHO} }} }} }}
}}"""
_PULL = f"""
fragment P on PullRequest {{
id state baseRefName headRefName headRefOid autoMergeRequest {{ enabledAt }}
isInMergeQueue
stack {{ number }}
{_list("PullRequest", "comments", 50)}
{_list("PullRequest", "reviews", 50)}
{_list("PullRequest", "reviewThreads", 30)}
statusCheckRollup {{ id commit {{ oid }} {_list("StatusCheckRollup", "contexts", 100)} }}
}}"""
_CI: dict[str, Literal["passed", "failed", "pending"] | None] = {
    **dict.fromkeys(("SUCCESS", "NEUTRAL"), "passed"),
    **dict.fromkeys(("FAILURE", "ERROR", "TIMED_OUT", "STARTUP_FAILURE"), "failed"),
    "SKIPPED": None,
}  # one that was cancelled, or waits for a person, has neither passed nor failed


class GitHub(Host):
    name, title = "github", "GitHub"
    requests_a_poll = 2
    credential_helper = "!gh auth git-credential"

    def __init__(self, origin: Origin, poll: float, bots: Sequence[str], vouched: Facts | None) -> None:
        super().__init__(origin, poll, bots, vouched)
        sign_in = f"Run `gh auth login --hostname {origin.host}`."
        self.wire = Wire(
            self.title, partial(gh.send, origin.host), poll, sign_in=sign_in, gap=min(1, poll / 10)
        )
        self._lacks: set[str] = set()

    @staticmethod
    def serves(origin: Origin) -> bool:
        return origin.host == "github.com" or origin.host in gh.known_hosts()

    def _me(self) -> str:
        # A workflow's own token is no user's, and may not ask who it is.
        user = self.wire.get("user", ok=(403,) if os.environ.get("GITHUB_ACTIONS") else ())
        return login(user) if user else EVERY_WORKFLOW

    def _writers(self) -> Collection[str]:
        # Not `authorAssociation`: a MEMBER or COLLABORATOR may only be able to read.
        found = self.wire.pages(f"{self.path}/collaborators?permission=push", ok=(403,))
        return {login(user) for user in found if user["permissions"]["push"]}

    def _stamp(self) -> object:
        return hash(self.wire.read(f"{self.path}/issues?state=all&sort=updated&per_page=10").text)

    def listed(self, kind: str, name: str) -> list[Issue] | None:
        by: dict[str, object]
        if kind == "label":
            if not (label := self.wire.get(f"{self.path}/labels/{quote(name, safe='')}", ok=(404,))):
                return None
            by = {"labels": [label["name"]]}
        else:
            known = self.wire.pages(f"{self.path}/milestones?state=all")
            named = [each for each in known if each["title"].casefold() == name.casefold()]
            if not named:
                return None
            by = {"milestoneNumber": str(min(named, key=lambda each: each["title"] != name)["number"])}
        return self._filtered(by)

    def open_issues(self) -> list[Issue]:
        return self._filtered({"states": ["OPEN"]})

    def _filtered(self, by: object) -> list[Issue]:
        field = f"list: issues(first: $size, after: $after, filterBy: $by) {_ISSUES}"
        return list(self._paged("Listed", ", $by: IssueFilters", field, by=by))

    def children(self, id: str) -> list[Issue]:
        field = f"issue(number: $n) {{ list: subIssues(first: $size, after: $after) {_ISSUES} }}"
        return list(self._paged("Children", ", $n: Int!", field, n=int(id)))

    def _paged(self, name: str, declared: str, field: str, **variables: object) -> Iterator[Issue]:
        after, declared = None, f", $size: Int!, $after: String{declared}"
        while True:
            found = self._in(
                self.origin.repo, name, declared, field, _ISSUE, size=self._size(50), after=after, **variables
            )
            if not (page := (found.get("issue") or found).get("list")):
                raise UsageError(f"GitHub cannot find the target in {self.origin.repo}.")
            yield from (self._issue(node) for node in page["nodes"] if node)
            if not page["pageInfo"]["hasNextPage"]:
                return
            after = page["pageInfo"]["endCursor"]

    def issues(self, ids: Collection[str]) -> dict[str, Issue]:
        numbers = defaultdict(list)
        for repo, number in map(self.split, sorted(ids)):
            numbers[repo].append(number)
        inner = f"...I ... on PullRequest {{ url title pullState: state author {_WHO} }}"
        found = {}
        for repo in numbers:
            for number, node in self._each(
                repo, "Issues", "issueOrPullRequest", numbers[repo], inner, _ISSUE, 50
            ):
                id = self.id_of(repo, number)
                found[id] = _pull_as_issue(id, node) if "pullState" in node else self._issue(node, id)
        return found

    def _issue(self, node: Any, id: str = "") -> Issue:
        def named(other: Any) -> str:
            return self.id_of(other["repository"]["nameWithOwner"], other["number"])

        events, history = _nodes(node["timelineItems"]), node["userContentEdits"]
        edits = [Act(login(each["editor"]), moment(each["editedAt"])) for each in _nodes(history)]
        if node["lastEditedAt"] and (not edits or history["totalCount"] > len(edits)):
            edits.append(Act("", moment(node["lastEditedAt"])))
        acts = [
            Act(login(e["actor"]), moment(e["createdAt"]), e.get("label", {}).get("name", "")) for e in events
        ]
        dropped = node["stateReason"] in ("NOT_PLANNED", "DUPLICATE")
        return Issue(
            id=id or named(node),
            url=node["url"],
            title=node["title"],
            body=node["body"],
            author=login(node["author"]),
            state="open" if node["state"] == "OPEN" else "dropped" if dropped else "done",
            labels=[label["name"] for label in self._all("Issue", node, "labels")],
            assignees=[login(user) for user in _nodes(node["assignees"])],
            pulls=[
                Said(str(pull["number"]), login(pull["author"]), pull["body"])
                for pull in _nodes(node.get("closedByPullRequestsReferences"))
                if pull["state"] == "OPEN"
            ],
            blockers=[named(other) for other in self._all("Issue", node, "blockedBy")],
            parent=named(node["parent"]) if node.get("parent") else None,
            has_children=bool(node.get("subIssuesSummary", {}).get("total")),
            labellings=[act for act in acts if act.label],
            edits=[*edits, *(act for act in acts if not act.label)],
        )

    def labels_named(self, names: Collection[str]) -> list[Any]:
        return list(names)

    def open_pulls(self, branch: str) -> list[Any]:
        head = quote(f"{self.origin.repo.partition('/')[0]}:{branch}", safe="")
        return self.wire.pages(f"{self.path}/pulls?state=open&head={head}")

    def pulls(self, numbers: Sequence[str]) -> dict[str, PullState]:
        found = self._each(
            self.origin.repo, "Pulls", "pullRequest", list(map(int, numbers)), "...P", _PULL, 10
        )
        return {str(number): self._pull(node) for number, node in found}

    def _pull(self, node: Any) -> PullState:
        reviews = [each for each in self._all("PullRequest", node, "reviews") if each["state"] != "PENDING"]
        talks = [Talk(f"r{said.id}", [said]) for said in map(_said, reviews)]
        talks += [
            Talk(f"c{said.id}", [said]) for said in map(_said, self._all("PullRequest", node, "comments"))
        ]
        for thread in self._all("PullRequest", node, "reviewThreads"):
            comments = self._all("PullRequestReviewThread", thread, "comments")
            if shown := [_said(each) for each in comments if each["state"] != "PENDING"]:
                line, place = (
                    thread["line"] or thread["originalLine"],
                    thread["viewerCanResolve"] and thread["id"],
                )
                talks.append(
                    Talk(f"t{shown[0].id}", shown, thread["path"], line, thread["isResolved"], place)
                )
        verdicts = {login(each["author"]): each["state"] for each in reviews if each["state"] != "COMMENTED"}
        holds = {
            "is in the merge queue": node.get("isInMergeQueue"),
            "is set to merge by itself": node["autoMergeRequest"],
            "is approved": any(state == "APPROVED" and self.trusts(who) for who, state in verdicts.items()),
            "is in a stack that GitHub rebases itself": node.get("stack"),
        }
        rollup = node["statusCheckRollup"]
        current = rollup and rollup["commit"]["oid"] == node["headRefOid"]
        checks = filter(
            None, map(_check, self._all("StatusCheckRollup", rollup, "contexts") if current else ())
        )
        return PullState(
            node["state"].lower(),
            node["headRefName"],
            node["headRefOid"],
            node["baseRefName"],
            next((why for why, holding in holds.items() if holding), None),
            talks,
            list(checks),
        )

    def answer(self, number: str, talk: Talk, body: str) -> None:
        # Through GraphQL it would vanish into any review that the person has not submitted yet.
        path = f"{self.path}/pulls/{number}/comments/{talk.comments[0].id}/replies"
        answer = self.wire.write("POST", path, {"body": body}, ok=(422,))
        if answer.status == 422 and "pending review" in answer.text:
            raise Delayed(f"Replies on #{number} wait until you submit your review", time.time() + self.poll)
        if answer.status == 422:
            raise self.wire.refusal(f"a reply on #{number}", answer)

    def resolve(self, talk: Talk) -> None:
        if talk.place:
            query = (
                "mutation Resolve($id: ID!) { resolveReviewThread(input: {threadId: $id}) { thread { id } } }"
            )
            self._graphql(query, id=talk.place)

    def log(self, check: Check) -> str | None:
        if not check.job:
            return None
        answer = self.wire.ask("GET", f"{self.path}/actions/jobs/{check.job}/logs", ok=(403, 404, 410))
        if answer.status != 200:
            return None
        before, mark, after = answer.text.rpartition("##[error]")  # what follows is the runner tidying up
        return before + mark + after.partition("\n")[0] if mark else answer.text

    def _size(self, usual: int) -> int:
        """GitHub gives up on a query that takes too long, so after that the pages are smaller."""
        return max(usual >> min(self.wire.overloads, 2), 1)

    def _each(
        self, repo: str, name: str, field: str, numbers: list[int], inner: str, fragment: str, usual: int
    ) -> Iterator[tuple[int, Any]]:
        for batch in batched(numbers, self._size(usual), strict=False):
            fields = " ".join(f"n{number}: {field}(number: {number}) {{ {inner} }}" for number in batch)
            found = self._in(repo, name, "", fields, fragment)
            yield from ((number, node) for number in batch if (node := found.get(f"n{number}")))

    def _in(
        self, repo: str, name: str, declared: str, fields: str, fragment: str, **variables: object
    ) -> Any:
        owner, _, short = repo.partition("/")
        inner = f"repository(owner: $o, name: $r) {{ nameWithOwner {fields} }}"
        query = f"query {name}($o: String!, $r: String!{declared}) {{ {inner} }}"
        found = self._graphql(query + fragment, o=owner, r=short, **variables)["repository"]
        if found is None and repo == self.origin.repo:
            raise UsageError(f"GitHub has no repository {repo} that your sign-in can see. Check `origin`.")
        if repo == self.origin.repo and (now := found["nameWithOwner"]).lower() != repo.lower():
            # Under its old name, its own issues would pass for another repository's.
            raise UsageError(f"{repo} is now {now}. Point `origin` there with `git remote set-url`.")
        return found or {}

    def _all(self, kind: str, node: Any, field: str) -> list[Any]:
        found = _nodes(page := node.get(field))
        while page and page["pageInfo"]["hasNextPage"]:
            rest = f"node(id: $id) {{ ... on {kind} {{ {_list(kind, field, 100, ', after: $after')} }} }}"
            query = f"query More($id: ID!, $after: String) {{ {rest} }}"
            if not (more := self._graphql(query, id=node["id"], after=page["pageInfo"]["endCursor"])["node"]):
                raise Delayed("Something was deleted on GitHub while it was being read", time.time() + 1)
            found += _nodes(page := more[field])
        return found

    def _graphql(self, query: str, **variables: object) -> Any:
        kind, name = re.split(r"\W", query, maxsplit=2)[:2]
        lines = (
            line for line in query.split("\n") if re.split(r"\W", line, maxsplit=1)[0] not in self._lacks
        )
        body = {"query": "\n".join(lines), "operationName": name, "variables": variables}
        answer = (self.wire.write if kind == "mutation" else self.wire.ask)("POST", "graphql", body)
        errors = [error for error in answer.errors() if error.get("type") != "NOT_FOUND"]
        if lacking := {e.get("extensions", {}).get("fieldName") for e in errors} & (_NEWER - self._lacks):
            self._lacks |= lacking
            return self._graphql(query, **variables)
        if errors or not (data := (answer.json() or {}).get("data")):
            raise self.wire.refusal(f"the {kind} {name}", answer)
        return data


def _nodes(page: Any) -> list[Any]:
    return [node for node in page["nodes"] if node] if page else []


def _said(node: Any) -> Said:
    return Said(str(node["fullDatabaseId"]), login(node["author"]), node["body"])


def _pull_as_issue(id: str, node: Any) -> Issue:
    state: Any = {"OPEN": "open", "MERGED": "done", "CLOSED": "dropped"}[node["pullState"]]
    return Issue(id, node["url"], node["title"], "", login(node["author"]), state, is_pull=True)


def _check(node: Any) -> Check | None:
    if not (state := _CI.get(node.get("state") or node["conclusion"], "pending")):
        return None
    if "context" in node:
        return Check(CiCheck(node["context"], state, node["targetUrl"]), node["description"] or "")
    summary = "\n\n".join(filter(None, [node["title"], node["summary"]]))
    job = re.search(r"/actions/runs/\d+/job/(\d+)", node["detailsUrl"] or "")
    return Check(CiCheck(node["name"], state, node["detailsUrl"]), summary, job[1] if job else None)
