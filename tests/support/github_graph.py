"""The stand-in's GraphQL: real queries, run on GitHub's published schema over a `GitHubSite`."""

import json
import re
from functools import cache

import graphql

from tests.support.machine import ROOT, missing

_SCHEMA = ROOT / ".tools/node_modules/@octokit/graphql-schema/schema.json"


class NotFound(Exception):
    pass


@cache
def _schema():
    if not _SCHEMA.exists():
        missing("GitHub's schema is not installed: run `make tools`")
    published = json.loads(_SCHEMA.read_text())
    return graphql.build_client_schema(published.get("data", published), assume_valid=True)


@cache
def _checked(query):
    document = graphql.parse(query)
    rules = [*graphql.specified_rules, graphql.NoDeprecatedCustomRule]
    faults = graphql.validate(_schema(), document, rules)
    assert not faults, faults
    return document


def run(site, request):
    body = request.json
    document = _checked(body["query"])
    for name in site.lacks:
        if re.search(rf"\b{name}\b", body["query"]):
            about = {"code": "undefinedField", "fieldName": name}
            return {"errors": [{"message": f"Field '{name}' doesn't exist", "extensions": about}]}
    request.points = _points(document, body["variables"])
    result = graphql.execute_sync(
        _schema(),
        document,
        Graph(site).root(),
        variable_values=body["variables"],
        operation_name=body["operationName"],
    )
    assert all(isinstance(error.original_error, NotFound) for error in result.errors or ()), result.errors
    errors = [{"type": "NOT_FOUND", **error.formatted} for error in result.errors or ()]
    return {"data": result.data, **({"errors": errors} if errors else {})}


def _points(document, variables):
    """As GitHub's documentation has it: the most lists that the query could need, in hundreds."""
    fragments = {each.name.value: each for each in document.definitions}

    def lists(node, times):
        node = fragments[node.name.value] if isinstance(node, graphql.FragmentSpreadNode) else node
        sizes = [a.value for a in getattr(node, "arguments", None) or () if a.name.value in ("first", "last")]
        size = graphql.value_from_ast_untyped(sizes[0], variables) if sizes else 1
        assert size <= 100 and times * size <= 500_000
        inner = node.selection_set.selections if node.selection_set else ()
        return times * bool(sizes) + sum(lists(each, times * size) for each in inner)

    return max(1, round(lists(document.definitions[0], 1) / 100))


def _page(items, view=lambda item: item):
    def page(info, first=None, last=None, after=None, **filters):
        assert first or last
        start = int(after or 0) if first else max(len(items) - last, 0)
        end = start + (first or last)
        more = {"hasNextPage": end < len(items), "endCursor": str(end)}
        return {
            "nodes": [view(item) for item in items[start:end]],
            "totalCount": len(items),
            "pageInfo": more,
        }

    return page


def _who(name):
    return {"__typename": "Bot" if name in ("reviewbot", "github-actions") else "User", "login": name}


def _said(comment):
    fields = {"fullDatabaseId": str(comment["id"]), "body": comment["body"], "author": _who(comment["by"])}
    return {**fields, "state": comment.get("state", "SUBMITTED")}


class Graph:
    def __init__(self, site):
        self._site = site

    def root(self):
        return {"repository": self._repository, "node": self._node, "resolveReviewThread": self._resolve}

    def _repository(self, info, owner, name, **more):
        items = {"owner/shop": self._site.items, "owner/other": self._site.foreign}.get(f"{owner}/{name}")
        if items is None:
            raise NotFound(name)

        def one(info, number):
            if number not in items or (info.field_name, "branch" in items[number]) in _MISMATCHED:
                raise NotFound(number)
            return self._item(items[number])

        def issues(info, filterBy, **paging):
            milestone, labels = filterBy.get("milestoneNumber"), set(filterBy.get("labels") or ())
            wanted = milestone and self._site.milestones[int(milestone) - 1]
            found = [
                i
                for i in items.values()
                if "branch" not in i
                and (
                    labels & set(i["labels"])
                    or (wanted and i["milestone"] == wanted)
                    or i["state"].upper() in filterBy.get("states", ())
                )
            ]
            return _page(found, self._item)(info, **paging)

        named = {"nameWithOwner": self._site.renamed or f"{owner}/{name}"}
        return {**named, "issue": one, "pullRequest": one, "issueOrPullRequest": one, "issues": issues}

    def _node(self, info, id):
        kind, number, *index = id.split(":")
        item = self._site.items[int(number)]
        if kind == "thread":
            return self._thread(item["threads"][int(index[0])])
        return self._rollup(item) if kind == "rollup" else self._item(item)

    def _resolve(self, info, input):
        _, number, index = input["threadId"].split(":")
        thread = self._site.items[int(number)]["threads"][int(index)]
        thread["resolved"] = True
        return {"thread": self._thread(thread)}

    def _item(self, item):
        shared = {
            **{name: item[name] for name in ("number", "title", "body", "url")},
            "id": f"item:{item['number']}",
            "state": item["state"].upper(),
            "author": _who(item["by"]),
            "repository": {"nameWithOwner": item["repo"]},
        }
        return shared | (self._pull(item) if "branch" in item else self._issue(item))

    def _issue(self, item):
        items, number = self._site.items, item["number"]
        children = [each for each in items.values() if each["parent"] is item]
        closing = [
            each
            for each in items.values()
            if each.get("base") == "main" and each["state"] == "open" and number in self._site.closed_by(each)
        ]
        edits = [{"editedAt": at, "editor": _who(by)} for by, at in reversed(item["edits"])]
        events = [
            {"__typename": "LabeledEvent", "createdAt": at, "actor": _who(by), "label": {"name": name}}
            for name, at, by in item["labellings"]
        ]
        return {
            "__typename": "Issue",
            "stateReason": item["reason"],
            "lastEditedAt": edits[0]["editedAt"] if edits else None,
            "userContentEdits": _page(edits),
            "timelineItems": _page(events),
            "assignees": _page(item["assignees"], _who),
            "labels": _page([{"name": name} for name in item["labels"]]),
            "blockedBy": _page([items[each] for each in item["blockers"]], self._item),
            "parent": lambda info: item["parent"] and self._item(item["parent"]),
            "subIssues": _page(children, self._item),
            "subIssuesSummary": {"total": len(children)},
            "closedByPullRequestsReferences": _page(closing, self._item),
        }

    def _pull(self, item):
        return {
            "__typename": "PullRequest",
            "baseRefName": item["base"],
            "headRefName": item["branch"],
            "headRefOid": item["head"],
            "isInMergeQueue": item.get("queued", False),
            "stack": item.get("stack"),
            "comments": _page(item["comments"], _said),
            "reviews": _page(item["reviews"], _said),
            "reviewThreads": _page(item["threads"], self._thread),
            "statusCheckRollup": self._rollup(item),
        }

    def _thread(self, thread):
        return {
            "__typename": "PullRequestReviewThread",
            **{name: thread[name] for name in ("id", "path", "line")},
            "isResolved": thread["resolved"],
            "viewerCanResolve": True,
            "comments": _page(thread["comments"], _said),
        }

    def _rollup(self, item):
        if not (checks := list(self._site.checks.get(item["head"], {}).values())):
            return None
        about = {"__typename": "StatusCheckRollup", "id": f"rollup:{item['number']}"}
        return {**about, "commit": {"oid": item["head"]}, "contexts": _page(checks)}


_MISMATCHED = {("issue", True), ("pullRequest", False)}
