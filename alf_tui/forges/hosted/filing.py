"""An approved plan as a parent issue and its sub-issues."""

from datetime import UTC, datetime
from typing import Any

from alf_tui.forges.filing import Filed
from alf_tui.forges.hosted.host import Host, marked, said
from alf_tui.forges.markup import defuse, digest

_CLOCK_SKEW = 86_400  # seconds


class IssueFiler:
    def __init__(self, host: Host, key: str, since: float, parent: str | None) -> None:
        """`parent` is the issue that was planned, if one was. Nothing of it was filed before `since`."""
        self._host, self._key, self._parent = host, digest(key, str(since)), parent
        after = datetime.fromtimestamp(since - _CLOCK_SKEW, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        recent = host.wire.pages(f"{host.path}/issues?state=all&since={after}")
        self._filed = {marker: issue for issue in recent if (marker := host.marker(said(issue)))}

    def spec(self, title: str, text: str) -> str:
        self._parent = self._parent or str(self._file("spec", title, text)["number"])
        return f"#{self._parent}"

    def ticket(self, number: int, title: str, body: str) -> Filed:
        host, issue = self._host, self._file(str(number), title, body)
        parent, name = f"{host.path}/issues/{self._parent}", f"#{issue['number']}"
        if host.has_sub_issues:
            if all(child["id"] != issue["id"] for child in host.wire.pages(f"{parent}/sub_issues")):
                host.wire.write("POST", f"{parent}/sub_issues", {"sub_issue_id": issue["id"]})
        elif f"- [ ] {name}" not in (text := host.wire.get(parent)["body"] or "").splitlines():
            host.wire.write("PATCH", parent, {"body": f"{text.rstrip()}\n\n- [ ] {name}"})
        return Filed(name, name)

    def _file(self, part: str, title: str, text: str) -> Any:
        marker = f"plan-{self._key}-{part}"
        if marker not in self._filed:
            fields = {"title": defuse(title), "body": marked(text, marker)}
            self._filed[marker] = self._host.wire.write("POST", f"{self._host.path}/issues", fields).json()
        return self._filed[marker]
