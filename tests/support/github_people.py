"""What people do on the stand-in for GitHub. `github.py` adds what the line can ask of it."""

import re
from datetime import UTC, datetime

from tests.support.hosts import SeenPull, Site, git


def now():
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


class GitHubPeople(Site):
    def issue(self, title, body, *, by="owner", labels=(), milestone=None, assignee=None):
        if milestone and milestone not in self.milestones:
            self.milestones.append(milestone)
        item = self._add(self.items, self.repo, title, body, by)
        item |= {"milestone": milestone, "assignees": [assignee] if assignee else []}
        for name in labels:
            self.label(item["number"], name)
        return item["number"]

    def _add(self, items, repo, title, body, by, **more):
        with self._lock:
            number = len(items) + 1
            lists = (
                "labels",
                "labellings",
                "edits",
                "assignees",
                "blockers",
                "comments",
                "reviews",
                "threads",
            )
            items[number] = {
                "number": number,
                "repo": repo,
                "title": title,
                "body": body,
                "by": by,
                "state": "open",
                "url": f"https://localhost/{repo}/{'pull' if more else 'issues'}/{number}",
                **{name: [] for name in lists},
                **dict.fromkeys(("milestone", "parent", "reason")),
                "updated": next(self._ids),
                "at": now(),
                **more,
            }
            return items[number]

    def _changed(self, number):
        self.items[int(number)].update(updated=next(self._ids), at=now())
        return self.items[int(number)]

    def elsewhere(self, title):
        return f"owner/other#{self._add(self.foreign, 'owner/other', title, '', 'owner')['number']}"

    def edit(self, number, body, by="owner"):
        with self._lock:
            self._changed(number)["edits"].append((by, now()))
            self.items[number]["body"] = body

    def label(self, number, name, on=True, by="owner"):
        with self._lock:
            item = self._changed(number)
            item["labels"] = [each for each in item["labels"] if each != name] + [name] * on
            item["labellings"] += [(name, now(), by)] * on

    def labels(self, number):
        return self.items[int(number)]["labels"]

    def block(self, number, blocker):
        self.items[number]["blockers"].append(blocker)  # it may go unannounced

    def parent(self, title, body, children):
        number = self.issue(title, body)
        for child in children:
            self.items[child]["parent"] = self.items[number]
        return number

    def close(self, number, *, not_planned=False):
        with self._lock:
            self._changed(number).update(state="closed", reason="NOT_PLANNED" if not_planned else "COMPLETED")

    def is_open(self, number):
        return self.items[int(number)]["state"] == "open"

    def open_pull(self, branch, title, body, by="writer", *, base="main", draft=False):
        about = {"branch": branch, "base": base, "draft": draft, "head": ""}
        with self._lock:
            number = self._add(self.items, self.repo, title, body, by, **about)["number"]
            self._follow_branches()
        return number

    def pulls(self):
        fields = ("number", "title", "body", "branch", "base", "draft", "state")
        return [SeenPull(*map(each.get, fields)) for each in list(self.items.values()) if "branch" in each]

    def _said(self, text, by, **more):
        return {"id": next(self._ids), "body": text, "by": by, "at": now(), **more}

    def comment(self, number, text, by="owner"):
        with self._lock:
            self._changed(number)["comments"].append(self._said(text, by))

    def comment_at(self, number, file, line, text, by="owner", *, pending=False):
        with self._lock:
            threads = self._changed(number)["threads"]
            thread = next((each for each in threads if (each["path"], each["line"]) == (file, line)), None)
            if not thread:
                thread = {"id": f"thread:{number}:{len(threads)}", "path": file, "line": line}
                threads.append(thread := thread | {"resolved": False, "comments": []})
            thread["comments"].append(self._said(text, by, state="PENDING" if pending else "SUBMITTED"))

    def review(self, number, text="", by="writer", *, approve=False):
        with self._lock:
            state = "APPROVED" if approve else "COMMENTED"
            self._changed(number)["reviews"].append(self._said(text, by, state=state))

    def said(self, number):
        item = self.items[int(number)]
        found = [*item["comments"], *(each for thread in item["threads"] for each in thread["comments"])]
        return [each["body"] for each in sorted(found, key=lambda each: each["id"])]

    def status(self, number, name, state, log=""):
        """As a job of GitHub Actions."""
        job = next(self._ids)
        self._logs[str(job)] = (
            f"2027-01-01T00:00:00.0000000Z \x1b[31m{log}\x1b[0m\n##[error]Exit 1\nTidying\n"
        )
        self.checks.setdefault(self.head(self.pull(number).branch), {})[name] = {
            "__typename": "CheckRun",
            "name": name,
            "status": "IN_PROGRESS" if state == "pending" else "COMPLETED",
            "conclusion": None if state == "pending" else state.upper(),
            "detailsUrl": f"https://localhost/{self.repo}/actions/runs/1/job/{job}",
        }

    def mark_ready(self, number):
        self._changed(number)["draft"] = False

    def merge(self, number, how="merge", *, delete=False):
        with self._lock:
            item = self._changed(number)
            base, head = f"origin/{item['base']}", f"origin/{item['branch']}"
            self.git("checkout", "-q", "--detach", head if how == "rebase" else base)
            if how == "rebase":
                git(self.clone, "rebase", "-q", "--force-rebase", base)
            else:
                git(
                    self.clone,
                    "merge",
                    "-q",
                    "--squash" if how == "squash" else "--no-ff",
                    "--no-commit",
                    head,
                )
                git(self.clone, "commit", "-qm", f"{item['title']} (#{number})")
            git(self.clone, "push", "-q", "origin", f"HEAD:{item['base']}")
            item.update(state="merged", draft=False)
            for issue in self.closed_by(item) if item["base"] == "main" else ():
                self.close(issue)
            if delete:  # with the button, which retargets what stood on it
                for child in [each for each in self.pulls() if each.base == item["branch"]]:
                    self._changed(child.number)["base"] = item["base"]
                self.delete(item["branch"])

    def closed_by(self, item):
        return [int(each) for each in re.findall(r"(?i)\b(?:closes|fixes|resolves) #(\d+)", item["body"])]
