"""A stand-in for GitHub behind the real `gh`, which takes it for an Enterprise Server at https://localhost.

Its git is a real bare repository. Its behaviour follows GitHub's documentation, and was never compared with
github.com's.
"""

import atexit
import base64
import hashlib
import itertools
import json
import os
import re
import shutil
import ssl
import subprocess
import tempfile
import threading
from functools import cache
from pathlib import Path
from urllib.parse import parse_qsl, unquote

from tests.support import github_graph
from tests.support.front import Front, as_json
from tests.support.github_people import GitHubPeople
from tests.support.hosts import git, program
from tests.support.machine import system

_TOKEN = "dummy-github-token"
_ROUTES = []


@cache
def _door():
    folder = Path(tempfile.mkdtemp(prefix="alf-github-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    key = "-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key.pem -out cert.pem"
    order = f"req -x509 {key} -days 2 -subj /CN=localhost -addext subjectAltName=DNS:localhost"
    subprocess.run([system("openssl"), *order.split()], cwd=folder, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(folder / "cert.pem", folder / "key.pem")
    (folder / "bin").mkdir()
    (folder / "bin/gh").symlink_to(program("gh"))
    return Front(443, tls), folder


def _route(method, pattern):
    def add(function):
        _ROUTES.append((method, re.compile(pattern), function))
        return function

    return add


def _user(name):
    return {"login": name + "[bot]" * (name in ("reviewbot", "github-actions"))}


class GitHubSite(GitHubPeople):
    name, repo, url = "github", "owner/shop", "https://localhost/owner/shop.git"

    def __init__(self, folder, drafts=True):
        super().__init__(folder)
        github_graph._schema()
        self.front, door = _door()
        self.front.serve(self._answer)
        self.direct = str(folder / "github/owner/shop.git")
        git(folder, "init", "-q", "--bare", "-b", "main", self.direct)
        self.environment = {
            "PATH": f"{door / 'bin'}:{os.environ['PATH']}",
            "GH_HOST": "localhost",
            "GH_ENTERPRISE_TOKEN": _TOKEN,
            "GH_TELEMETRY": "false",
            "SSL_CERT_FILE": str(door / "cert.pem"),
            "SSL_CERT_DIR": str(door / "bin"),
            "GIT_SSL_CAINFO": str(door / "cert.pem"),
        }
        self.items, self.foreign, self.milestones, self.checks = {}, {}, [], {}
        self.renamed = None
        self.me = "owner"  # whose token the line has: `github-actions` for a workflow's own
        self.lacks = []  # fields that an older server does not have
        self._drafts, self._logs = drafts, {}
        self._ids, self._lock = itertools.count(5_000_000_000), threading.RLock()

    def _answer(self, request):
        path, _, query = request.path.partition("?")
        given = request.headers.get("authorization", "")
        if _TOKEN not in (base64.b64decode(given[6:]).decode() if given.startswith("Basic") else given):
            return as_json(401, {"message": "Bad credentials"}, {"www-authenticate": 'Basic realm="GitHub"'})
        if not request.is_api:
            return self._git(request, path, query)
        with self._lock:
            self._follow_branches()
            if path == "/api/graphql":
                return as_json(200, github_graph.run(self, request))
            path = path.removeprefix("/api/v3/").removeprefix(f"repos/{self.repo}/")
            for method, pattern, function in _ROUTES:
                if method == request.method and (found := pattern.fullmatch(path)):
                    given = request.json or dict(parse_qsl(query))
                    return self._rest(request, given, function(self, given, *map(unquote, found.groups())))
        raise AssertionError(f"The stand-in has no {request.method} {request.path}")

    def _rest(self, request, given, value):
        if isinstance(value, str):
            return 200, {"content-type": "text/plain"}, value.encode()
        if value is None:
            return as_json(404, {"message": "Not Found"})
        if isinstance(value, tuple):
            return as_json(*value)
        if request.method != "GET":
            return as_json(201 if request.method == "POST" else 200, value)
        headers = {}
        if isinstance(value, list):
            size, page = int(given.get("per_page", 30)), int(given.get("page", 1))
            headers = {"link": '<https://localhost/next>; rel="next"'} if len(value) > size * page else {}
            value = value[size * (page - 1) : size * page]
        headers["etag"] = f'W/"{hashlib.sha256(json.dumps(value).encode()).hexdigest()}"'
        unchanged = request.headers.get("if-none-match") == headers["etag"]
        return (304, headers, b"") if unchanged else as_json(200, value, headers)

    def _git(self, request, path, query):
        cgi = {
            "PATH": "/usr/bin:/bin",
            "GIT_HTTP_EXPORT_ALL": "1",
            "REMOTE_USER": "owner",
            "GIT_PROJECT_ROOT": str(Path(self.direct).parents[1]),
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "REQUEST_METHOD": request.method,
            "CONTENT_TYPE": request.headers.get("content-type", ""),
            "HTTP_CONTENT_ENCODING": request.headers.get("content-encoding", ""),
            "GIT_PROTOCOL": request.headers.get("git-protocol", ""),
        }
        out = subprocess.run(["git", "http-backend"], input=request.body, env=cgi, capture_output=True).stdout
        head, _, body = out.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().split("\r\n"))
        return int(headers.pop("Status", "200")[:3]), headers, body

    def _follow_branches(self):
        """A pull request's head follows its branch, and it closes if that or its base is deleted."""
        for item in self.items.values():
            if "branch" in item and item["state"] == "open":
                head = self._tip(item["branch"])
                if not head or not self._tip(item["base"]):
                    self.close(item["number"])
                elif head != item["head"]:
                    self._changed(item["number"])["head"] = head
                    git(self.direct, "update-ref", f"refs/pull/{item['number']}/head", head)

    def _tip(self, branch):
        ref = Path(self.direct, "refs/heads", branch)  # nothing packs them
        return ref.read_text().strip() if ref.is_file() else None

    def _as_pull(self, item):
        return {
            **{name: item[name] for name in ("number", "title", "body", "draft")},
            "html_url": item["url"],
            "user": _user(item["by"]),
            "state": "open" if item["state"] == "open" else "closed",
            "merged_at": item["at"] if item["state"] == "merged" else None,
            "labels": [{"name": name} for name in item["labels"]],
            "head": {"ref": item["branch"], "sha": item["head"], "repo": {"id": 1}},
            "base": {"ref": item["base"], "repo": {"id": 1}},
        }

    @_route("GET", "user")
    def _me(self, given):
        refused = 403, {"message": "Resource not accessible by integration"}
        return refused if self.me == "github-actions" else _user(self.me)

    @_route("GET", "repos/owner/shop")
    def _repository(self, given):
        return {"permissions": {"push": True}}

    @_route("GET", "collaborators")
    def _collaborators(self, given):
        return [{**_user(name), "permissions": {"push": True}} for name in ("owner", "writer")]

    @_route("GET", "milestones")
    def _milestones(self, given):
        return [{"number": number, "title": title} for number, title in enumerate(self.milestones, 1)]

    @_route("GET", "labels/(.+)")
    def _label(self, given, name):
        known = {each.lower(): each for item in self.items.values() for each, *_ in item["labellings"]}
        return {"name": known[name.lower()]} if name.lower() in known else None

    @_route("GET", "issues")
    def _latest(self, given):
        latest = sorted(self.items.values(), key=lambda item: -item["updated"])
        return [
            self._as_issue(item)
            for item in latest
            if item["at"] >= given.get("since", "") and given.get("creator") in (None, item["by"])
        ]

    def _as_issue(self, item):
        return {
            **{name: item[name] for name in ("number", "title", "body", "state")},
            "id": item["number"] + 9000,
            "user": _user(item["by"]),
            "updated_at": item["at"],
            "change": item["updated"],  # so that two changes in one second differ
            "labels": [{"name": name} for name in item["labels"]],
        }

    @_route("POST", "issues")
    def _file(self, given):
        return self._as_issue(
            self.items[self.issue(given["title"], given["body"], by=self.me, labels=given.get("labels", ()))]
        )

    @_route("GET", r"issues/(\d+)/sub_issues")
    def _sub_issues(self, given, number):
        return [
            self._as_issue(item) for item in self.items.values() if item["parent"] is self.items[int(number)]
        ]

    @_route("POST", r"issues/(\d+)/sub_issues")
    def _add_sub_issue(self, given, number):
        child = self._changed(given["sub_issue_id"] - 9000)
        assert child["parent"] is None
        child["parent"] = self._changed(number)
        return self._as_issue(child["parent"])

    @_route("GET", r"issues/(\d+)")
    def _issue(self, given, number):
        item = self.items.get(int(number))
        return item and self._as_issue(item)

    @_route("PATCH", r"issues/(\d+)")
    def _close(self, given, number):
        if "body" in given:
            self.edit(int(number), given.pop("body"))
        if given == {"state": "open"}:
            self._changed(number).update(state="open", reason="REOPENED")
        elif given:
            assert given == {"state": "closed"}
            self.close(number)
        return {}

    @_route("POST", r"issues/(\d+)/labels")
    def _add_labels(self, given, number):
        for name in given["labels"]:
            self.label(number, name, by=self.me)
        return []

    @_route("DELETE", r"issues/(\d+)/labels/(.+)")
    def _remove_label(self, given, number, name):
        self.label(number, name, on=False)
        return []

    @_route("GET", r"issues/(\d+)/comments")
    def _comments(self, given, number):
        found = self.items[int(number)]["comments"]
        return [{"id": each["id"], "body": each["body"], "user": _user(each["by"])} for each in found]

    @_route("GET", "issues/comments")
    def _all_comments(self, given):
        found = [
            {
                "id": each["id"],
                "body": each["body"],
                "user": _user(each["by"]),
                "created_at": each["at"],
                "issue_url": f"https://localhost/api/v3/repos/{self.repo}/issues/{item['number']}",
            }
            for item in self.items.values()
            for each in item["comments"]
            if each["at"] >= given["since"]
        ]
        return sorted(found, key=lambda each: each["id"])

    @_route("POST", r"issues/(\d+)/comments")
    def _add_comment(self, given, number):
        if len(given["body"]) > 65_536:
            return 422, {"message": "Body is too long"}
        self.comment(number, given["body"], self.me)
        return {}

    @_route("PATCH", r"issues/comments/(\d+)")
    @_route("DELETE", r"issues/comments/(\d+)")
    def _change_comment(self, given, id):
        for item in self.items.values():
            for comment in [each for each in item["comments"] if each["id"] == int(id)]:
                comment.update(given) if given else item["comments"].remove(comment)
                self._changed(item["number"])
                return {}
        return None

    @_route("GET", "pulls")
    def _open_pulls(self, given):
        latest = sorted(self.items.values(), key=lambda item: -item["updated"])
        found = (e for e in latest if "branch" in e and given.get("head") in (None, f"owner:{e['branch']}"))
        return [pull for pull in map(self._as_pull, found) if pull["state"] == given["state"]]

    @_route("POST", "pulls")
    def _add_pull(self, given):
        faults = {
            "Draft pull requests are not supported in this repository.": not self._drafts,
            "A pull request already exists.": self._open_pulls(
                {"head": f"owner:{given['head']}", "state": "open"}
            ),
            "No such branch": not (self._tip(given["head"]) and self._tip(given["base"])),
            "Body is too long": len(given["body"]) > 65_536,
        }
        if errors := [{"message": message} for message, holds in faults.items() if holds]:
            return 422, {"message": "Validation Failed", "errors": errors}
        about = {"base": given["base"], "draft": given["draft"]}
        return self._pull(
            given, self.open_pull(given["head"], given["title"], given["body"], self.me, **about)
        )

    @_route("GET", r"pulls/(\d+)")
    def _pull(self, given, number):
        item = self.items.get(int(number), {})
        return self._as_pull(item) if "branch" in item else None

    @_route("PATCH", r"pulls/(\d+)")
    def _change_pull(self, given, number):
        if "base" in given and (self.items[int(number)].get("stack") or not self._tip(given["base"])):
            return 422, {
                "message": "Validation Failed",
                "errors": [{"message": "The base cannot be changed"}],
            }
        self._changed(number).update(given)
        return self._pull(given, number)

    @_route("POST", r"pulls/(\d+)/comments/(\d+)/replies")
    def _reply(self, given, number, first):
        threads = self.items[int(number)]["threads"]
        if any(each["state"] == "PENDING" for thread in threads for each in thread["comments"]):
            fault = {"message": "user_id can only have one pending review per pull request"}
            return 422, {"message": "Validation Failed", "errors": [fault]}
        for thread in [each for each in threads if each["comments"][0]["id"] == int(first)]:
            self.comment_at(number, thread["path"], thread["line"], given["body"], self.me)
            return {}
        return None

    @_route("GET", r"actions/jobs/(\d+)/logs")
    def _log(self, given, job):
        return self._logs.get(job)
