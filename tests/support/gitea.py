"""A real Gitea server, one for each test worker, and what people do on it."""

import atexit
import itertools
import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

import httpx

from tests.support.factory import eventually
from tests.support.front import Front
from tests.support.hosts import SeenPull, Site, program

_SETTINGS = """
RUN_MODE = prod
WORK_PATH = {home}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = {url}/
LOCAL_ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
LFS_START_SERVER = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[log]
LEVEL = Error
[queue]
TYPE = channel
; A channel lists an item as queued only after handing it over. If the worker is quicker, it stays listed,
; and that pull request is never checked or merged again.
[queue.pr_patch_checker]
TYPE = level
[indexer]
ISSUE_INDEXER_TYPE = db
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
[repository.pull-request]
WORK_IN_PROGRESS_PREFIXES = {prefix}
DELAY_CHECK_FOR_INACTIVE_DAYS = -1
"""
_PASSWORD = "dummy-password"
_HOPS = ("content-length", "transfer-encoding", "connection", "content-encoding", "host")
_numbers = itertools.count(1)


class Server:
    def __init__(self, prefix):
        self.front = Front()
        self.url = f"http://127.0.0.1:{self.front.server_port}"
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self._home = home = Path(tempfile.mkdtemp(prefix="alf-gitea-"))
        (home / "app.ini").write_text(
            _SETTINGS.format(home=home, port=self.port, url=self.url, prefix=prefix)
        )
        self._options = {"cwd": home, "env": {"HOME": str(home), "PATH": "/usr/bin:/bin"}}
        if os.getuid() == 0:  # Gitea does not run as root
            self._options |= {"user": 65534, "group": 65534, "extra_groups": []}
            for path in (home, home / "app.ini"):
                os.chown(path, 65534, 65534)
        self._run("migrate")
        admin = ("--username", "root", "--password", _PASSWORD, "--email", "root@example.com", "--admin")
        made = self._run("admin", "user", "create", *admin, "--must-change-password=false", "--access-token")
        token = next(word for word in made.split() if len(word) == 40)
        with (home / "log.txt").open("w") as log:
            self._process = subprocess.Popen(self._command("web"), stdout=log, stderr=log, **self._options)
        atexit.register(self._stop)
        self.client = httpx.Client(base_url=f"http://127.0.0.1:{self.port}", timeout=60, trust_env=False)
        self._admin = {"authorization": f"token {token}"}
        eventually(self._is_up)
        for name in ("owner", "writer", "stranger", "reviewbot"):
            account = {"username": name, "email": f"{name}@example.com", "password": _PASSWORD}
            self.api("root", "POST", "admin/users", {**account, "must_change_password": False})
        self.tokens = {name: self._token(name) for name in ("owner", "writer")}

    def _token(self, name):
        wanted = {"name": "alf", "scopes": ["write:repository", "write:issue", "read:user"]}
        return self.client.post(f"/api/v1/users/{name}/tokens", json=wanted, auth=(name, _PASSWORD)).json()[
            "sha1"
        ]

    def _command(self, *args):
        return [program("gitea"), "--config", self._home / "app.ini", *args]

    def _run(self, *args):
        done = subprocess.run(self._command(*args), capture_output=True, text=True, **self._options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def _is_up(self):
        assert self._process.poll() is None, self.log()
        with suppress(httpx.TransportError):
            return self.client.get("/api/v1/version").is_success

    def log(self):
        return (self._home / "log.txt").read_text()[-4000:]

    def _stop(self):
        self._process.kill()
        self._process.wait()
        shutil.rmtree(self._home, ignore_errors=True)

    def ask(self, by, method, path, body=None):
        return self.client.request(method, f"/api/v1/{path}", json=body, headers={**self._admin, "sudo": by})

    def api(self, by, method, path, body=None, *, ok=()):
        answer = self.ask(by, method, path, body)
        if answer.status_code in ok:
            return None
        assert answer.is_success, f"{method} {path}: {answer.status_code} {answer.text}"
        return answer.json() if answer.content else True

    def forward(self, request):
        headers = {name: value for name, value in request.headers.items() if name not in _HOPS[:3]}
        answer = self.client.request(request.method, request.path, headers=headers, content=request.body)
        self.client.cookies.clear()
        return answer.status_code, {k: v for k, v in answer.headers.items() if k not in _HOPS}, answer.content


server = cache(Server)


class GiteaSite(Site):
    name = "gitea"

    def __init__(self, folder, drafts=True):
        super().__init__(folder)
        self.server = server("WIP:" if drafts else "HOLD:")
        self.front = self.server.front
        self.front.serve(self.server.forward)
        self.repo = self._new_repository(f"shop{next(_numbers)}")
        token = self.server.tokens["owner"]
        self.url = f"{self.server.url}/{self.repo}.git"
        self.direct = f"http://owner:{token}@127.0.0.1:{self.server.port}/{self.repo}.git"
        self.environment = {"GITEA_TOKEN": token}
        self.api("PUT", "collaborators/writer", {"permission": "write"})
        self._ids = {}

    def _new_repository(self, name):
        return self.server.api("owner", "POST", "user/repos", {"name": name, "default_branch": "main"})[
            "full_name"
        ]

    def api(self, method, path, body=None, by="owner", **options):
        return self.server.api(by, method, f"repos/{self.repo}/{path}".rstrip("/"), body, **options)

    def _id(self, kind, name):
        if (kind, name) not in self._ids:
            fields = {"name": name, "title": name, "color": "#cccccc"}
            self._ids[kind, name] = self.api("POST", kind, fields)["id"]
        return self._ids[kind, name]

    def issue(self, title, body, *, by="owner", labels=(), milestone=None, assignee=None):
        number = (
            self.api("POST", "issues", {"title": title, "body": body}, by)["number"]
            if by != "owner"
            else None
        )
        fields = {"milestone": self._id("milestones", milestone)} if milestone else {}
        fields |= {"assignees": [assignee]} if assignee else {}
        if not number:
            number = self.api("POST", "issues", {"title": title, "body": body, **fields})["number"]
        elif fields:
            self.api("PATCH", f"issues/{number}", fields)
        for name in labels:
            self.label(number, name)
        return number

    def elsewhere(self, title):
        """An open issue in another repository, by its full name."""
        other = self._new_repository(f"other{next(_numbers)}")
        return (
            f"{other}#{self.server.api('owner', 'POST', f'repos/{other}/issues', {'title': title})['number']}"
        )

    def edit(self, number, body, by="owner"):
        self.api("PATCH", f"issues/{number}", {"body": body}, by)

    def label(self, number, name, on=True):
        if on:
            self.api("POST", f"issues/{number}/labels", {"labels": [self._id("labels", name)]})
        else:
            self.api("DELETE", f"issues/{number}/labels/{self._id('labels', name)}")

    def labels(self, number):
        return [label["name"] for label in self.api("GET", f"issues/{number}")["labels"]]

    def block(self, number, blocker):
        owner, repo = self.repo.split("/")
        self.api("POST", f"issues/{number}/dependencies", {"owner": owner, "repo": repo, "index": blocker})

    def parent(self, title, body, children):
        return self.issue(title, body + "\n\n" + "".join(f"- [ ] #{child}\n" for child in children))

    def close(self, number, *, not_planned=False):
        if not_planned:
            self.label(number, "wontfix")
        self.api("PATCH", f"issues/{number}", {"state": "closed"})

    def is_open(self, number):
        return self.api("GET", f"issues/{number}")["state"] == "open"

    def open_pull(self, branch, title, body, by="writer"):
        if by == "stranger":  # which spares them a fork
            self.api("PUT", "collaborators/stranger", {"permission": "read"})
        return self.api("POST", "pulls", {"head": branch, "base": "main", "title": title, "body": body}, by)[
            "number"
        ]

    def pulls(self):
        return [
            SeenPull(
                *(each["number"], each["title"].removeprefix("WIP: "), each["body"], each["head"]["label"]),
                *(each["base"]["ref"], each["draft"], "merged" if each["merged"] else each["state"]),
            )
            for each in self.api("GET", "pulls?state=all&sort=oldest&limit=50")
        ]

    def comment(self, number, text, by="owner"):
        self.api("POST", f"issues/{number}/comments", {"body": text}, by)

    def comment_at(self, number, file, line, text, by="owner", *, pending=False):
        """A second comment at the same line joins the first."""
        comments = [{"path": file, "new_position": line, "body": text}]
        review = {"event": "PENDING", "body": "Unsent"} if pending else {"event": "COMMENT"}
        self.api("POST", f"pulls/{number}/reviews", {**review, "comments": comments}, by)

    def review(self, number, text="", by="writer", *, approve=False):
        self.api(
            "POST",
            f"pulls/{number}/reviews",
            {"event": "APPROVED" if approve else "COMMENT", "body": text},
            by,
        )

    def said(self, number):
        """The text of every comment, at a line or not."""
        found = self.api("GET", f"issues/{number}/comments")
        for review in self.api("GET", f"pulls/{number}/reviews", ok=(404,)) or ():
            found += self.api("GET", f"pulls/{number}/reviews/{review['id']}/comments")
        return [each["body"] for each in sorted(found, key=lambda each: each["id"])]

    def status(self, number, name, state, log=""):
        """`state` is success, failure or pending."""
        sha = self.head(self.pull(number).branch)
        self.api("POST", f"statuses/{sha}", {"context": name, "state": state, "description": log})

    def mark_ready(self, number):
        self.api("PATCH", f"pulls/{number}", {"title": self.pull(number).title})

    def merge(self, number, how="merge", *, delete=False):
        self.mark_ready(number)
        order = {"Do": how, "delete_branch_after_merge": delete}
        path, deadline = f"repos/{self.repo}/pulls/{number}", time.monotonic() + 60
        # It says 405 while it checks whether the branches merge, which it does again after each push.
        while (answer := self.server.ask("owner", "POST", f"{path}/merge", order)).status_code == 405:
            if time.monotonic() > deadline:
                break
            time.sleep(0.2)
        if not answer.is_success:
            pull = self.api("GET", f"pulls/{number}")
            state = {name: pull[name] for name in ("title", "state", "merged", "mergeable")}
            said = f"{answer.status_code} {answer.text}"
            raise AssertionError(f"Gitea did not merge #{number}: {said}\n{state}\n{self.server.log()}")
